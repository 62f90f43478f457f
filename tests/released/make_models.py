"""Saves a tiny model of each kind of storage, with its outputs. Run it once for each new format, never for an old one.

python -m tests.released.make_models [FOLDER]
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import jax
import numpy as np

import hintjax
from hintjax.api import fit
from hintjax.data import read_corpus
from hintjax.workdir import storage
from hintjax.workdir.run import Run
from tests.reviews import OPINIONS, THEMES, TINY, make_reviews, tiny_config, write_reviews
from tests.tiny_bert import write_tiny_bert

TEXTS = ["The waiter and the porter were awful. There was a sofa.", "The soup was lovely, Zoë!", ""]
VECTORS = {"data.vectors": "vectors.txt", "model.topic_vectors": "vectors.txt"}
BERT = {"model.pretrained": "tiny-bert", "train.pretrained_learning_rate": 0.005}
PRETRAINED = {"recipe": "pretrained", "model.pretrained": "tiny-bert", "model.topics": 4, "train.epochs": 2}


def estimators():
    """Each by its folder's name, with its labels."""
    texts, classes = make_reviews(60)
    ratings = [1 + 3 * (label == "pos") + ("sofa" in text) for text, label in zip(texts, classes, strict=True)]
    tags = np.array([[label == "neg", "sofa" in text] for text, label in zip(texts, classes, strict=True)], int)
    trained = {
        "hint": TINY | VECTORS,
        "bert-vmask": TINY | BERT | {"model.name": "bert", "model.mask": "vmask"},
        "linear": {"model.name": "linear"},
        "pretrained-class": PRETRAINED,
    }
    found = {name: (hintjax.HintClassifier, config, classes) for name, config in trained.items()}
    found["pretrained-tags"] = hintjax.HintClassifier, PRETRAINED, tags
    found["pretrained-rating"] = hintjax.HintRegressor, PRETRAINED, ratings
    found["pretrained-none"] = hintjax.HintTopics, PRETRAINED, None
    for name, (kind, config, labels) in found.items():
        yield name, kind(config=config | {"report.examples": 1}).fit(texts, labels)


def write_vectors(path):
    words = [word for group in (*THEMES.values(), *OPINIONS.values()) for word in group]
    vectors = np.random.default_rng(0).normal(size=(len(words), 6)).round(3)
    path.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, vectors, strict=True)))


def train(folder, **changes):
    """The workdir holds the data that it needs to go on."""
    folder.mkdir(exist_ok=True)
    config = tiny_config(**VECTORS, data__source=str(write_reviews(folder / "reviews.jsonl", 100)), **changes)
    fit.train(config, read_corpus(config.data.source), folder)


def train_half(folder):
    """A run that stopped at its first checkpoint, beside the weights that it ends with."""
    save, changes = Run.save_checkpoint, {"train__epochs": 4, "train__checkpoint_every": 7}

    def save_and_stop(run, checkpoint):
        save(run, checkpoint)
        raise KeyboardInterrupt

    with mock.patch.object(Run, "save_checkpoint", save_and_stop), contextlib.suppress(KeyboardInterrupt):
        train(folder, **changes)
    train(shutil.copytree(folder, Path("resumed")), **changes)
    shutil.copy(Path("resumed", storage.WEIGHTS), folder / "expected.safetensors")


def tidy(folder):
    """Takes out what is large and can be made again."""
    for name in ("cache", "tensorboard"):
        shutil.rmtree(folder / name, ignore_errors=True)
    if (folder / "report.html").exists():
        with storage.editing(folder) as model:
            del model.results["report.html"]
    (folder / ".hintjax.lock").unlink(missing_ok=True)
    (folder / "expected.json").write_text(json.dumps(hintjax.load(folder).explain(TEXTS)) + "\n")


if __name__ == "__main__":
    jax.config.update("jax_num_cpu_devices", 2)  # as the tests have
    saved = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent / f"format-{storage.FORMAT}").resolve()
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        write_tiny_bert(Path("tiny-bert"))
        write_vectors(Path("vectors.txt"))
        made = Path("made")  # beside its sources, so that no path leads out of this folder
        for name, estimator in estimators():
            estimator.save(made / name)
        train(made / "run", train__max_steps=10)
        train_half(made / "half")
        for folder in made.iterdir():
            tidy(folder)
        shutil.copytree(made, saved)
