"""How well `audit` finds labels that were flipped at random, beside cleanlab on TF-IDF.

python -m benchmarks.audit FOLDER

A tenth of airline_tweets' training labels each become another class. The figure is the average precision of each
ranking at finding those rows. cleanlab gets five-fold probabilities from logistic regression; its best score counts.
"""

import argparse
import dataclasses
from pathlib import Path

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from benchmarks.small_data import shuffled, tfidf, trained
from hintjax.api.audit import audit
from hintjax.files import write_json
from hintjax.training.compute.process import start_jax

_METHODS = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workdir", type=Path, default=Path("runs/small_data"))
    args = parser.parse_args()
    start_jax()
    rows, rng = shuffled(args.folder / "airline_tweets", "train"), np.random.default_rng(0)
    classes, labels = np.unique([str(row.label) for row in rows], return_inverse=True)
    flipped = rng.permutation(len(rows)) < len(rows) // 10
    labels = (labels + flipped * rng.integers(1, len(classes), len(rows))) % len(classes)
    noisy = [dataclasses.replace(row, id=at, label=str(classes[labels[at]])) for at, row in enumerate(rows)]

    found = audit(trained("pretrained", noisy, [], args.workdir / "airline_tweets" / "pretrained"))
    ours = average_precision_score(flipped[[row["id"] for row in found]], [row["doubt"] for row in found])
    features = tfidf().fit_transform([row.text for row in rows])
    folds = cross_val_predict(LogisticRegression(C=3, max_iter=300), features, labels, method="predict_proba")
    scores = (get_label_quality_scores(labels, folds, method=method) for method in _METHODS)
    theirs = max(average_precision_score(flipped, -quality) for quality in scores)
    results = {"rows": len(rows), "flipped": int(flipped.sum()), "audit": ours, "cleanlab_tfidf": theirs}
    print(results)
    write_json(Path(__file__).parent / "results" / "audit.json", results)


if __name__ == "__main__":
    main()
