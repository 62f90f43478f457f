"""How well topics agree with people's own categories, and between seeds, beside BERTopic, k-means and LDA.

python -m benchmarks.topics FOLDER [--systems pretrained kmeans] [--sets restaurants]

Each system makes 25 topics of the last 1,800 rows of `RandomState(0).permutation` of a training file, or of BBC's 626
test rows, with seeds 0 and 1. None sees the categories. Figures are of each document's main topic, over the documents
that have exactly one category. Cells are kept in results/topics.json, and are not run again.
"""

import argparse
import functools
import gzip
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from hintjax.api import fit
from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.data import Row, split_rows
from hintjax.files import write_json
from hintjax.training.compute.process import start_jax

SETS = {  # the file, the people's categories, and what hintjax learns
    "restaurants": ("train", "tags", "class"),
    "airline_tweets": ("train", "reason", "class"),
    "banking77": ("train", "label", "none"),
    "bbc": ("test", "label", "none"),
}
RESULTS = Path(__file__).parent / "results" / "topics.json"
_ROWS, _TOPICS, _SEEDS = 1800, 25, (0, 1)


class Task(NamedTuple):
    texts: tuple[str, ...]
    labels: tuple[str, ...]
    target: str
    workdir: Path


def hint(name: str, task: Task, seed: int) -> list[int]:
    config = update(recipe(name), {"model.topics": _TOPICS, "seed": seed, "data.target": task.target})
    rows = [Row(number, *row, f"row {number}") for number, row in enumerate(zip(task.texts, task.labels, strict=True))]
    model: Any = fit.train(
        config, split_rows(rows, seed=seed, target=task.target), task.workdir / name, True, new_topics=True
    )
    if name == "pretrained":  # so that they are not encoded again
        own = model.model
        own.family.vectors.of_corpus(own.encode(map(own.reader, task.texts)), task.workdir / name / "cache")
    found = [record["main_topic"] for _, record in model.explain(rows, words=False)]
    return [-1 if topic is None else topic for topic in found]


@functools.cache
def _minilm(texts: tuple[str, ...]) -> np.ndarray:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").encode(list(texts))


def kmeans(task: Task, seed: int) -> list[int]:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    vectors = _minilm(task.texts)
    return KMeans(_TOPICS, n_init=3, random_state=seed).fit_predict(normalize(vectors - vectors.mean(0))).tolist()


def bertopic(task: Task, seed: int) -> list[int]:
    """Its defaults, with at most as many topics, and its outliers assigned by their vectors."""
    from bertopic import BERTopic
    from umap import UMAP

    texts, vectors = list(task.texts), _minilm(task.texts)
    reduction = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
    model = BERTopic(umap_model=reduction, nr_topics=_TOPICS + 1)  # it counts the outliers as one
    topics, _ = model.fit_transform(texts, vectors)
    return model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors) if -1 in topics else topics


def lda(task: Task, seed: int) -> list[int]:
    import tomotopy
    from sklearn.feature_extraction.text import CountVectorizer

    words, model = CountVectorizer(stop_words="english").build_analyzer(), tomotopy.LDAModel(k=_TOPICS, seed=seed)
    for text in task.texts:
        model.add_doc(words(text) or ["_"])
    model.train(500, workers=1)
    return [int(np.argmax(document.get_topic_dist())) for document in model.docs]


SYSTEMS: dict[str, Callable[[Task, int], list[int]]] = {
    "pretrained": functools.partial(hint, "pretrained"),
    "bertopic": bertopic,
    "kmeans": kmeans,
    "lda": lda,
    "lstm": functools.partial(hint, "lstm"),
}


def measure(folder: Path, name: str, system: str, workdir: Path) -> dict[str, float]:
    split, field, target = SETS[name]
    with gzip.open(folder / name / f"{split}.jsonl.gz") as file:
        records = list(map(json.loads, file))
    records = [records[number] for number in np.random.RandomState(0).permutation(len(records))[-_ROWS:]]
    task = Task(tuple(one["text"] for one in records), tuple(one["label"] for one in records), target, workdir / name)
    categories = np.array([one.get(field) or "" for one in records])
    single = np.array([bool(category) and ";" not in category for category in categories])
    runs = [np.array(SYSTEMS[system](task, seed)) for seed in _SEEDS]
    tables = [contingency_matrix(categories[single], topics[single]) for topics in runs]
    return {
        "ami": float(np.mean([adjusted_mutual_info_score(categories[single], topics[single]) for topics in runs])),
        "purity": float(np.mean([table.max(0).sum() / table.sum() for table in tables])),
        "between_seeds": adjusted_mutual_info_score(*runs),
        "topics": float(np.mean([len(set(topics) - {-1}) for topics in runs])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workdir", type=Path, default=Path("runs/topics"))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=tuple(SYSTEMS))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=tuple(SETS))
    args = parser.parse_args()
    start_jax()
    cells = {
        f"{name} {system}": functools.partial(measure, args.folder, name, system, args.workdir)
        for system in args.systems
        for name in args.sets
    }
    for cell, run in cells.items():
        if cell not in _kept():
            found = run()
            write_json(RESULTS, dict(sorted((_kept() | {cell: found}).items())))
        print(cell, _kept()[cell], flush=True)


def _kept() -> dict[str, dict[str, float]]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


if __name__ == "__main__":
    main()
