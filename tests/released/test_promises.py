"""What a release promises. The saved models were trained on model-written, model-labelled reviews."""

import dataclasses
import json
import pickle
import re
import shutil
from pathlib import Path

import chex
import joblib
import pytest
from safetensors.numpy import load_file

import hintjax
from hintjax.analysis.costs import costs_of
from hintjax.analysis.mentions import TONES
from hintjax.analysis.topics.steps import standing_checks
from hintjax.api.read import open_model
from hintjax.api.save import OUTPUTS
from hintjax.cli import main
from hintjax.config.keys import flatten
from hintjax.encoders.frozen.choice import MANIFEST as ENCODERS
from hintjax.encoders.frozen.group import Encoders
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.workdir.split import own_corpus
from hintjax.workdir.storage import save
from tests.reviews import assert_adds_up, write_reviews

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format-*/*"))


def named(folder):
    return f"{folder.parent.name}/{folder.name}"


def has_clauses(folder):
    return folder.match("format-3/pretrained-*")


def read(file):
    return json.loads(file.read_text(encoding="utf-8"))


def times(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def assert_holds(found, expected):
    """`found` may have more fields."""
    if isinstance(expected, dict):
        for key in expected:
            if key in ("topic_probability", "tone_probability"):  # they have 16 bits, and may round either way
                assert found[key] == pytest.approx(expected[key], abs=2e-3)
            else:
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


def lasting(topics, pretrained):
    """Stored topics, or their groups, without what the upgrade notes say is measured in another way."""
    changed = ("cost", "gain", "criticised", "praised", *["paper_words"] * pretrained)
    kept = [{key: value for key, value in topic.items() if key not in changed} for topic in topics]
    for topic in kept:
        if "impact" in topic:
            topic["impact"] = {name: {"value": one["value"]} for name, one in topic["impact"].items()}
        if "by" in topic:
            topic["by"] = {name: lasting(groups, False) for name, groups in topic["by"].items()}
    return kept


def assert_one_mention_a_sentence(records):
    for sentence in (sentence for record in records for sentence in record["sentences"] if "topic" in sentence):
        assert_holds(sentence["mentions"], [{key: sentence[key] for key in ("start", "end", "topic", "contribution")}])


@pytest.mark.parametrize("folder", FOLDERS, ids=named)
def test_a_saved_model_of_each_format_gives_the_outputs_that_it_gave(folder):
    expected = read(folder / "expected.json")
    if folder.match("format-2/pretrained-*"):
        drop_label_attention(expected)
    before = times(folder)
    found = hintjax.load(folder).explain([record["text"] for record in expected])
    assert_holds(found, expected)
    if not has_clauses(folder):
        assert_one_mention_a_sentence(found)
    for record in found:
        if "topics" in record:
            assert_adds_up(record)
    assert times(folder) == before


def test_a_model_that_was_stored_in_int8_runs_in_float32(tmp_path):
    old = open_model(HERE / "format-2" / "pretrained-rating")
    config, manifest = old.model.config, old.model.files[ENCODERS].json() | {"precision": "int8"}
    config.model.precision = "int8"
    model = dataclasses.replace(old.model, config=config, files=old.model.files | {ENCODERS: Blob.of_json(manifest)})
    save(tmp_path / "int8", dataclasses.replace(old, model=model))
    assert read(tmp_path / "int8" / "config.json")["model"]["precision"] == "int8"
    assert open_model(tmp_path / "int8").model.config.model.precision == "float32"
    expected = read(HERE / "format-2" / "pretrained-rating" / "expected.json")
    drop_label_attention(expected)
    assert_holds(hintjax.load(tmp_path / "int8").explain([record["text"] for record in expected]), expected)


@pytest.mark.parametrize("folder", FOLDERS, ids=named)
def test_opening_a_saved_model_encodes_nothing_writes_nothing_and_keeps_its_results(folder, monkeypatch):
    def encoded(*arguments):
        pytest.fail("A text was encoded.")

    monkeypatch.setattr(Encoders, "_encode", encoded)
    monkeypatch.setattr(TrainedModel, "chunks", encoded)
    before = times(folder)
    fitted = open_model(folder)
    topics, analysis = fitted.topics, fitted.analysis
    assert times(folder) == before
    stored, pretrained = {file.stem: read(file) for file in folder.glob("*.json")}, folder.match("*/pretrained-*")
    assert topics == analysis.topics
    assert_holds(topics or [], lasting(stored.get("topics", []), pretrained))
    assert (analysis.words, analysis.metrics) == (stored.get("words"), stored.get("metrics", {}))
    if not has_clauses(folder):
        assert_one_mention_a_sentence(analysis.examples.values())
    if pretrained and topics:
        assert analysis.examples and "label_attention" not in json.dumps(analysis.examples)
        assert "paper_words" not in json.dumps([topics, analysis.edits])


