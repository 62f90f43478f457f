import functools
import json
import os
import shutil
import socket

import jax
import numpy as np
import pytest

from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.workdir.checkpoints import saved_steps
from tests.reviews import LSTM_FLAGS
from tests.training.hosts import ROWS, gradients

ON_CPU = os.environ | {"JAX_PLATFORMS": "cpu"}


def free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{listener.getsockname()[1]}"


def finish(*processes):
    outputs = [process.communicate(timeout=280) for process in processes]  # hosts that disagree wait for ever
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return outputs


@functools.cache
def on_one_device():
    with jax.default_matmul_precision("highest"):
        return gradients(1)


def assert_gradients_are_one_devices(path):
    assert any("batch_stats" in name for name in on_one_device())
    for name, value in np.load(path).items():
        np.testing.assert_allclose(value, on_one_device()[name], atol=1e-5, rtol=1e-5, err_msg=f"{name} in {path.name}")


def assert_explained_alike(path, workdir):
    found, expected = json.loads(path.read_text()), [record for _, record in open_model(workdir).explain(ROWS)]
    assert jax.tree.structure(found) == jax.tree.structure(expected)
    assert jax.tree.leaves(found) == pytest.approx(jax.tree.leaves(expected), abs=1e-4)


@pytest.fixture
def command(reviews, tmp_path):
    return ["train", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *LSTM_FLAGS, "--config.report.examples=0"]


def test_gradients_checkpoints_and_explanations_do_not_depend_on_the_devices(command, tmp_path, spawn, capsys):
    finish(spawn("-m", "tests.training.hosts", "devices", tmp_path, *command, "--config.train.epochs=2", env=ON_CPU))
    for count in (3, 4):
        assert_gradients_are_one_devices(tmp_path / f"{count}.npz")
    assert_explained_alike(tmp_path / "explained.json", tmp_path / "run")
    assert main(command) == 0
    assert "Resuming from step 30" in capsys.readouterr().err
    assert open_model(tmp_path / "run").analysis.metrics["test"]["accuracy"] == 1


def test_two_hosts_train_resume_and_explain_together_and_one_reports_alone(command, tmp_path, spawn):
    flags = [f"--coordinator={free_address()}", "--hosts=2", "--config.train.epochs=2", "--cpu_devices=1"]
    outputs = finish(*(spawn("-m", "hintjax", *command, *flags, f"--host_id={host}") for host in (0, 1)))
    assert [bool(printed.count("report.html")) for printed, _ in outputs] == [True, False]
    assert not any("Gloo" in printed for printed, _ in outputs)
    first = shutil.copytree(tmp_path / "run", tmp_path / "first")

    script = ["-m", "tests.training.hosts", "host", tmp_path, free_address()]
    writer, other = (spawn(*script, host, *command, env=ON_CPU) for host in (0, 1))
    outputs = finish(other)
    (tmp_path / "other host has ended").touch()
    assert all("Resuming from step 30" in errors for _, errors in outputs + finish(writer))
    assert saved_steps(tmp_path / "run" / "checkpoints") == [30, 90]
    assert open_model(tmp_path / "run").analysis.metrics["test"]["accuracy"] == 1
    for host in (0, 1):
        assert_gradients_are_one_devices(tmp_path / f"host{host}.npz")
    assert_explained_alike(tmp_path / "explained.json", first)
