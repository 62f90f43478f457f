"""Times a command in a new process, stage by stage."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[1]
HINTJAX = (sys.executable, "-m", "hintjax")
_TOOK = re.compile(r"(.*) took ([\d.]+) s\.$")

Figures = dict[str, Any]


def run(*command: Any, code: Path = ROOT, cache: Path | None = None) -> Figures:
    """Returns a command's time, peak memory and longest silence, and the time of each stage that it names.

    It runs in the folder `code`. With `cache`, it has that folder in place of the user's caches.
    """
    stages: dict[str, float] = {}
    caches = {"HINTJAX_CACHE_DIR": str(cache), "JAX_COMPILATION_CACHE_DIR": str(cache / "compiled")} if cache else {}
    times, lines = [time.perf_counter()], []
    output: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(list(map(str, command)), cwd=code, env=os.environ | caches, **output) as process:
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
        "peak_gib": round(usage.ru_maxrss / 2**20, 3),
        "longest_silence": round(np.diff(times).max(), 1),
        "stages": stages,
    }
