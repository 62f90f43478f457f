"""What a release promises. The saved models were trained on model-written, model-labelled reviews."""

import json
import pickle
import shutil
from pathlib import Path

import chex
import joblib
import pytest
from safetensors.numpy import load_file

import hintjax
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.config.keys import flatten
from hintjax.encoders.frozen.group import Encoders
from hintjax.families.trained import TrainedModel
from hintjax.workdir.split import own_corpus
from hintjax.workdir.storage import save
from tests.released.surface import surface
from tests.reviews import write_reviews

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format-*/*"))


def times(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def assert_holds(found, expected):
    """`found` may have more fields."""
    if isinstance(expected, dict):
        for key in expected:
            assert_holds(found[key], expected[key])
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_holds(one, other)
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if isinstance(expected, float) else expected)


def drop_label_attention(records):
    """The pretrained recipe has none, though 0.2.0 gave one."""
    for word in (word for record in records for sentence in record["sentences"] for word in sentence["words"]):
        del word["label_attention"]


def drop_paper_words(topics):
    """Nor has it these."""
    for topic in topics:
        del topic["paper_words"]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_model_of_each_format_gives_the_outputs_that_it_gave(folder):
    expected = json.loads((folder / "expected.json").read_text())
    if folder.match("format-2/pretrained-*"):
        drop_label_attention(expected)
    before = times(folder)
    assert_holds(hintjax.load(folder).explain([record["text"] for record in expected]), expected)
    assert times(folder) == before


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_opening_a_saved_model_encodes_nothing_writes_nothing_and_keeps_its_results(folder, monkeypatch):
    for owner, name in ((TrainedModel, "encode"), (Encoders, "_encode")):
        monkeypatch.setattr(owner, name, lambda *arguments: pytest.fail("A text was encoded."))
    before = times(folder)
    analysis = open_model(folder).analysis
    assert times(folder) == before
    stored = {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in folder.glob("*.json")}
    if folder.match("format-2/pretrained-*") and "topics" in stored:
        drop_paper_words(stored["topics"])
        assert analysis.examples and "label_attention" not in json.dumps(analysis.examples)
        assert "paper_words" not in json.dumps(analysis.edits)
    assert (analysis.topics, analysis.words) == (stored.get("topics"), stored.get("words"))
    assert analysis.metrics == stored.get("metrics", {})


@pytest.mark.parametrize("name", ["hint", "paper", "hint-transformer"])
def test_a_model_of_format_1_is_the_same_in_todays_and_names_its_recipe(name, tmp_path):
    old = open_model(HERE / "format-1" / name)
    save(tmp_path, old)
    new = open_model(tmp_path)
    chex.assert_trees_all_equal(new.model.variables, old.model.variables)
    assert (new.model.config, new.model.target) == (old.model.config, old.model.target)
    assert (new.topics, new.analysis.metrics) == (old.topics, old.analysis.metrics)
    assert new.model.config.recipe == ("paper" if name == "paper" else "lstm")


def resume(run, **changes):
    settings = dict(flatten(json.loads((run / "config.json").read_text()))) | changes
    flags = [f"--config.{key}={value}" for key, value in settings.items() if key != "data.source"]
    return main(["train", f"--data={run / 'reviews.jsonl'}", f"--workdir={run}", *flags])


@pytest.mark.parametrize("folder", sorted(HERE.glob("format-*/run")), ids=lambda path: path.parent.name)
def test_a_finished_run_of_each_format_is_trained_further(folder, tmp_path, capsys):
    run = shutil.copytree(folder, tmp_path / "run")
    assert resume(run, **{"train.max_steps": 12}) == 0
    assert "Resuming from step 10." in capsys.readouterr().err
    assert hintjax.load(run).metrics_["train"]["steps"] == 12


@pytest.mark.parametrize("folder", sorted(HERE.glob("format-*/*half")), ids=lambda path: str(path.relative_to(HERE)))
def test_a_killed_run_of_each_format_ends_with_the_weights_that_its_release_reached(folder, tmp_path, capsys):
    run = shutil.copytree(folder, tmp_path / "run")
    assert resume(run) == 0
    assert "Resuming from step 7." in capsys.readouterr().err
    found, expected = (load_file(run / name) for name in ("weights.safetensors", "expected.safetensors"))
    chex.assert_trees_all_close(found, expected, atol=1e-3)  # another processor may add in another order
    assert not any(mark.read_text() for mark in run.rglob("commit_success.txt"))


def test_the_data_of_a_run_of_format_1_is_found_and_must_not_have_changed(tmp_path):
    run = shutil.copytree(HERE / "format-1" / "half", tmp_path / "run")
    model = open_model(run).model
    model.config.data.source = str(tmp_path / "moved" / "reviews.jsonl")
    assert len(own_corpus(run, model).test) == 10
    write_reviews(run / "reviews.jsonl", 100, seed=1)
    with pytest.raises(hintjax.InputError, match="has changed since training"):
        own_corpus(run, model)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_an_estimator_that_the_first_release_pickled_explains_and_saves(tmp_path):
    model = joblib.load(HERE / "pickles" / "0.1.0.joblib")
    expected = json.loads((HERE / "format-1" / "hint-transformer" / "expected.json").read_text())
    texts = [record["text"] for record in expected]
    assert_holds(pickle.loads(pickle.dumps(model)).explain(texts), expected)
    assert model.predict(texts).tolist() == [record["label"] for record in expected]
    assert model.get_params()["config"]["model.encoder"] == "transformer"
    model.save(tmp_path)
    assert hintjax.load(tmp_path).metrics_ == model.metrics_


def test_the_estimators_that_the_second_release_pickled_open_whole(tmp_path):
    models = joblib.load(HERE / "pickles" / "0.2.0.joblib")
    for model, expected in zip(models, json.loads((HERE / "pickles" / "0.2.0.json").read_text()), strict=True):
        if model.get_params()["config"].get("recipe") == "pretrained":
            drop_label_attention(expected["explain"])
            drop_paper_words(expected["topics"])
        texts = [record["text"] for record in expected["explain"]]
        for copy in (model, pickle.loads(pickle.dumps(model))):
            assert_holds(copy.explain(texts), expected["explain"])
            assert_holds(copy.describe_topics(), expected["topics"])
            assert copy.metrics_ == expected["metrics"]
    assert models[1].predict(["The soup was lovely."]).dtype.kind == "i"
    assert [group["value"] for group in models[0].describe_topics(by="branch")[0]["by"]["branch"]] == ["north", "south"]
    models[0].edit_topics(undo=True).save(tmp_path)
    assert "Transport" not in [topic["name"] for topic in hintjax.load(tmp_path).describe_topics()]


def test_the_edits_of_a_stored_workdir_are_there_and_are_undone_one_by_one(tmp_path):
    run = shutil.copytree(HERE / "format-2" / "pretrained-edited", tmp_path / "run")
    steps = json.loads((run / "expected_topics.json").read_text())
    for topics in steps:
        for topic in topics:
            topic.pop("paper_words", None)  # an edited topic had none
    assert_holds(hintjax.load(run).describe_topics(), steps.pop())
    while steps:
        assert main(["edit", f"--workdir={run}", "--undo"]) == 0
        assert_holds(hintjax.load(run).describe_topics(), steps.pop())
    assert main(["edit", f"--workdir={run}", "--undo"]) == 2


def test_the_public_names_flags_keys_and_fields_are_those_pinned(tmp_path):
    """Add a line to surface.txt for each new name. Never remove one."""
    pytest.importorskip("gensim", reason="needs the research extra")
    assert surface(tmp_path) == set((HERE / "surface.txt").read_text().splitlines())