@pytest.mark.parametrize("file", sorted(HERE.glob("*/*/expected_mentions.json")), ids=lambda file: named(file.parent))
def test_each_stored_sentence_is_a_mention_with_the_topic_and_tone_that_its_release_gave(file):
    records = hintjax.load(file.parent).records("mentions")
    assert [[record["id"], record["topic"], record.get("tone")] for record in records] == read(file)
    assert all(record["clause"] == record["sentence"] for record in records)
    analysis = open_model(file.parent).analysis
    for place, record in analysis.examples.items():
        tones = analysis.mentions.tone[analysis.mentions.document == place]
        assert [sentence["mentions"][0]["tone"] for sentence in record["sentences"]] == [TONES[one] for one in tones]


def test_a_stored_survey_keeps_its_questions_checks_edits_and_added_rows():
    folder = HERE / "format-3" / "pretrained-survey"
    model = hintjax.load(folder)
    for kind, expected in read(folder / "expected_records.json").items():
        assert_holds(json.loads(json.dumps(model.records(kind), default=str)), expected)
    mentions, edits = open_model(folder).analysis.mentions, open_model(folder).analysis.edits
    assert (len(mentions), mentions.questions) == (120, ["liked", "disliked"])
    assert standing_checks(edits["steps"]) and "Mine" in [topic["name"] for topic in model.describe_topics()]


def test_stored_costs_are_measured_again_and_the_old_ones_are_kept_nowhere(tmp_path):
    folder = HERE / "format-2" / "pretrained-edited"
    assert min(topic["cost"]["value"] for topic in read(folder / "topics.json")) < -0.3
    fitted = open_model(folder)
    causes = {topic["topic"]: topic["cost"] for topic in fitted.topics if not topic["general"]}
    assert list(causes.values()) == costs_of(fitted.analysis.mentions, list(causes)).cost
    assert max(cost["value"] for cost in causes.values()) > 0.1
    save(tmp_path, fitted)
    assert read(tmp_path / "topics.json") == fitted.topics
    assert '"cost"' not in (tmp_path / "edits.json").read_text()


@pytest.mark.parametrize(
    "folder", ["format-1/hint", "format-2/hint", "format-2/pretrained-edited", "format-3/pretrained-survey"]
)
def test_a_stored_models_topics_are_drawn_in_every_output(folder, tmp_path):
    for suffix in OUTPUTS:
        has_no_table = suffix == ".pptx" and folder.startswith("format-1")  # a deck then asks for --data
        status = main(["topics", f"--workdir={HERE / folder}", f"--out={tmp_path / f'topics{suffix}'}"])
        assert status == (2 if has_no_table else 0)
    for topic in read(HERE / folder / "topics.json"):
        assert topic["name"] in (tmp_path / "topics.html").read_text(encoding="utf-8")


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
    assert re.search("Resuming from step 7|stopped at step 7", capsys.readouterr().err)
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


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_the_estimators_that_a_later_release_pickled_open_whole(release, tmp_path):
    models = joblib.load(HERE / "pickles" / f"{release}.joblib")
    for model, expected in zip(models, read(HERE / "pickles" / f"{release}.json"), strict=True):
        if release == "0.2.0":
            if pretrained := model.get_params()["config"].get("recipe") == "pretrained":
                drop_label_attention(expected["explain"])
            expected["topics"] = lasting(expected["topics"], pretrained)
        texts = [record["text"] for record in expected["explain"]]
        for copy in (model, pickle.loads(pickle.dumps(model))):
            assert_holds(copy.explain(texts), expected["explain"])
            assert_holds(copy.describe_topics(), expected["topics"])
            assert copy.metrics_ == expected["metrics"]
    assert models[1].predict(["The soup was lovely."]).dtype.kind == {"0.2.0": "i", "0.3.0": "O"}[release]
    assert [group["value"] for group in models[0].describe_topics(by="branch")[0]["by"]["branch"]] == ["north", "south"]
    models[0].edit_topics(undo=True).save(tmp_path)
    assert "Transport" not in [topic["name"] for topic in hintjax.load(tmp_path).describe_topics()]


@pytest.mark.parametrize("folder", sorted(HERE.glob("format-*/pretrained-edited")), ids=named)
def test_the_edits_of_a_stored_workdir_are_there_and_are_undone_one_by_one(folder, tmp_path):
    run = shutil.copytree(folder, tmp_path / "run")
    steps = [lasting(topics, True) for topics in read(run / "expected_topics.json")]
    assert_holds(hintjax.load(run).describe_topics(), steps.pop())
    while steps:
        assert main(["edit", f"--workdir={run}", "--undo"]) == 0
        assert_holds(hintjax.load(run).describe_topics(), steps.pop())
    assert main(["edit", f"--workdir={run}", "--undo"]) == 2
