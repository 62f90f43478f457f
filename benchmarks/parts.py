"""What the lstm recipe's discrepancy term does to the topics, and what its graph does for accuracy, over seeds.

python benchmarks/parts.py discrepancy --data=FOLDER [--sets=restaurants] [--seeds=3]
python benchmarks/parts.py graph --data=FOLDER

FOLDER holds each set's train.jsonl.gz, and no test file is read. Results go to benchmarks/results/parts.
"""

import argparse
import copy
import dataclasses
import gzip
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict
from sklearn.metrics import adjusted_mutual_info_score

from hintjax.api import fit
from hintjax.config import recipe
from hintjax.config.keys import flatten, update
from hintjax.data import Corpus, Row
from hintjax.families.features import Features
from hintjax.research.grids.summary import markdown_table
from hintjax.text.ragged import owners
from hintjax.training.compute.process import start_jax
from hintjax.training.loop import Trainer
from hintjax.workdir.run import open_run

RESULTS = Path(__file__).parent / "results" / "parts"
_TRAIN, _DEV, _HELD_OUT, _TOPICS = 1600, 200, 880, 25
_CATEGORIES = {"restaurants": "tags", "airline_tweets": "reason"}
_SETS = {"discrepancy": "restaurants,airline_tweets,british_airways", "graph": "airline_tweets,british_airways"}
_TERMS = {"None": (0.0, 0.0), "Eq. 15, 0.5": (0.5, 0.0), "Scaled, 0.1": (0.0, 0.1), "Scaled, 0.5": (0.0, 0.5)}
_GRAPHS: dict[str, dict[str, float]] = {
    "Edges by topic": {},
    "Even edges": {"model.edge_sharpness": 0.0},
    "No graph": {"model.graph_layers": 0},
}

Figures = dict[str, float]


def read(folder: Path) -> tuple[Corpus, list[str | None]]:
    """A sample of the training file in three parts, and people's category of each training row that has just one."""
    with gzip.open(folder / "train.jsonl.gz", "rt", encoding="utf-8") as file:
        lines = [json.loads(line) for line in file]
    lines = [lines[number] for number in np.random.default_rng(0).permutation(len(lines))]
    rows = [Row(number, line["text"], line["label"], f"row {number}") for number, line in enumerate(lines)]
    train, dev, held_out = rows[:_TRAIN], rows[_TRAIN:][:_DEV], rows[_TRAIN + _DEV :][:_HELD_OUT]
    categories = []
    for line in lines[:_TRAIN]:
        found = line.get(_CATEGORIES.get(folder.name)) or []
        found = [found] if isinstance(found, str) else found
        categories.append(found[0] if len(found) == 1 else None)
    classes = tuple(sorted({line["label"] for line in lines}))
    return Corpus(train, dev, held_out, classes, own_splits=("test",)), categories


def stepped(family: Any, features: Features, to_the_end: bool) -> Any:
    """The family with the weights of its last or best epoch."""
    task = family.task(features)
    if to_the_end:
        task = task._replace(validation=task.validation._replace(labels=features.labels[:0]))
    with open_run(None, False) as run:
        variables, _, progress = Trainer(family.config, task, family.variables, run).run()
    return dataclasses.replace(family, variables=variables, target=family.target.calibrated(progress.calibration))


def topic_figures(family: Any, features: Features, categories: list[str | None]) -> Figures:
    documents, centres = features.examples("train").documents, family.trained_topics().trained
    topics = family.parts(documents, words=False).topics
    placed = topics.topic >= 0
    document, topic = owners(documents.sentence_counts)[placed], topics.topic[placed]
    weights, sums = np.zeros((len(documents), len(centres))), np.zeros((len(documents), centres.shape[1]))
    np.add.at(weights, (document, topic), topics.largest_z[placed])
    np.add.at(sums, document, topics.vectors[placed])
    main, kept = weights.argmax(1), weights.sum(1) > 0
    shares = np.unique(topic, return_counts=True)[1] / len(topic)
    figures = {
        "Main topic to document": np.mean(np.sum(centres[main] * sums, 1)[kept] / np.linalg.norm(sums[kept], axis=1)),
        "Topic to sentence": topics.fit[placed].mean(),
        "Topic to topic": (centres @ centres.T)[np.triu_indices(len(centres), 1)].mean(),
        "Effective topics": np.exp(-shares @ np.log(shares)),
    }
    if known := [number for number, category in enumerate(categories) if category and kept[number]]:
        figures["AMI"] = adjusted_mutual_info_score([categories[number] for number in known], main[known])
    return {name: float(value) for name, value in figures.items()}


def discrepancy(config: ConfigDict, folder: Path) -> Iterator[tuple[str, Figures]]:
    """The topic terms share no weight with the label's, so those are left out."""
    update(config, {"loss.cross_entropy": 0.0, "loss.orthogonality": 0.0, "train.epochs": 12})
    corpus, categories = read(folder)
    model, features = fit.new_model(config, dataclasses.replace(corpus, test=[]), None)
    for name, weights in _TERMS.items():
        model.config.loss.discrepancy, model.config.loss.scaled_discrepancy = weights
        yield name, topic_figures(stepped(model.family, features, True), features, categories)


def graph(config: ConfigDict, folder: Path) -> Iterator[tuple[str, Figures]]:
    corpus, _ = read(folder)
    for name, changes in _GRAPHS.items():
        model, features = fit.new_model(update(copy.deepcopy(config), changes), corpus, None)
        documents, labels = features.examples("test")
        scores = stepped(model.family, features, False).scores(documents)
        yield name, {"Accuracy": float(100 * model.target.right(scores, labels).mean())}


def table(runs: dict[str, dict[str, list[Figures]]]) -> str:
    """Means, and standard deviations over the seeds."""
    headings = list(dict.fromkeys(key for own in runs.values() for seeds in own.values() for key in seeds[0]))
    rows = []
    for data, own in runs.items():
        for variant, seeds in own.items():
            values = [[seed[key] for seed in seeds if key in seed] for key in headings]
            rows.append([data, variant, *(f"{np.mean(v):.3f} ± {np.std(v, ddof=1):.3f}" if v else "" for v in values)])
    return markdown_table([["", "", *headings], *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=list(_SETS))
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--sets", metavar="NAME,...")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    start_jax(1)
    logging.getLogger("hintjax").setLevel(logging.ERROR)
    measure, path = {"discrepancy": discrepancy, "graph": graph}[args.part], RESULTS / f"{args.part}-lstm.json"
    runs = json.loads(path.read_text())["runs"] if path.exists() else {}
    for name in (args.sets or _SETS[args.part]).split(","):
        runs[name] = {}
        for seed in range(args.seeds):
            config = update(recipe("lstm"), {"seed": seed, "model.topics": _TOPICS})
            for variant, figures in measure(config, args.data / name):
                runs[name].setdefault(variant, []).append(figures)
        RESULTS.mkdir(exist_ok=True)
        path.write_text(json.dumps({"config": dict(flatten(config.to_dict())), "runs": runs}, indent=1) + "\n")
    print(table(runs))


if __name__ == "__main__":
    main()
