"""hintjax deletes only what it can show that it wrote, and an old model only once the new one is whole."""

import argparse
import errno
import os
import shutil
from pathlib import Path

import chex
import numpy as np
import pytest

import hintjax
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.cli.outputs import check_output
from hintjax.errors import InputError, Interrupted
from hintjax.files import Blob
from hintjax.workdir import ownership, storage
from hintjax.workdir.checkpoints import saved_steps
from hintjax.workdir.run import Run
from tests.workdir.folders import LINEAR, contents, put

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
MINE = dict.fromkeys(
    ["notes.txt", "tokenizer.json", "checkpoints/best.pt", "tensorboard/a.txt", "cache/a.npz", ".a.csv.1.partial"],
    b"mine",
)


@pytest.fixture
def stop_at_checkpoint(monkeypatch):
    """The next run stops just after its first checkpoint."""
    save = Run.save_checkpoint

    def save_and_stop(run, checkpoint):
        save(run, checkpoint)
        monkeypatch.setattr(Run, "save_checkpoint", save)
        raise Interrupted("Stopped. Run the same command to resume.", 2)

    monkeypatch.setattr(Run, "save_checkpoint", save_and_stop)


@pytest.mark.parametrize("name", ["config.json", "checkpoints/1/model.pt", "cache/tokens.npz", "hintjax.json"])
def test_the_lock_of_a_run_that_failed_early_gives_no_right_to_other_files(train, tmp_path, name):
    assert train("--config.data.max_words=2") == 2
    mine = {name: b"mine", ".draft.partial": b"mine", ".config.json.7.partial": b"mine"}
    assert (tmp_path / "run" / ".hintjax.lock").exists()
    put(tmp_path / "run", mine)
    assert train() == train("--overwrite") == 2
    assert contents(tmp_path / "run") == mine


def test_a_workdir_that_lacks_only_its_manifest_is_left_alone(train, copy, capsys):
    (copy / "hintjax.json").unlink()
    before = contents(copy)
    assert train() == train("--overwrite") == 2
    assert "has no hintjax.json" in capsys.readouterr().err
    assert contents(copy) == before


@pytest.mark.parametrize("old", ["today's", "run", "half"])
def test_overwriting_removes_the_old_run_and_nothing_else(train, lstm_workdir, tmp_path, old):
    run = shutil.copytree(lstm_workdir if old == "today's" else RELEASED / old, tmp_path / "run")
    put(run, MINE | {"words.json": b"mine"})
    assert train("--overwrite", LINEAR) == 0
    after = contents(run)
    assert after.items() >= (MINE | {"words.kept-1.json": b"mine"}).items()
    assert not {"topics.json", "history.jsonl"} & after.keys()
    assert {name for name in after if name.startswith(("checkpoints", "tensorboard"))} < MINE.keys()
    assert [path.name for path in run.glob(".hintjax-*")] == []
    assert open_model(run).model.name == "linear"


def test_a_file_that_was_changed_by_hand_is_kept_when_its_name_is_needed(workdir, copy):
    (copy / "report.html").write_text("with my notes")
    storage.save(copy, open_model(workdir), overwrite=True)
    assert (copy / "report.kept-1.html").read_text() == "with my notes"
    assert (copy / "report.html").read_bytes() == (workdir / "report.html").read_bytes()


def test_checkpoints_beside_a_saved_model_are_not_its_own(train, tmp_path, capsys):
    run = shutil.copytree(RELEASED / "linear", tmp_path / "run")
    put(run, {"checkpoints/3/model.pt": b"mine"})
    assert train("--overwrite") == 2
    assert "did not write" in capsys.readouterr().err
    storage.save(run, open_model(run), overwrite=True)
    assert contents(run)["checkpoints/3/model.pt"] == b"mine"


