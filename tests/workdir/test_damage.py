"""A damaged file gives a short error or is made again. It never changes an answer."""

import json
import shutil
from pathlib import Path

import chex
import pytest

import hintjax
from hintjax.api.edit.changes import Changes, edit
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.errors import InputError
from hintjax.workdir import results, storage
from tests.workdir.folders import change_json, contents, zero_half

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
DAMAGE = {
    "zeroed weights": lambda run: zero_half(run / "weights.safetensors"),
    "no weights": lambda run: (run / "weights.safetensors").unlink(),
    "shorter vocabulary": lambda run: change_json(run / "vocabulary.json", lambda words: words[1:]),
    "longer vocabulary": lambda run: change_json(run / "vocabulary.json", lambda words: ["a new word", *words]),
    "another config": lambda run: shutil.copy(RELEASED / "bert-vmask" / "config.json", run),
    "empty config": lambda run: (run / "config.json").write_text(""),
    "empty hashes": lambda run: (run / "trained_on.npy").write_text(""),
}


def original(name, workdir):
    return workdir if name == "today's" else RELEASED / name


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["today's", "hint", "linear"])
def test_a_damaged_model_does_not_open(workdir, tmp_path, name, damage):
    run = shutil.copytree(original(name, workdir), tmp_path / "run", ignore=shutil.ignore_patterns("checkpoints"))
    DAMAGE[damage](run)
    with pytest.raises(InputError, match="missing or damaged"):
        open_model(run)


def test_format_1_is_checked_against_the_sizes_in_its_config(tmp_path):
    run = shutil.copytree(RELEASED / "hint", tmp_path / "run")
    change_json(run / "config.json", lambda config: config | {"model": config["model"] | {"topics": 5}})
    with pytest.raises(InputError, match=r"do not fit config\.json"):
        open_model(run)


@pytest.mark.parametrize("name", ["today's", "linear"])
def test_a_manifest_with_a_key_missing_or_of_the_wrong_type_gives_an_error_or_the_model(workdir, tmp_path, name):
    run = shutil.copytree(original(name, workdir), tmp_path / "run")
    manifest, refused = json.loads((run / "hintjax.json").read_text()), set()
    needed = manifest.keys() - ({"classes", "prior", "temperature"} if name == "today's" else set())  # only for readers
    for key in needed:
        (run / "hintjax.json").write_text(json.dumps({other: manifest[other] for other in manifest.keys() - {key}}))
        with pytest.raises(InputError, match=f"it has no '{key}'"):
            open_model(run)
        (run / "hintjax.json").write_text(json.dumps(manifest | {key: [7]}))
        try:
            open_model(run)
        except InputError:
            refused.add(key)
    assert needed - refused == {"hintjax", "finished"}


def test_a_manifest_cannot_claim_a_file_outside_its_workdir(workdir, copy):
    (copy.parent / "mine").write_text("mine")
    change_json(copy / "hintjax.json", lambda manifest: manifest | {"results": {"../mine": None}})
    with pytest.raises(InputError, match="outside the workdir"):
        storage.save(copy, open_model(workdir), overwrite=True)
    assert (copy.parent / "mine").read_text() == "mine"


@pytest.mark.parametrize("name", ["today's", "run"])
def test_weights_with_one_wrong_bit_are_taken_from_the_checkpoint(lstm_workdir, tmp_path, name):
    run = shutil.copytree(original(name, lstm_workdir), tmp_path / "run")
    expected, data = open_model(run).model.variables, bytearray((run / "weights.safetensors").read_bytes())
    data[-4] ^= 1
    (run / "weights.safetensors").write_bytes(data)
    before = contents(run)
    chex.assert_trees_all_equal(open_model(run).model.variables, expected)
    assert contents(run) == before


def test_a_damaged_checkpoint_of_format_1_does_not_replace_whole_weights(tmp_path, caplog):
    run = shutil.copytree(RELEASED / "run", tmp_path / "run")
    expected = open_model(run).model.variables
    assert not caplog.text
    for file in (run / "checkpoints").rglob("d/*"):
        zero_half(file)
    chex.assert_trees_all_equal(open_model(run).model.variables, expected)
    assert "10 is damaged" in caplog.text


