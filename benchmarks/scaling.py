"""Time and peak memory of `train`, from a file to its report, as the table grows.

python -m benchmarks.scaling FOLDER short [--sizes 25000 250000]
python -m benchmarks.scaling FOLDER reviews --sizes 5000 50000

A `short` row is a different phrase of a few words from IMDB, with its review's label. Each size starts with
no vectors. A row of `reviews` is as long as one of british_airways, and is drawn from the sentences of those with its
rating. The sizes share their vectors, so that kind measures memory, and the time of all but the encoding.
The figures replace those of this kind in results/scaling.json.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import marks
from benchmarks.processes import HINTJAX, ROOT, Figures, run
from hintjax.files import write_json

RESULTS = ROOT / "benchmarks" / "results" / "scaling.json"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|<br />")


def short(data: Path, size: int) -> pd.DataFrame:
    """Returns some of the 250,000 shortest pieces of three words or more that lie between two marks of punctuation."""
    reviews = pd.DataFrame(marks.rows(data, "imdb", "train", "test"))[["text", "label"]]
    parts = reviews.assign(text=reviews["text"].str.split(r"[.!?,;]\s+|<br />")).explode("text", ignore_index=True)
    parts = parts.assign(words=parts["text"].str.split().str.len()).query("words >= 3").drop_duplicates("text")
    return parts.nsmallest(250_000, "words").sample(size, random_state=0)[["text", "label"]]


def reviews(data: Path, size: int) -> pd.DataFrame:
    real = pd.DataFrame(marks.rows(data, "british_airways", "train", "test"))[["text", "rating", "date", "cabin"]]
    real["text"] = real["text"].map(_SENTENCE_END.split)
    pools, random = real.explode("text").groupby("rating")["text"].agg(list), np.random.default_rng(0)
    table = real.dropna(subset="rating").sample(size, replace=True, random_state=0)
    drawn = zip(table["text"].map(len), table["rating"].map(pools), strict=True)
    return table.assign(
        text=["\n".join(pool[n] for n in random.integers(len(pool), size=count)) for count, pool in drawn]
    )


KINDS = {"short": (short, ["--label_column=label"]), "reviews": (reviews, ["--label_column=rating", "--target=rating"])}


def measure(data: Path, kind: str, size: int, folder: Path) -> Figures:
    rows, flags = KINDS[kind]
    table, workdir = rows(data, size), folder / (kind if kind == "reviews" else f"{kind}-{size}")
    table.to_csv(path := folder / f"{kind}.csv", index=False)
    found = run(
        *HINTJAX, "train", f"--data={path}", f"--workdir={workdir}", *flags, "--overwrite", "--new_topics", "--verbose"
    )
    return {"words_a_row": round(table["text"].str.split().str.len().mean(), 1)} | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[25_000, 250_000])
    parser.add_argument("--workdir", type=Path, help="keeps the runs, and so their vectors")
    args, found = parser.parse_args(), dict[int, Figures]()
    with tempfile.TemporaryDirectory() as folder:
        for size in args.sizes:
            found[size] = measure(args.folder, args.kind, size, args.workdir or Path(folder))
            print(size, json.dumps(found[size]), flush=True)
    write_json(RESULTS, (json.loads(RESULTS.read_text()) if RESULTS.exists() else {}) | {args.kind: found})


if __name__ == "__main__":
    main()
