import csv
import json
import math
import shutil
from pathlib import Path

import pytest

from hintjax.cli import main
from hintjax.report.tables import inert
from tests.reviews import read_lines, write_reviews

AWKWARD = Path(__file__).parents[1] / "data" / "inputs" / "awkward-texts.jsonl"


def read_csv(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("run", ["workdir", "lstm_workdir"])
def test_eval_without_data_repeats_the_runs_own_test_figures(run, request, capsys):
    workdir = request.getfixturevalue(run)
    capsys.readouterr()
    assert main(["eval", f"--workdir={workdir}", "--json"]) == 0
    printed, saved = json.loads(capsys.readouterr().out), json.loads((workdir / "metrics.json").read_text())["test"]
    assert printed["confusion_matrix"] == saved["confusion_matrix"]
    assert printed["accuracy"] == saved["accuracy"] == 1


@pytest.mark.parametrize("count", [1, 2, 3, 700])
def test_every_evaluated_document_counts_exactly_once(workdir, tmp_path, capsys, count):
    data = write_reviews(tmp_path / "new.jsonl", count, seed=9)
    assert main(["eval", f"--workdir={workdir}", f"--data={data}", "--json"]) == 0
    matrix = json.loads(capsys.readouterr().out)["confusion_matrix"]
    assert [sum(line) for line in matrix] == [math.ceil(count / 3), count - math.ceil(count / 3)]


def test_eval_warns_about_training_rows_and_refuses_a_new_label(workdir, reviews, tmp_path, capsys):
    assert main(["eval", f"--workdir={workdir}", f"--data={reviews}"]) == 0
    printed = capsys.readouterr()
    assert "trained on 300 of these 300 rows" in printed.err
    assert "precision" in printed.out
    (tmp_path / "new.csv").write_text("text,label\nThe soup was good,POS\nThe soup was warm,mixed\n")
    assert main(["eval", f"--workdir={workdir}", f"--data={tmp_path / 'new.csv'}"]) == 2
    assert "row 3 has the label 'mixed'" in capsys.readouterr().err


def test_awkward_texts_each_get_a_finite_row_in_order(workdir, tmp_path):
    for command in ("predict", "explain"):
        assert main([command, f"--workdir={workdir}", f"--data={AWKWARD}", f"--out={tmp_path / command}.jsonl"]) == 0
    given, predicted, explained = map(read_lines, (AWKWARD, tmp_path / "predict.jsonl", tmp_path / "explain.jsonl"))
    assert [row["id"] for row in given] == [row["id"] for row in predicted] == [row["id"] for row in explained]
    for row, prediction, explanation in zip(given, predicted, explained, strict=True):
        assert list(prediction) == ["id", "label", "probabilities", "warnings"]
        assert sum(prediction["probabilities"].values()) == pytest.approx(1)
        assert explanation["probabilities"] == pytest.approx(prediction["probabilities"], abs=1e-5)
        assert explanation["text"] == row["text"]
    assert {"007", "blank", "unknown", "marks", "japanese"} <= {row["id"] for row in predicted if row["warnings"]}
    emoji = explained[5]
    words = [emoji["text"][word["start"] : word["end"]] for s in emoji["sentences"] for word in s["words"]]
    assert words == ["😀", "😀", "A", "wonderful", "👩‍⚕️", "doctor"]


def test_csv_keeps_the_inputs_columns_and_runs_no_formula(workdir, tmp_path):
    (tmp_path / "in.csv").write_text(
        "id,=note,text,warnings\n007,-3.5,=1+1. The waiter and the porter were awful. There was a sofa.,x\n8,@x,,\n"
    )
    assert (
        main(["predict", f"--workdir={workdir}", f"--data={tmp_path / 'in.csv'}", f"--out={tmp_path / 'out.csv'}"]) == 0
    )
    first, empty = read_csv(tmp_path / "out.csv")
    assert list(first) == [
        *("id", "'=note", "text", "input_warnings"),
        *("predicted_label", "p_neg", "p_pos", "main_topic", "key_sentence", "warnings"),
    ]
    assert (first["id"], first["'=note"], first["text"][:5], empty["'=note"]) == ("007", "-3.5", "'=1+1", "'@x")
    assert (first["predicted_label"], first["key_sentence"]) == ("neg", "The waiter and the porter were awful.")
    assert first["main_topic"] in {topic["name"] for topic in json.loads((workdir / "topics.json").read_text())}
    assert "no words" in empty["warnings"]


@pytest.mark.parametrize("cell", ["=A1", "+1+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "-"])
def test_a_formula_is_made_inert(cell):
    assert inert(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-3", "+4.5", "-1e-5", "-1,5", "-5%", -2.0, "a=b", "", None])
def test_numbers_and_plain_text_stay(cell):
    assert inert(cell) == cell


def test_topics_are_written_in_each_format(workdir, tmp_path, capsys):
    for name in ("t.json", "t.csv", "t.html"):
        assert main(["topics", f"--workdir={workdir}", f"--out={tmp_path / name}"]) == 0
        assert f"Wrote {tmp_path / name}." in capsys.readouterr().err
    assert main(["topics", f"--workdir={workdir}"]) == 0
    topics, printed = json.loads((tmp_path / "t.json").read_text()), capsys.readouterr().out
    assert sum(topic["share"] for topic in topics) == pytest.approx(1)
    for topic, row in zip(topics, read_csv(tmp_path / "t.csv"), strict=True):
        assert float(row["share_neg"]) == pytest.approx(topic["share_by_class"]["neg"], abs=1e-6)
        assert topic["name"] in (tmp_path / "t.html").read_text()
        assert " ".join(topic["words"]) in printed


def test_a_terminal_gets_colour_but_none_of_the_users_escape_codes(workdir, monkeypatch, capsys):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert main(["explain", f"--workdir={workdir}", "--text=The waiter \x1b]0;title\x07 was \x9b2J awful."]) == 0
    printed = capsys.readouterr().out
    assert "\x1b[38;5;16" in printed
    assert not any(code in printed for code in ("\x1b]", "\x07", "\x9b"))


def test_the_lstm_warns_of_unknown_words_and_not_of_short_texts(lstm_workdir, tmp_path, capsys):
    assert main(["predict", f"--workdir={lstm_workdir}", "--text=Der Kellner war furchtbar"]) == 0
    assert "100% of these words are unknown" in capsys.readouterr().err
    assert main(["predict", f"--workdir={lstm_workdir}", f"--data={AWKWARD}", f"--out={tmp_path / 'p.jsonl'}"]) == 0
    warned = {row["id"] for row in read_lines(tmp_path / "p.jsonl") if row["warnings"]}
    assert {"007", "blank", "unknown", "marks", "japanese"} <= warned
    assert not {"one-word", "no-stops"} & warned


def test_a_failure_leaves_the_old_output_and_the_input_is_never_replaced(workdir, tmp_path, capsys):
    data, out = write_reviews(tmp_path / "in.jsonl", 5), tmp_path / "out.jsonl"
    before = data.read_text()
    out.write_text("old")
    command = ["predict", f"--workdir={workdir}", f"--data={data}", "--overwrite"]
    assert main([*command, f"--out={data}"]) == 2
    assert main([*command, f"--out={out}", "--config.data.max_words=3"]) == 2
    assert "line 1 has" in capsys.readouterr().err
    assert (data.read_text(), out.read_text(), len(list(tmp_path.iterdir()))) == (before, "old", 2)
    assert main([*command[:-1], f"--out={out}"]) == 2  # the failure has not made the file hintjax's own


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hintjax.json", '{"format": 99}', "has format 99"),
        ("vocabulary.json", "[", "missing or damaged"),
    ],
)
def test_a_newer_or_damaged_workdir_is_refused(workdir, tmp_path, capsys, name, content, message):
    (shutil.copytree(workdir, tmp_path / "copy") / name).write_text(content)
    assert main(["predict", f"--workdir={tmp_path / 'copy'}", "--text=soup"]) == 2
    assert message in capsys.readouterr().err


def test_help_imports_no_jax(spawn):
    script = """
import contextlib, sys
from hintjax.cli import _COMMANDS, main
for command in [[], *([name] for name in _COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
sys.exit(sorted({"jax", "flax", "orbax"} & set(sys.modules)) or 0)
"""
    process = spawn("-c", script)
    printed, errors = process.communicate()
    assert process.returncode == 0, errors
    assert "--workdir" in printed


def test_a_wrong_workdir_is_answered_with_the_ones_near_it(workdir, capsys):
    for wrong in (workdir.with_name("typo"), workdir.parent):
        assert main(["topics", f"--workdir={wrong}"]) == 2
        assert str(workdir) in capsys.readouterr().err.partition("such as")[2]