def test_the_checkpoint_of_other_weights_is_not_taken_for_the_model(lstm_copy):
    shutil.rmtree(lstm_copy / "checkpoints")
    shutil.copytree(RELEASED / "run" / "checkpoints", lstm_copy / "checkpoints")
    zero_half(lstm_copy / "weights.safetensors")
    with pytest.raises(InputError, match=r"weights\.safetensors is missing or damaged"):
        open_model(lstm_copy)


def test_opening_reads_no_result_and_using_one_checks_it(copy, monkeypatch):
    zero_half(copy / "mentions.npz")
    with monkeypatch.context() as patch:
        patch.setattr(results, "digest", None)
        open_model(copy)
    model = hintjax.load(copy)
    assert model.metrics_["train"]["documents"] == 300
    assert model.explain(["The waiter was awful."])[0]["label"] == "neg"
    with pytest.raises(InputError, match=r"mentions\.npz is missing or damaged"):
        model.records("mentions")


@pytest.mark.parametrize("name", ["mentions.npz", "metrics.json"])
def test_a_model_that_has_lost_a_result_is_neither_saved_nor_edited(copy, tmp_path, name, capsys):
    zero_half(copy / name)
    before = contents(copy)
    with pytest.raises(InputError, match=f"{name} is missing or damaged"):
        hintjax.load(copy).save(tmp_path / "saved")
    assert main(["edit", f"--workdir={copy}", "--rename=0=Mine"]) == 2
    assert f"{name} is missing or damaged" in capsys.readouterr().err
    assert (contents(copy), contents(tmp_path / "saved")) == (before, {})


def test_the_topics_and_the_report_are_made_again_in_memory(workdir, copy, tmp_path):
    (copy / "report.html").write_text((copy / "report.html").read_text(), encoding="utf-16")
    (copy / "topics.json").unlink()
    before = contents(copy)
    hintjax.load(copy).save(tmp_path / "saved")
    for name in ("topics.json", "report.html"):
        assert (tmp_path / "saved" / name).read_bytes() == (workdir / name).read_bytes()
    assert contents(copy) == before


def test_a_report_of_format_1_in_another_encoding_is_made_again(tmp_path):
    run = shutil.copytree(RELEASED / "hint", tmp_path / "run")
    (run / "report.html").write_text("<p>Zoë</p>", encoding="cp1252")
    hintjax.load(run).save(tmp_path / "saved")
    assert "</html>" in (tmp_path / "saved" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("names", [("weights.safetensors",), ("report.html", "topics.json"), ("metrics.json",)])
def test_the_same_train_mends_the_files(train, lstm_workdir, lstm_copy, names):
    for name in names:
        zero_half(lstm_copy / name)
    assert train() == 0
    for name in names:
        assert (lstm_copy / name).read_bytes() == (lstm_workdir / name).read_bytes()


@pytest.mark.parametrize("name", ["today's", "run"])
def test_editing_saves_all_results_or_none_and_leaves_the_weights(workdir, tmp_path, name, monkeypatch):
    run = shutil.copytree(original(name, workdir), tmp_path / "run")
    before, weights = contents(run), (run / "weights.safetensors").stat()
    command = ["edit", f"--workdir={run}", "--rename=0=Mine"]
    assert main([*command, "--hide=9"]) == 2
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("hintjax.report.page.report.report_page", lambda analysis: 1 / 0)  # the last result to be made
        storage.revise(run, lambda fitted: edit(fitted, Changes(rename={0: "Mine"}))[0].analysis)
    assert contents(run) == before
    assert main(command) == 0
    assert all("Mine" in (run / file).read_text("utf-8") for file in ("edits.json", "topics.json", "report.html"))
    assert (run / "weights.safetensors").stat().st_ino == weights.st_ino
    assert json.loads((run / "hintjax.json").read_text())["format"] == storage.FORMAT
