import json
import socket

import numpy as np
import pytest

from hintjax.workdir.checkpoints import saved_steps
from hintjax.workdir.storage import load_model
from tests.reviews import TINY_FLAGS, rows_of


def free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{listener.getsockname()[1]}"


def finish(*processes):
    outputs = [process.communicate(timeout=300) for process in processes]  # hosts that disagree wait for ever
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return outputs


def test_gradients_and_batch_statistics_do_not_depend_on_devices_or_hosts(tmp_path, spawn):
    def start(name, *arguments):
        return spawn("-m", "tests.training.gradients", tmp_path / name, "", *arguments)

    for pair in ((1, 2), (3, 4)):
        finish(*(start(f"{count}.npz", count) for count in pair))
    address = free_address()
    finish(*(start(f"host{host}.npz", 2, address, host) for host in (0, 1)))
    one = np.load(tmp_path / "1.npz")
    assert any("batch_stats" in name for name in one)
    for other in ("2", "3", "4", "host0", "host1"):
        for name, value in np.load(tmp_path / f"{other}.npz").items():
            np.testing.assert_allclose(value, one[name], atol=1e-5, rtol=1e-5, err_msg=f"{name} on {other}")


def test_a_checkpoint_of_four_devices_resumes_and_predicts_on_one(reviews, tmp_path, spawn):
    command = ["-m", "hintjax", "train", f"--data={reviews}", f"--workdir={tmp_path}", *TINY_FLAGS]
    finish(spawn(*command, "--cpu_devices=4", "--config.train.epochs=2"))
    ((_, errors),) = finish(spawn(*command, "--cpu_devices=1"))
    assert "Resuming from step 30" in errors
    text = "The waiter and the porter were awful."
    predict = ["-m", "hintjax", "predict", f"--workdir={tmp_path}", f"--text={text}", "--cpu_devices=1"]
    printed = json.loads(finish(spawn(*predict))[0][0])
    ((_, on_two, _),) = load_model(tmp_path).predict(rows_of([text]))
    assert printed["label"] == "neg"
    assert list(printed["probabilities"].values()) == pytest.approx(on_two, abs=1e-5)


def test_two_hosts_train_and_resume_one_workdir_and_one_reports(reviews, tmp_path, spawn):
    command = ["-m", "hintjax", "train", f"--data={reviews}", f"--workdir={tmp_path}", *TINY_FLAGS, "--cpu_devices=1"]
    for epochs in (2, 6):
        flags = [f"--coordinator={free_address()}", "--hosts=2", f"--config.train.epochs={epochs}"]
        outputs = finish(*(spawn(*command, *flags, f"--host_id={host}") for host in (0, 1)))
    assert ["Report:" in printed for printed, _ in outputs] == [True, False]
    assert all("Resuming from step 30" in errors for _, errors in outputs)
    assert saved_steps(tmp_path / "checkpoints") == [30, 90]
    assert load_model(tmp_path).metrics["test"]["accuracy"] == 1
