import itertools
import os
import random
import shutil
import signal
import time

import chex
import numpy as np
import pytest

from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.training.history import History
from hintjax.training.session import Checkpoint
from hintjax.workdir import ownership
from hintjax.workdir.checkpoints import load_checkpoint, save_checkpoint, saved_steps
from tests.agreement import assert_same_run
from tests.reviews import LSTM_FLAGS


@pytest.fixture
def command(reviews, tmp_path):
    return ["train", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *LSTM_FLAGS]


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.001)


def test_a_run_killed_at_random_moments_ends_with_the_same_weights(command, lstm_workdir, tmp_path, spawn):
    command, folder = [*command, "--config.train.checkpoint_every=7"], tmp_path / "run" / "checkpoints"
    rng = random.Random(0)
    for mid_save in (True, False):
        before = saved_steps(folder)[-1:]
        process = spawn("-m", "hintjax", *command, env=os.environ | {"JAX_NUM_CPU_DEVICES": "2"})
        wait_for(lambda before=before: saved_steps(folder)[-1:] != before, process)
        if mid_save:
            wait_for(lambda: any(folder.glob("*.orbax-checkpoint-tmp*")), process)
        else:
            time.sleep(rng.uniform(0, 0.2))
        process.kill()
        assert process.wait() == -signal.SIGKILL
    assert main(command) == 0
    ends = [load_checkpoint(path / "checkpoints").arrays for path in (tmp_path / "run", lstm_workdir)]
    assert_same_run(*ends)
    assert_same_run(open_model(tmp_path / "run").model.variables, open_model(lstm_workdir).model.variables)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_the_stopped_run_can_predict(command, tmp_path, monkeypatch, capsys, number):
    steps = itertools.count(1)
    monkeypatch.setattr(History, "advance", lambda _: next(steps) == 17 and signal.raise_signal(number))
    assert main(command) == 128 + number
    assert saved_steps(tmp_path / "run" / "checkpoints") == [17]
    assert "Stopped at step 17 and saved" in capsys.readouterr().err
    assert main(["predict", f"--workdir={tmp_path / 'run'}", "--text=The soup was good"]) == 0
    assert "has not finished" in capsys.readouterr().err


def test_two_runs_cannot_write_one_workdir(command, tmp_path, capsys):
    with ownership.locked(tmp_path / "run"):
        assert main(command) == 2
    assert "Another run is writing" in capsys.readouterr().err


def test_a_folder_of_other_files_is_not_taken_for_a_workdir(command, tmp_path, capsys):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "config.json").write_text("mine")
    assert main([*command, "--overwrite"]) == 2
    assert "not a hintjax workdir" in capsys.readouterr().err
    assert (tmp_path / "run" / "config.json").read_text() == "mine"


def test_a_damaged_newest_checkpoint_falls_back_to_the_one_before(command, lstm_workdir, tmp_path, capsys):
    command = [*command, "--config.train.checkpoint_every=20"]
    assert main([*command, "--config.train.epochs=2"]) == 0
    largest = max((tmp_path / "run" / "checkpoints" / "30").rglob("*"), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:1000])
    assert main(command) == 0
    errors = capsys.readouterr().err
    assert "30 is damaged" in errors
    assert "Resuming from step 20" in errors
    assert_same_run(open_model(tmp_path / "run").model.variables, open_model(lstm_workdir).model.variables)


def test_a_full_disk_is_named_and_leaves_the_checkpoint_before(command, lstm_workdir, tmp_path, capsys, monkeypatch):
    folder = shutil.copytree(lstm_workdir, tmp_path / "run") / "checkpoints"
    monkeypatch.setattr(shutil, "disk_usage", lambda path: shutil._ntuple_diskusage(10, 10, 0))
    assert main([*command, "--config.train.epochs=7"]) == 1
    assert "the disk is full. The one of step 90 is intact" in capsys.readouterr().err
    assert load_checkpoint(folder).step == 90


def test_failed_reads_and_writes_of_many_arrays_leave_nothing_running(tmp_path, spawn):
    script = """
import gc, logging, pathlib, resource, sys
import numpy as np, pytest
from hintjax.errors import TrainingError
from hintjax.workdir.checkpoints import Checkpoint, load_checkpoint, save_checkpoint
logging.getLogger("hintjax.workdir.checkpoints").disabled = True
folder, rng = pathlib.Path(sys.argv[1]), np.random.default_rng(0)
arrays = {str(number): rng.random(3000) for number in range(100)}
for step in (1, 2):
    save_checkpoint(folder, Checkpoint(step, arrays, {}))
largest = max((folder / "2").rglob("*"), key=lambda path: path.stat().st_size)
largest.write_bytes(largest.read_bytes()[:1000])
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
for _ in range(4):
    assert load_checkpoint(folder).step == 1
    with pytest.raises(TrainingError, match="file too large"):
        save_checkpoint(folder, Checkpoint(3, arrays, {}))
    gc.collect()
"""
    process = spawn("-B", "-c", script, tmp_path)
    assert (process.communicate()[1], process.returncode) == ("", 0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1", "2"]


def test_a_write_that_fails_half_way_leaves_the_checkpoint_before(command, lstm_workdir, tmp_path, spawn):
    folder = shutil.copytree(lstm_workdir, tmp_path / "run") / "checkpoints"
    flags = [*command, "--config.train.epochs=7", "--cpu_devices=2"]
    script = """
import os, resource, sys
from hintjax.cli import main
os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "0"
resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
sys.exit(main())
"""
    process = spawn("-B", "-c", script, *flags)
    errors = process.communicate()[1]
    assert process.returncode == 1
    assert "file too large. The one of step 90 is intact" in errors
    assert "Traceback" not in errors
    assert load_checkpoint(folder).step == 90
    assert main(flags[:-1]) == 0


def test_an_array_with_no_elements_comes_back_from_a_checkpoint(tmp_path):
    arrays = {"names": {"none": np.zeros((0, 4), np.float32)}, "some": np.arange(3)}
    save_checkpoint(tmp_path, Checkpoint(1, arrays, {}))
    chex.assert_trees_all_equal(load_checkpoint(tmp_path).arrays, arrays, strict=True)
