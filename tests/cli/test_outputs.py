"""`--out` replaces hintjax's own unchanged output, and any other file only with `--overwrite`."""

import shutil

import pytest

from hintjax.cli import main
from tests.reviews import read_lines, write_reviews

LINEAR = "--config.model.name=linear"


@pytest.fixture(autouse=True)
def ledger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HINTJAX_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("predict --text=Soup.", "a.xlsx"),
        ("explain --text=Soup.", "a.html"),
        ("topics", "a.csv"),
        ("audit", "a.csv"),
        ("eval", "a.html"),
        ("inspect", "a.jsonl"),
    ],
)
def test_only_an_unchanged_output_is_replaced_unasked(command, name, workdir, reviews, tmp_path, capsys):
    out, source = tmp_path / name, f"--data={reviews}" if command == "inspect" else f"--workdir={workdir}"
    command = [*command.split(), source, f"--out={name}"]
    out.write_bytes(b"mine")
    assert main(command) == 2
    assert "add --overwrite" in capsys.readouterr().err
    assert out.read_bytes() == b"mine"
    assert main([*command, "--overwrite"]) == main(command) == 0
    out.write_bytes(corrected := out.read_bytes() + b"\n")
    assert main(command) == 2
    assert out.read_bytes() == corrected


def test_an_output_is_known_after_it_has_moved(reviews, tmp_path):
    assert main(["inspect", f"--data={reviews}", "--out=a.jsonl"]) == 0
    (tmp_path / "a.jsonl").rename("b.jsonl")
    assert main(["inspect", f"--data={write_reviews(tmp_path / 'few.jsonl', 3)}", "--out=b.jsonl"]) == 0
    assert len(read_lines(tmp_path / "b.jsonl")) == 3


@pytest.mark.parametrize("source", ["data/train.jsonl", "data"])
def test_a_table_that_hintjax_wrote_and_then_trained_on_outlives_a_move_of_the_workdir(source, reviews, tmp_path):
    table = tmp_path / "data" / "train.jsonl"
    assert main(["inspect", f"--data={reviews}", f"--out={table}"]) == 0
    before = table.read_bytes()
    assert main(["train", f"--data={source}", "--workdir=run", LINEAR, "--config.report.examples=0"]) == 0
    shutil.move("run", tmp_path / "elsewhere" / "run")
    assert main(["inspect", f"--data={reviews}", "--out=same-bytes.jsonl"]) == 0
    predict = ["predict", "--workdir=elsewhere/run", "--text=Soup.", f"--out={table}"]
    assert main(predict) == 2
    assert main(["audit", "--workdir=elsewhere/run", f"--out={table}", "--overwrite"]) == 2  # which reads it
    assert table.read_bytes() == before
    assert main([*predict, "--overwrite"]) == 0
    assert len(read_lines(table)) == 1


def test_without_a_ledger_an_output_is_written_and_not_replaced(ledger, reviews):
    ledger.write_text("not a folder")
    assert [main(["inspect", f"--data={reviews}", "--out=a.jsonl"]) for _ in range(2)] == [0, 2]


def test_compare_keeps_the_notes_that_have_its_tables_name(reviews, tmp_path):
    grid = {"data": {"set": {"source": str(reviews)}}, "variants": {"Linear": {"model.name": "linear"}}, "seeds": [0]}
    (tmp_path / "mine.py").write_text(f"def get_config():\n    return {grid}\n")
    (tmp_path / "mine.md").write_text("notes")
    command = ["compare", "--config=mine.py", "--out=."]
    assert main(command) == 2
    assert (tmp_path / "mine.md").read_text() == "notes"
    assert main([*command, "--overwrite"]) == main(command) == 0
    assert "| Linear | 100.00" in (tmp_path / "mine.md").read_text(encoding="utf-8")
