import logging
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def hear_every_notice(caplog):
    caplog.set_level(logging.INFO, logger="hintjax")


@pytest.fixture
def write(tmp_path):
    """Writes text, with its line ends as given, or bytes, and returns the file's path as a source."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write_file


@pytest.fixture
def benchmarks():
    folder = Path(__file__).resolve().parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the benchmark data sets are not part of the repository, and are not beside it")
    return folder
