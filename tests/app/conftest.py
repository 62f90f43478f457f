"""The real server, in a process of its own, on the tiny encoder."""

import subprocess
import sys
from typing import NamedTuple

import pytest

from tests.conftest import ROOT


class Server(NamedTuple):
    process: subprocess.Popen
    address: str

    @property
    def origin(self):
        return self.address.partition("/?")[0]


@pytest.fixture(scope="module")
def serve(tiny_flags):
    started = []

    def start(home):
        command = [sys.executable, "-m", "hintjax", "app", f"--workdir={home}", "--no_browser", *tiny_flags]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT))
        return Server(started[-1], started[-1].stdout.readline().strip())

    yield start
    for process in started:
        process.kill()
        process.communicate()
