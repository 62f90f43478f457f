"""Time and peak memory of the commands as the corpus grows, and what a command costs before it does anything.

python benchmarks/scaling.py [--sizes=25000,250000] [--words=30] [--recipe=lstm] [--json]     # needs the demo extra

The documents are made of real reviews' sentences, drawn at random from reviews of one label.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from hintjax.data import Label, stream_rows

_HINTJAX = (sys.executable, "-m", "hintjax")


def write_corpus(path: Path, documents: int, words: int) -> None:
    sentences: dict[Label, list[str]] = {}
    for row in stream_rows("demo", labels="required").rows:
        sentences.setdefault(row.label, []).extend(row.text.split(". "))
    rng, labels = np.random.default_rng(0), list(sentences)
    with path.open("w") as file:
        for number in range(documents):
            label, text = labels[number % len(labels)], ""
            while text.count(" ") < rng.uniform(0.3, 1.3) * words:
                text += sentences[label][rng.integers(len(sentences[label]))] + ". "
            file.write(json.dumps({"text": text, "label": label}) + "\n")


def run(*command: Any, watch: Path | None = None) -> dict[str, float]:
    """Seconds and peak memory. With `watch`, a run's history.jsonl, also the time before and of the steps."""
    started = time.perf_counter()
    marks: dict[str, float] = {}
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if watch and watch.exists():
                marks.setdefault("prepare_seconds", time.perf_counter() - started)
                if '"dev"' in watch.read_text()[-200:]:
                    marks.setdefault("epoch_seconds", time.perf_counter() - started - marks["prepare_seconds"])
            time.sleep(0.2 if watch else 0.005)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode:
            errors.seek(0)
            sys.exit(errors.read())
    return {**marks, "seconds": time.perf_counter() - started, "peak_gib": ended[2].ru_maxrss / 2**20}


def measure(folder: Path, sizes: list[int], words: int, recipe: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    model = f"--workdir={folder / str(sizes[0])}"
    for size in sizes:
        data, workdir = folder / f"{size}.jsonl", folder / str(size)
        write_corpus(data, size, words)
        train = ("train", f"--config={recipe}", f"--data={data}", f"--workdir={workdir}", "--config.train.epochs=1")
        found[f"train {size}"] = run(*_HINTJAX, *train, watch=workdir / "history.jsonl")
        for command in ("predict", "explain"):
            found[f"{command} {size}"] = run(
                *_HINTJAX, command, model, f"--data={data}", f"--out={folder / 'out.jsonl'}"
            )
    starts = {
        "import jax, flax and orbax": (sys.executable, "-c", "import jax, flax.linen, orbax.checkpoint"),
        "predict --text": (*_HINTJAX, "predict", model, "--text=A fine film."),
        "--help": (*_HINTJAX, "--help"),
    }
    return found | {name: [run(*command) for _ in range(2)][1] for name, command in starts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", default="25000,250000")
    parser.add_argument("--words", type=int, default=30, help="about how many words a document has")
    parser.add_argument("--recipe", default="lstm")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = measure(Path(folder), list(map(int, args.sizes.split(","))), args.words, args.recipe)
    lines = [f"{name:<28}" + ", ".join(f"{k} {v:.2f}" for k, v in figures.items()) for name, figures in found.items()]
    print(json.dumps(found, indent=1) if args.json else "\n".join(lines))


if __name__ == "__main__":
    main()