def test_a_full_disk_at_any_write_leaves_the_old_model(copy, monkeypatch):
    before, new, sync = contents(copy), hintjax.load(RELEASED / "linear"), os.fsync
    for room in range(7):
        left = iter(range(room))

        def sync_or_fail(descriptor, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            sync(descriptor)

        monkeypatch.setattr(os, "fsync", sync_or_fail)
        with pytest.raises(OSError, match="No space"):
            new.save(copy, overwrite=True)
        assert contents(copy) == before


@pytest.mark.parametrize("how", ["save", "train"])
def test_a_kill_at_any_step_of_replacing_leaves_one_whole_model(train, tmp_path, monkeypatch, how):
    run, states = tmp_path / "run", []
    assert train(LINEAR, "--config.seed=1") == 0
    mine = {"notes.txt": b"mine", "checkpoints/best.pt": b"mine"}
    put(run, mine | {"checkpoints/5/state": b"the old run's"})
    old, new = contents(run), open_model(RELEASED / "linear")

    def watched(action):
        def call(*arguments, **options):
            if (state := contents(run)) not in states:
                states.append(state)
            return action(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink", "fsync"):
            patch.setattr(os, name, watched(getattr(os, name)))
        storage.save(run, new, overwrite=True) if how == "save" else train(LINEAR, "--overwrite")
    ends, seeds = {1: old, 0: contents(run)}, []
    for number, state in enumerate(states):
        put(killed := tmp_path / str(number), state)
        fitted = open_model(killed)
        assert fitted.results.damaged == []
        seeds.append(fitted.model.config.seed)
        with ownership.locked(killed):
            settled = {name: data for name, data in contents(killed).items() if not name.startswith((".", "cache"))}
        expected = ends[storage.load_config(killed).seed]
        assert settled == {name: data for name, data in expected.items() if not name.startswith("cache")}
    assert len(seeds) > 20
    assert seeds == sorted(seeds, reverse=True)
    assert (seeds[0], seeds[-1]) == (1, 0)


@pytest.mark.usefixtures("stop_at_checkpoint")
def test_a_stopped_overwrite_keeps_the_old_model_and_resumes(train, lstm_workdir, tmp_path, capsys):
    run = shutil.copytree(RELEASED / "linear", tmp_path / "run")
    before = contents(run)
    assert train("--overwrite", "--config.train.checkpoint_every=60") == 130
    assert "but without --overwrite" in capsys.readouterr().err
    assert contents(run).items() >= before.items()
    assert open_model(run).model.name == "linear"
    assert train("--config.train.checkpoint_every=60") == 0
    assert "Resuming from step 60" in capsys.readouterr().err
    chex.assert_trees_all_equal(open_model(run).model.variables, open_model(lstm_workdir).model.variables)
    assert saved_steps(run / "checkpoints") == [60, 90]


@pytest.mark.usefixtures("stop_at_checkpoint")
def test_the_old_run_can_be_asked_for_again_after_a_stopped_overwrite(train, lstm_copy, capsys):
    assert train("--overwrite", "--config.train.checkpoint_every=2") == 130
    assert train() == 0
    assert f"The run in {lstm_copy} has finished" in capsys.readouterr().err


@pytest.mark.usefixtures("stop_at_checkpoint")
def test_a_finished_run_stays_whole_while_it_is_trained_further(train, lstm_workdir, lstm_copy, capsys):
    assert train("--config.train.epochs=8") == 130
    fitted = open_model(lstm_copy)
    chex.assert_trees_all_equal(fitted.model.variables, open_model(lstm_workdir).model.variables)
    assert fitted.analysis.metrics["train"]["steps"] == 90
    assert train("--config.train.epochs=7") == 2
    assert "train.epochs was 8 and is now 7" in capsys.readouterr().err
    assert train("--config.train.epochs=8") == 0
    assert open_model(lstm_copy).analysis.metrics["train"]["steps"] == 120


def test_the_cache_of_a_run_killed_while_encoding_is_kept_for_every_later_one(train, tmp_path):
    name = f"{'a' * 16}-{'b' * 16}.npz"
    put(tmp_path / "run" / "cache" / "sentences", {name: b"vectors", f".{name}.12.partial": b"vec"})
    assert train(LINEAR) == train(LINEAR, "--overwrite") == 0
    assert sorted(contents(tmp_path / "run" / "cache")) == [f"sentences/{name}", "tokens.npz"]


def test_a_file_is_linked_to_its_origin_and_never_written_through(tmp_path):
    fitted, origin = open_model(RELEASED / "linear"), tmp_path / "blob"
    origin.write_bytes(b"encoder")
    fitted.model.files["encoders/main/model"] = Blob.open(origin)
    storage.save(tmp_path / "a", fitted)
    assert (tmp_path / "a" / "encoders/main/model").samefile(origin)

    loaded = open_model(tmp_path / "a")
    fitted.model.files["encoders/main/model"] = Blob(b"another")
    storage.save(tmp_path / "a", fitted, overwrite=True)
    assert origin.read_bytes() == b"encoder"
    storage.save(tmp_path / "a", loaded, overwrite=True)  # its origin is now another file
    assert (tmp_path / "a" / "encoders/main/model").read_bytes() == b"encoder"


def test_a_model_can_be_saved_onto_the_folder_that_it_was_loaded_from(workdir, copy):
    model = hintjax.load(copy)
    model.save(copy, overwrite=True)
    np.testing.assert_array_equal(*(one.predict_proba(["The soup was good."]) for one in (model, hintjax.load(copy))))
    assert (copy / "report.html").read_bytes() == (workdir / "report.html").read_bytes()


@pytest.mark.parametrize("name", ["config.json", "topics.json", "Report.html", "checkpoints/a.json", "hintjax.json"])
def test_an_output_cannot_take_the_place_of_a_file_of_any_workdir(workdir, copy, name, capsys):
    before = contents(copy)
    assert main(["topics", f"--workdir={workdir}", f"--out={copy / name}", "--overwrite"]) == 2
    assert f"belongs to the model in {copy}" in capsys.readouterr().err
    assert contents(copy) == before


def test_an_output_may_lie_in_a_workdir_or_at_home_but_not_on_the_training_data(workdir, reviews, monkeypatch):
    monkeypatch.setenv("HOME", str(workdir))
    assert (
        check_output(argparse.Namespace(out=Path("~/topics.csv"), overwrite=False), (".csv",)) == workdir / "topics.csv"
    )
    with pytest.raises(InputError, match="training data"):
        check_output(argparse.Namespace(out=reviews, overwrite=True, workdir=workdir), (".jsonl",))
