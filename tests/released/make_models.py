"""Saves a tiny model of each kind of storage, with its outputs. Run it once for each new format, never for an old one.

python -m tests.released.make_models [FOLDER]

The pickles go beside FOLDER, under the version's name. Nothing that exists is replaced.
"""

import contextlib
import functools
import itertools
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import jax
import joblib
import numpy as np
import pandas as pd

import hintjax
from hintjax.api import fit
from hintjax.cli import main
from hintjax.config.keys import from_dict
from hintjax.data import read_corpus
from hintjax.workdir import storage
from hintjax.workdir.run import Run
from tests.reviews import LSTM, OPINIONS, THEMES, TINY, as_flags, make_reviews, write_reviews
from tests.tiny_bert import write_tiny_bert, write_tiny_encoder

TEXTS = ["The waiter and the porter were awful. There was a sofa.", "The soup was lovely, Zoë!", ""]
VECTORS = {"data.vectors": "vectors.txt", "model.topic_vectors": "vectors.txt"}
BERT = {"model.pretrained": "tiny-bert", "train.pretrained_learning_rate": 0.005}
PRETRAINED = TINY | {"recipe": "pretrained", "model.pretrained": "tiny-encoder", "report.examples": 1}
PICKLED = ("pretrained-edited", "hint", "pretrained-none", "pretrained-tags")


def estimators():
    """Each by its folder's name. The edits are still to be made."""
    texts, classes = make_reviews(60)
    ratings = [1 + 3 * (label == "pos") + ("sofa" in text) for text, label in zip(texts, classes, strict=True)]
    tags = np.array([[label == "neg", "sofa" in text] for text, label in zip(texts, classes, strict=True)], int)
    trained = {
        "hint": LSTM | VECTORS,
        "bert-vmask": LSTM | BERT | {"model.name": "bert", "model.mask": "vmask"},
        "linear": {"model.name": "linear"},
        "pretrained-class": PRETRAINED,
    }
    found = {name: (hintjax.HintClassifier, config, classes) for name, config in trained.items()}
    found["pretrained-tags"] = hintjax.HintClassifier, PRETRAINED, tags
    found["pretrained-rating"] = hintjax.HintRegressor, PRETRAINED, ratings
    found["pretrained-none"] = hintjax.HintTopics, PRETRAINED, None
    for name, (kind, config, labels) in found.items():
        yield name, kind(config=config | {"report.examples": 1}).fit(texts, labels)
    columns = {"branch": ["north", "south"] * 30}
    yield "pretrained-edited", hintjax.HintRegressor(config=PRETRAINED).fit(texts, ratings, columns=columns)


def write_survey(path, seed):
    """Two questions and an NPS answer. Every tenth person wrote nothing."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(60):
        score, (liked, disliked) = int(rng.integers(11)), rng.choice([*itertools.chain(*THEMES.values())], 2)
        answers = (
            f"The {liked} was lovely, and the {rng.choice(THEMES['food'])} was fine.",
            f"The {disliked} was awful." if score < 7 else "n/a",
        )
        rows.append([f"{seed}-{number}", *(answers if number % 10 else ("", "")), score, f"2024-0{seed}-15"])
    pd.DataFrame(rows, columns=["id", "liked", "disliked", "nps", "date"]).to_csv(path, index=False)
    return f"--data={path}"


def analyse_survey(folder):
    """An analyst's workdir: checked, edited, trained again with its topics kept, and then added to."""
    flags = as_flags({key: value for key, value in PRETRAINED.items() if key != "recipe"})
    train = ["train", write_survey(Path("survey.csv"), 1), "--target=nps", "--label_column=nps", *flags]
    for command in (
        train,
        ["check", "--count=50", "--out=check.csv"],
        ["edit", "--checked=check.csv"],
        ["edit", "--rename=0=Mine"],
        [*train, "--overwrite"],
        ["add", write_survey(Path("more.csv"), 2)],
    ):
        assert main([*command, f"--workdir={folder}"]) == 0
    model = hintjax.load(folder)
    write_json(folder / "expected_records.json", {kind: model.records(kind) for kind in ("mentions", "topics")})


