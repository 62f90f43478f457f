"""The job of job.py as an analyst would script it: sentence-transformers, BERTopic and a ridge regression.

python -m benchmarks.scripted_job TABLE.csv
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_val_score

from benchmarks.peers import ENCODER, split
from hintjax.progress import Stage

AFTER_TOPICS = "Encoding with e5", "Ridge regression"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hintjax").setLevel(logging.DEBUG)
    with Stage("Importing"):
        from bertopic import BERTopic
        from sentence_transformers import SentenceTransformer

    table = pd.read_csv(args.table)
    document, spans = split(table["text"].tolist())
    sentences = [table["text"][number][start:end] for number, (start, end) in zip(document, spans, strict=True)]
    with Stage("Encoding with MiniLM"):
        vectors = SentenceTransformer(ENCODER, device="cpu").encode(sentences)
    with Stage("BERTopic"):
        topics = BERTopic().fit(sentences, vectors)
    print(topics.get_topic_info().head())
    with Stage(AFTER_TOPICS[0]):
        others = SentenceTransformer("intfloat/e5-small-v2", device="cpu").encode(sentences, prompt="query: ")
    with Stage(AFTER_TOPICS[1]):
        means = pd.DataFrame(np.hstack([vectors, others])).groupby(document).mean()
        print("R²", cross_val_score(RidgeCV(np.logspace(-3, 2)), means, table["rating"][means.index]).mean())


if __name__ == "__main__":
    main()
