"""Are the topics' effects true? CEBaB's reviews were rewritten by people to change one aspect, and rated again.

python -m benchmarks.cebab FOLDER [--split dev]

A rating model is trained, and given a codebook of the four aspects. Where a rewrite turns an aspect from positive to
negative or back, the contribution of that aspect's topic should move the same way, and more than another aspect's.
Each review's versions are compared in pairs that differ by rewrites of that aspect alone.
"""

import argparse
import collections
import gzip
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.marks import CEBAB_CODEBOOK as CODEBOOK
from benchmarks.small_data import shuffled, trained
from hintjax.api.edit.changes import Changes, edit
from hintjax.data import Row
from hintjax.files import write_json
from hintjax.training.compute.process import start_jax


def pairs(reviews: list[dict[str, str]]) -> Iterator[tuple[str, int, int]]:
    """Each aspect with the numbers of a version that praises it and one that criticises it."""
    versions = collections.defaultdict(list)
    for number, review in enumerate(reviews):
        versions[review["review"]].append(number)
    for aspect, numbers in itertools.product(CODEBOOK, versions.values()):
        own = [number for number in numbers if reviews[number]["edited"] in (None, aspect)]
        good, bad = ([n for n in own if reviews[n][aspect] == sign] for sign in ("positive", "negative"))
        yield from ((aspect, *pair) for pair in itertools.product(good, bad))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--workdir", type=Path, default=Path("runs/small_data"))
    args = parser.parse_args()
    start_jax()
    train = shuffled(args.folder / "cebab", "train", "label", "rating")
    model = trained("pretrained", train, [], args.workdir / "cebab" / "pretrained", "rating")
    model, _ = edit(
        model, Changes(codebook=[{"name": name, "examples": examples} for name, examples in CODEBOOK.items()])
    )
    column = {
        topic["topic"]: list(CODEBOOK).index(topic["name"]) for topic in model.topics or () if topic["name"] in CODEBOOK
    }

    with gzip.open(args.folder / "cebab" / f"{args.split}.jsonl.gz") as file:
        reviews = list(map(json.loads, file))
    stars = np.zeros((len(reviews), len(CODEBOOK)))
    for row, record in model.explain((Row(n, one["text"], None, one["id"]) for n, one in enumerate(reviews)), False):
        for group in record["topics"]:
            if group["topic"] in column:
                stars[row.id, column[group["topic"]]] += group["contribution"]["rating"]

    judged = collections.defaultdict(list)
    for aspect, good, bad in pairs(reviews):
        moved, own = stars[good] - stars[bad], list(CODEBOOK).index(aspect)
        outcome = moved[own] > 0, abs(moved[own]) > np.abs(np.delete(moved, own)).max()
        judged[aspect].append(outcome)
        judged["all"].append(outcome)
    results = {}
    for aspect, outcomes in judged.items():
        same_way, most = np.mean(outcomes, 0).tolist()
        results[aspect] = {"pairs": len(outcomes), "same_way": same_way, "moves_most": most}
    print(json.dumps(results, indent=1))
    write_json(Path(__file__).parent / "results" / f"cebab-{args.split}.json", results)


if __name__ == "__main__":
    main()
