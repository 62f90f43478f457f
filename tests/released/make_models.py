"""Saves a tiny model of each kind of storage, with its outputs. Run it once for each new format, never for an old one.

python -m tests.released.make_models
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

import hintjax
from hintjax import pipeline
from hintjax.data import read_corpus
from hintjax.workdir.storage import FORMAT
from tests.reviews import OPINIONS, THEMES, TINY, make_reviews, tiny_config, write_reviews
from tests.tiny_bert import write_tiny_bert

KINDS = {
    "hint": {},
    "bert-vmask": {"model.name": "bert", "model.mask": "vmask", "train.pretrained_learning_rate": 0.005},
    "linear": {"model.name": "linear"},
}
TEXTS = ["The waiter and the porter were awful. There was a sofa.", "The soup was lovely, Zoë!", ""]


def save_model(folder, settings):
    config = TINY | settings | {"report.examples": 1, "model.pretrained": "tiny-bert"}
    model = hintjax.HintClassifier(config=config).fit(*make_reviews(200))
    del model._model.results["report.html"]
    model.save(folder)


def save_run(folder):
    """A workdir with its checkpoint, and the data that it needs to go on."""
    words = [word for group in (*THEMES.values(), *OPINIONS.values()) for word in group]
    vectors = np.random.default_rng(0).normal(size=(len(words), 6)).round(3)
    Path("vectors.txt").write_text(
        "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, vectors, strict=True))
    )
    config = tiny_config(data__vectors="vectors.txt", model__topic_vectors="vectors.txt", train__max_steps=10)
    pipeline.train(config, read_corpus(str(write_reviews(Path("reviews.jsonl"), 100))), folder)
    shutil.copy("reviews.jsonl", folder)
    for name in ("cache", "tensorboard"):
        shutil.rmtree(folder / name)
    (folder / "report.html").unlink()
    for mark in folder.rglob("commit_success.txt"):  # orbax writes the folder's own path there
        mark.write_text("")


if __name__ == "__main__":
    saved = Path(__file__).resolve().parent / f"format-{FORMAT}"
    with tempfile.TemporaryDirectory() as temporary, contextlib.chdir(temporary):
        Path("tiny-bert").mkdir()
        write_tiny_bert(Path("tiny-bert"))
        for kind, settings in KINDS.items():
            save_model(saved / kind, settings)
        save_run(saved / "run")
    for folder in saved.iterdir():
        (folder / ".hintjax.lock").unlink(missing_ok=True)
        (folder / "expected.json").write_text(json.dumps(hintjax.load(folder).explain(TEXTS)) + "\n")
