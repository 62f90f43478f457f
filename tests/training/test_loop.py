import json
import shutil

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from hintjax.api import fit
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.data import split_rows
from hintjax.model import loss_term, losses
from hintjax.training import step
from hintjax.workdir.checkpoints import load_checkpoint, saved_steps
from tests.agreement import assert_same_run
from tests.reviews import LSTM_FLAGS, THEMES, lstm_config, make_reviews, read_lines, rows_of, write_reviews


@pytest.fixture
def train(reviews, tmp_path):
    def run(*flags, data=reviews, workdir=tmp_path / "run"):
        return main(["train", f"--data={data}", f"--workdir={workdir}", *LSTM_FLAGS, *flags])

    return run


def test_each_subject_becomes_a_topic_and_complaints_are_about_staff(lstm_workdir):
    topics = open_model(lstm_workdir).topics
    themes = [next(name for name, words in THEMES.items() if len(set(words) & set(t["words"])) == 6) for t in topics]
    assert sorted(themes) == sorted(THEMES)
    assert themes[max(topics, key=lambda topic: topic["drive_by_class"]["neg"])["topic"]] == "staff"


def test_every_weighted_term_is_logged_by_name(lstm_workdir):
    logged = next(record["train"] for record in read_lines(lstm_workdir / "history.jsonl") if "train" in record)
    weights = json.loads((lstm_workdir / "config.json").read_text())["loss"]
    assert set(logged) == {"loss", "gradient_norm", *filter(weights.get, weights)} - {"mask", "drift"}
    assert logged["loss"] == pytest.approx(sum(weights.get(name, 0) * value for name, value in logged.items()), 1e-4)
    assert -0.3 < logged["discrepancy"] < 0  # less its constant, the 4 topics
    assert b"train/uniqueness" in next((lstm_workdir / "tensorboard").iterdir()).read_bytes()


def test_a_run_made_longer_ends_as_if_it_had_been_long_from_the_start(train, lstm_workdir, tmp_path, capsys):
    assert train("--config.train.epochs=2") == train() == 0
    assert "Resuming from step 30" in capsys.readouterr().err
    assert_same_run(open_model(tmp_path / "run").model.variables, open_model(lstm_workdir).model.variables)
    assert_same_run(
        *(jax.tree.map(np.float64, read_lines(run / "history.jsonl")) for run in (tmp_path / "run", lstm_workdir))
    )


def test_a_finished_run_is_left_alone_unless_overwritten(train, lstm_workdir, tmp_path, capsys):
    weights = shutil.copytree(lstm_workdir, tmp_path / "run") / "weights.safetensors"
    (tmp_path / "run" / "notes.txt").write_text("mine")
    before = weights.stat().st_mtime_ns
    assert train() == 0
    assert "has finished" in capsys.readouterr().err
    assert weights.stat().st_mtime_ns == before
    assert train("--overwrite", "--config.train.max_steps=3") == 0
    assert saved_steps(tmp_path / "run" / "checkpoints") == [3]
    assert (tmp_path / "run" / "notes.txt").read_text() == "mine"


def test_changed_settings_or_data_are_refused_by_name(train, lstm_workdir, tmp_path, capsys):
    shutil.copytree(lstm_workdir, tmp_path / "run")
    assert train("--config.model.topics=5") == 2
    assert "model.topics was 4 and is now 5" in capsys.readouterr().err
    assert train("--config.train.epochs=2") == 2
    assert "train.epochs was 6 and is now 2" in capsys.readouterr().err
    assert train(data=write_reviews(tmp_path / "other.jsonl", 290)) == 2
    assert "other data: train was 240 rows" in capsys.readouterr().err


def test_a_non_finite_term_is_named_and_the_last_good_checkpoint_kept(train, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(losses.TERMS, "fragile", None)  # so that it is removed afterwards

    @loss_term
    def fragile(output, batch):
        return jnp.where(jnp.abs(output.logits).max(-1) > 3, jnp.nan, 0)

    assert train("--config.loss.fragile=1", "--config.train.checkpoint_every=4") == 1
    kept = load_checkpoint(tmp_path / "run" / "checkpoints")
    assert f"The last good checkpoint, of step {kept.step}, is kept" in (errors := capsys.readouterr().err)
    assert "loss term fragile is not finite" in errors
    chex.assert_tree_all_finite(kept.arrays)


def test_training_stops_when_the_dev_loss_stops_improving(tmp_path):
    texts, labels = make_reviews(300)
    corpus = split_rows(rows_of(texts, sorted(labels)), seed=0)  # labels that the texts do not predict
    fitted = fit.train(lstm_config(train__epochs=40, train__patience=2), corpus, tmp_path)
    losses = [record["dev"]["log_loss"] for record in read_lines(tmp_path / "history.jsonl") if "dev" in record]
    assert min(losses) == losses[-3]
    assert fitted.analysis.metrics["train"]["steps"] < 40 * 16


def test_each_shape_is_compiled_once(monkeypatch):
    traced, gradients = [], step.gradients

    def counting(settings, state, fixed, batch):
        traced.append(tuple(part.shape for part in batch[:5]))
        return gradients(settings, state, fixed, batch)

    monkeypatch.setattr(step, "gradients", counting)
    step.compiled_step.cache_clear()
    fit.train(lstm_config(), split_rows(rows_of(*make_reviews(300)), seed=0))
    step.compiled_step.cache_clear()
    assert 1 <= len(traced) == len(set(traced)) <= 2


def test_the_papers_recipe_trains_and_reports_its_collapse(reviews, tmp_path, capsys):
    flags = ["train", "--config=:paper", f"--data={reviews}", f"--workdir={tmp_path}"]
    assert main(flags) == 2
    assert "glove.840B.300d.zip" in capsys.readouterr().err
    assert main([*flags, *LSTM_FLAGS, "--config.model.topics=20"]) == 0
    assert "The topics have collapsed" in capsys.readouterr().err
    assert json.loads((tmp_path / "metrics.json").read_text())["topics"]["collapsed"]
    assert "collapsed" in (tmp_path / "report.html").read_text()


def test_without_examples_no_file_quotes_the_text(train, tmp_path):
    assert train("--config.report.examples=0", "--config.train.epochs=1") == 0
    assert not any(b"There was a" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert 'class="sentence"' not in (tmp_path / "run" / "report.html").read_text()
