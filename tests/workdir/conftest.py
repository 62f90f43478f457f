import shutil

import pytest

from hintjax.cli import main
from tests.reviews import TINY_FLAGS


@pytest.fixture
def copy(workdir, tmp_path):
    return shutil.copytree(workdir, tmp_path / "run")


@pytest.fixture
def train(reviews, tmp_path):
    def run(*flags, data=reviews, workdir=tmp_path / "run"):
        return main(["train", f"--data={data}", f"--workdir={workdir}", *TINY_FLAGS, *flags])

    return run
