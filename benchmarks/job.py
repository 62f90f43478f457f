"""The whole job, from a file to its report, beside release 0.2.0 and the same job as an analyst would script it.

python -m benchmarks.job FOLDER [--systems hintjax 0.2.0] [--precision float32]     # needs the bench extra

The table is all of british_airways, with its ratings. Each system runs in turn, in a new process with empty caches,
but with the models downloaded. After hintjax come one edit, and `add` with a tenth more rows. The figures replace
those of this precision in results/job.json.
"""

import argparse
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks import marks
from hintjax.encoders.frozen.choice import fastest_precision
from hintjax.encoders.hub import E5, MINILM, pretrained_file
from hintjax.files import write_json

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results" / "job.json"
SYSTEMS = ("hintjax", "0.2.0", "scripted", "bertopic")
_RELEASE = "15c5532"
_HINTJAX = (sys.executable, "-m", "hintjax")
_TOOK = re.compile(r"(.*) took ([\d.]+) s\.$")

Figures = dict[str, Any]


def run(command: tuple[Any, ...], code: Path, cache: Path) -> Figures:
    """Returns a command's time, peak memory and longest silence, and the time of each stage that it names."""
    stages: dict[str, float] = {}
    environment = os.environ | {"HINTJAX_CACHE_DIR": str(cache), "JAX_COMPILATION_CACHE_DIR": str(cache / "compiled")}
    times, lines = [time.perf_counter()], []
    with subprocess.Popen(
        list(map(str, command)), cwd=code, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        for line in process.stdout:
            lines.append(line)
            if took := _TOOK.match(line):
                stages[took[1]] = round(stages.get(took[1], 0) + float(took[2]), 1)
            else:
                times.append(time.perf_counter())
        _, status, usage = os.wait4(process.pid, 0)
    times.append(time.perf_counter())
    if status:
        sys.exit("".join(lines[-20:]))
    return {
        "seconds": round(times[-1] - times[0], 1),
        "peak_gib": round(usage.ru_maxrss / 2**20, 2),
        "longest_silence": round(pd.Series(times).diff().max(), 1),
        "stages": stages,
    }


def released_code(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", _RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def measure(system: str, table: Path, more: Path, precision: str) -> dict[str, Figures]:
    own = table.with_name(system)
    if system in ("scripted", "bertopic"):
        flags = ["--topics_only"] * (system == "bertopic")
        return {system: run((sys.executable, "-m", "benchmarks.scripted_job", table, *flags), ROOT, own)}
    code, workdir = ROOT if system == "hintjax" else released_code(own / "code"), f"--workdir={own / 'run'}"
    flags = [f"--data={table}", "--label_column=rating", "--target=rating", f"--config.model.precision={precision}"]
    found = {system: run((*_HINTJAX, "train", workdir, *flags, "--verbose"), code, own)}
    if system == "hintjax":
        found["edit"] = run((*_HINTJAX, "edit", workdir, "--merge=1,2"), code, own)
        found["add"] = run((*_HINTJAX, "add", workdir, f"--data={more}"), code, own)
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