def edit_twice(model):
    """Its topics as they were trained, and after each step."""
    trained = model.describe_topics()
    first = model.edit_topics(rename={0: "Mine"}, merge=[1, 2]).describe_topics()
    model.edit_topics(split=0, add={"Transport": ["There was a taxi and a tram."]})
    return [trained, first, model.describe_topics()]


def write_vectors(path):
    words = [word for group in (*THEMES.values(), *OPINIONS.values()) for word in group]
    vectors = np.random.default_rng(0).normal(size=(len(words), 6)).round(3)
    path.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, vectors, strict=True)))


def train(folder, settings):
    """The workdir holds the data that it needs to go on."""
    folder.mkdir(exist_ok=True)
    config = from_dict(settings | {"data.source": str(write_reviews(folder / "reviews.jsonl", 100))})
    fit.train(config, read_corpus(config.data.source), folder)


def train_half(folder, settings):
    """A run that stopped at its first checkpoint, beside the weights that it ends with."""
    save = Run.save_checkpoint
    settings = settings | {"train.epochs": 4, "train.batch_size": 16, "train.checkpoint_every": 7}

    def save_and_stop(run, checkpoint):
        save(run, checkpoint)
        raise KeyboardInterrupt

    with mock.patch.object(Run, "save_checkpoint", save_and_stop), contextlib.suppress(KeyboardInterrupt):
        train(folder, settings)
    train(shutil.copytree(folder, Path("resumed", folder.name)), settings)
    shutil.copy(Path("resumed", folder.name, storage.WEIGHTS), folder / "expected.safetensors")


def tidy(folder):
    """Takes out what is large and can be made again."""
    for name in ("cache", "tensorboard"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / ".hintjax.lock").unlink(missing_ok=True)
    write_json(folder / "expected.json", hintjax.load(folder).explain(TEXTS))


def write_json(path, value):
    path.write_text(json.dumps(value, default=str) + "\n")


def write_pickles(path, models):
    path.parent.mkdir(parents=True, exist_ok=True)
    joblib.dump(models, path, compress=("xz", 9))
    outputs = [
        {"explain": one.explain(TEXTS), "topics": one.describe_topics(), "metrics": one.metrics_} for one in models
    ]
    write_json(path.with_suffix(".json"), outputs)


@mock.patch.object(storage, "result_files", functools.partial(storage.result_files, with_report=False))  # it is large
def make(made):
    """Writes the workdirs, and returns the estimators to pickle."""
    write_tiny_bert(Path("tiny-bert"))
    write_tiny_encoder(Path("tiny-encoder"))
    write_vectors(Path("vectors.txt"))
    analyse_survey(made / "pretrained-survey")
    models = dict(estimators())
    steps = edit_twice(models["pretrained-edited"])
    for name, model in models.items():
        model.save(made / name)
    write_json(made / "pretrained-edited" / "expected_topics.json", steps)
    train(made / "run", LSTM | VECTORS | {"train.max_steps": 10})
    train_half(made / "half", LSTM | VECTORS)
    train_half(made / "pretrained-half", PRETRAINED)
    for folder in made.iterdir():
        tidy(folder)
    return [models[name] for name in PICKLED]


if __name__ == "__main__":
    jax.config.update("jax_num_cpu_devices", 2)  # as the tests have
    saved = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent / f"format-{storage.FORMAT}").resolve()
    pickles = saved.parent / "pickles" / f"{hintjax.__version__}.joblib"
    if kept := [path for path in (saved, pickles) if path.exists()]:
        sys.exit(f"{kept[0]} exists. What a release stored is never made again.")
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        write_pickles(pickles, make(Path("made")))  # beside its sources, so that no path leads out of this folder
        shutil.copytree("made", saved)
