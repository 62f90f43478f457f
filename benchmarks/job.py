"""The whole job, from a file to its report, beside release 0.2.0 and the same job as an analyst would script it.

python -m benchmarks.job FOLDER [--systems hintjax 0.2.0] [--precision float32]     # needs the bench extra

The table is all of british_airways, with its ratings. Each system runs in turn, in a new process with empty caches,
but with the models downloaded. After hintjax come one edit, and `add` with a tenth more rows. BERTopic on MiniLM
alone is the script up to its topics. The figures replace those of this precision in results/job.json.
"""

import argparse
import io
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import marks
from benchmarks.processes import HINTJAX, ROOT, Figures, run
from benchmarks.scripted_job import AFTER_TOPICS
from hintjax.encoders.frozen.choice import fastest_precision
from hintjax.encoders.hub import E5, MINILM, pretrained_file
from hintjax.files import write_json

RESULTS = ROOT / "benchmarks" / "results" / "job.json"
SYSTEMS = ("hintjax", "0.2.0", "scripted")
_RELEASE = "15c5532"


def released_code(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", _RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def measure(system: str, table: Path, more: Path, precision: str) -> dict[str, Figures]:
    own = table.with_name(system)
    if system == "scripted":
        whole = run(sys.executable, "-m", "benchmarks.scripted_job", table, cache=own)
        after = sum(whole["stages"][stage] for stage in AFTER_TOPICS)
        return {system: whole, "bertopic": {"seconds": round(whole["seconds"] - after, 1)}}
    code, workdir = ROOT if system == "hintjax" else released_code(own / "code"), f"--workdir={own / 'run'}"
    flags = [f"--data={table}", "--label_column=rating", "--target=rating", f"--config.model.precision={precision}"]
    found = {system: run(*HINTJAX, "train", workdir, *flags, "--verbose", code=code, cache=own)}
    if system == "hintjax":
        found["edit"] = run(*HINTJAX, "edit", workdir, "--merge=1,2", code=code, cache=own)
        found["add"] = run(*HINTJAX, "add", workdir, f"--data={more}", code=code, cache=own)
    return found


def write_tables(data: Path, folder: Path) -> tuple[Path, Path]:
    """Returns the table, and a tenth as many further rows: its own reviews, each with its words in reverse."""
    table = pd.DataFrame(marks.rows(data, "british_airways", "train", "test"))[["text", "rating", "date", "cabin"]]
    more = table.sample(frac=0.1, random_state=0)
    more["text"] = [". ".join(" ".join(one.split()[::-1]) for one in text.split(". ")) for text in more["text"]]
    table.to_csv(folder / "reviews.csv", index=False)
    more.to_csv(folder / "more.csv", index=False)
    return folder / "reviews.csv", folder / "more.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--precision", choices=("float32", "bfloat16"), default=fastest_precision())
    args, found = parser.parse_args(), dict[str, Figures]()
    for name in (E5, MINILM):
        pretrained_file(name, "model.safetensors")
    with tempfile.TemporaryDirectory() as folder:
        tables = write_tables(args.folder, Path(folder))
        for system in args.systems:
            found |= (own := measure(system, *tables, args.precision))
            print(json.dumps(own), flush=True)
    write_json(RESULTS, (json.loads(RESULTS.read_text()) if RESULTS.exists() else {}) | {args.precision: found})


if __name__ == "__main__":
    main()
