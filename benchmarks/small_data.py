"""Accuracy with 200, 1,000 and all training rows, beside TF-IDF, the lstm recipe and sentence-transformers.

python -m benchmarks.small_data FOLDER [--systems pretrained tfidf] [--sets sst2] [--sizes 200]

FOLDER has a subfolder for each set, with train.jsonl.gz and test.jsonl.gz. Training takes the first rows of
`RandomState(0).permutation`, and testing the first 1,000 likewise. Each cell is one run, is kept in
results/small_data.json, and is not run again; results.py draws the table. The cells named 0.2.0 are that release's.
All of it takes an hour or two on two cores, and `--sets imdb` one more.
"""

import argparse
import dataclasses
import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from hintjax.config import recipe
from hintjax.data import ReadOptions, Row, split_rows, stream_rows
from hintjax.files import write_json
from hintjax.text.segment import normalise, segment
from hintjax.training.compute.process import start_jax

SIX = ("airline_tweets", "restaurants", "sst2", "cebab", "banking77", "agnews")
SETS = (*SIX, "british_airways", "turkish_shops", "chinese_hotels")
SIZES = ("200", "1000", "all")
RESULTS = Path(__file__).parent / "results" / "small_data.json"
_TEST_ROWS = 1000
_NOT_ENGLISH = ("turkish_shops", "chinese_hotels")

Figures = dict[str, float]


@functools.cache
def shuffled(folder: Path, split: str, label: str = "label", target: str = "class") -> list[Row]:
    options = ReadOptions(("text",), label, target=target)
    rows = list(stream_rows(str(folder / f"{split}.jsonl.gz"), options, labels="required").rows)
    return [dataclasses.replace(rows[number], cells=()) for number in np.random.RandomState(0).permutation(len(rows))]


def trained(name: str, train: list[Row], test: list[Row], workdir: Path, target: str = "class") -> Any:
    """The recipe's model, with `test` as its own test split. A set's runs share `workdir`, and so its cache."""
    from hintjax.api import fit

    config = recipe(name)
    config.data.target = target
    corpus = split_rows(train, seed=config.seed, target=target)
    return fit.train(config, dataclasses.replace(corpus, test=test, own_splits=("test",)), workdir, overwrite=True)


def hint(name: str, train: list[Row], test: list[Row], workdir: Path) -> Figures:
    """A test row whose class is in no training row counts as wrong."""
    classes = {row.label for row in train}
    metrics = trained(name, train, [row for row in test if row.label in classes], workdir / name).analysis.metrics
    found = metrics["test"]
    return {
        "accuracy": found["accuracy"] * found["documents"] / len(test),
        "calibration_error": found["calibration_error"],
    }


def tfidf() -> Any:
    """Of words and word pairs. Words are found as hintjax finds them, which Chinese needs."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    def words(text: str) -> list[str]:
        return list(map(normalise, segment(text).words))

    return TfidfVectorizer(tokenizer=words, token_pattern=None, lowercase=False, ngram_range=(1, 2), sublinear_tf=True)


def tfidf_svm(train: list[Row], test: list[Row], workdir: Path) -> Figures:
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(tfidf(), LinearSVC(random_state=0)).fit([row.text for row in train], _labels(train))
    return {"accuracy": model.score([row.text for row in test], _labels(test))}


_VECTORS: dict[str, np.ndarray] = {}


def sentence_transformers(train: list[Row], test: list[Row], workdir: Path) -> Figures:
    """The whole of the encoder that hintjax would choose, in bfloat16, then standardised logistic regression."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    english = workdir.name not in _NOT_ENGLISH
    name = "intfloat/e5-small-v2" if english else "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    missing = sorted({row.text for row in train + test} - _VECTORS.keys())
    encoder = SentenceTransformer(name, device="cpu").to(torch.bfloat16)
    _VECTORS.update(zip(missing, encoder.encode(missing, prompt="query: " if english else None), strict=True))
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.03, max_iter=300))
    model.fit([_VECTORS[row.text] for row in train], _labels(train))
    return {"accuracy": model.score([_VECTORS[row.text] for row in test], _labels(test))}


def _labels(rows: Sequence[Row]) -> list[str]:
    return [str(row.label) for row in rows]


SYSTEMS: dict[str, Callable[[list[Row], list[Row], Path], Figures]] = {
    "pretrained": functools.partial(hint, "pretrained"),
    "tfidf": tfidf_svm,
    "lstm": functools.partial(hint, "lstm"),
    "sentence-transformers": sentence_transformers,
}


def kept() -> dict[str, Figures]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workdir", type=Path, default=Path("runs/small_data"))
    for flag, choices in (("--systems", tuple(SYSTEMS)), ("--sets", SETS), ("--sizes", SIZES)):
        parser.add_argument(flag, nargs="+", choices=(*choices, *["imdb"] * (choices is SETS)), default=choices)
    args = parser.parse_args()
    start_jax()
    for cell in ((name, size, system) for system in args.systems for name in args.sets for size in args.sizes):
        name, size, system = cell
        if " ".join(cell) not in kept():
            train = shuffled(args.folder / name, "train")[: None if size == "all" else int(size)]
            found = SYSTEMS[system](train, shuffled(args.folder / name, "test")[:_TEST_ROWS], args.workdir / name)
            print(*cell, found, flush=True)
            with filelock.FileLock(args.workdir / "results.lock"):
                write_json(RESULTS, dict(sorted((kept() | {" ".join(cell): found}).items())))


if __name__ == "__main__":
    main()
