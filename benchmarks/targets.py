"""Ratings and tags, beside the linear models and the constant guess.

python -m benchmarks.targets FOLDER [--recipe lstm]

Each model trains on all of a set's train.jsonl.gz and is judged on all of its test.jsonl.gz. One run each.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, mean_absolute_error, r2_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks.small_data import shuffled, tfidf, trained
from hintjax.data import Row
from hintjax.files import write_json
from hintjax.training.compute.process import start_jax

TASKS = (("british_airways", "rating", "rating"), ("cebab", "label", "rating"), ("restaurants", "tags", "tags"))


def ridge(train: list[Row], test: list[Row]) -> dict[str, float]:
    model = make_pipeline(tfidf(), Ridge()).fit([row.text for row in train], [row.label for row in train])
    found, ratings = model.predict([row.text for row in test]), [row.label for row in test]
    return {"mean_absolute_error": mean_absolute_error(ratings, found), "r2": r2_score(ratings, found)}


def one_against_rest(train: list[Row], test: list[Row]) -> dict[str, object]:
    tags = MultiLabelBinarizer().fit([row.label for row in train])
    model = make_pipeline(tfidf(), OneVsRestClassifier(LinearSVC(random_state=0)))
    model.fit([row.text for row in train], tags.transform([row.label for row in train]))
    given, found = tags.transform([row.label for row in test]), model.predict([row.text for row in test])
    each = np.asarray(f1_score(given, found, average=None)).tolist()
    return {"micro_f1": f1_score(given, found, average="micro"), "f1": dict(zip(tags.classes_, each, strict=True))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--recipe", default="pretrained")
    parser.add_argument("--workdir", type=Path, default=Path("runs/small_data"))
    args = parser.parse_args()
    start_jax()
    results = {}
    for name, column, target in TASKS:
        train, test = (shuffled(args.folder / name, split, column, target) for split in ("train", "test"))
        metrics = trained(args.recipe, train, test, args.workdir / name / args.recipe, target).analysis.metrics
        linear = ridge(train, test) if target == "rating" else one_against_rest(train, test)
        results[name] = {"hintjax": metrics["test"], "tfidf": linear}
        print(name, results[name], flush=True)
    write_json(Path(__file__).parent / "results" / f"targets-{args.recipe}.json", results)


if __name__ == "__main__":
    main()
