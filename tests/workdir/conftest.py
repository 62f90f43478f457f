import shutil

import pytest

from hintjax.cli import main
from tests.reviews import LSTM_FLAGS


@pytest.fixture
def copy(workdir, tmp_path):
    return shutil.copytree(workdir, tmp_path / "run")


@pytest.fixture
def lstm_copy(lstm_workdir, tmp_path):
    return shutil.copytree(lstm_workdir, tmp_path / "run")


@pytest.fixture
def train(reviews, tmp_path):
    """The command that made `lstm_workdir`, whose checkpoints a run goes on from."""

    def run(*flags, data=reviews, workdir=tmp_path / "run"):
        return main(["train", f"--data={data}", f"--workdir={workdir}", *LSTM_FLAGS, *flags])

    return run
