import json
import subprocess
import sys
from pathlib import Path

import pytest

from hintjax.cli import main

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
SPECIAL = {"README.md", ".gitattributes", "ambiguous-two-label-columns.csv", "awkward-texts.jsonl"}


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("name", sorted({path.name for path in INPUTS.iterdir()} - SPECIAL))
def test_every_kind_of_table_gives_the_same_six_rows(name, tmp_path):
    assert main(["inspect", f"--data={INPUTS / name}", f"--out={tmp_path / 'rows.jsonl'}"]) == 0
    expected = [{"id": position, **row} for position, row in enumerate(records(INPUTS / "expected.jsonl"), 1)]
    assert records(tmp_path / "rows.jsonl") == expected


def test_two_possible_label_columns_need_the_flag(capsys):
    data = f"--data={INPUTS / 'ambiguous-two-label-columns.csv'}"
    assert main(["inspect", data]) == 2
    assert "'mood', 'branch'. Choose with --label_column" in capsys.readouterr().err
    assert main(["inspect", data, "--label_column=branch", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["classes"] == {"north": 3, "south": 3}


def test_unlabelled_rows_are_all_kept_as_written(tmp_path, capsys):
    assert main(["inspect", f"--data={INPUTS / 'awkward-texts.jsonl'}", f"--out={tmp_path / 'rows.jsonl'}"]) == 0
    assert records(tmp_path / "rows.jsonl") == [
        row | {"label": None} for row in records(INPUTS / "awkward-texts.jsonl")
    ]
    assert "Found no labels" in capsys.readouterr().err


def test_merged_spellings_are_announced(capsys):
    main(["inspect", f"--data={INPUTS / 'label-case-and-spaces.csv'}"])
    out, err = capsys.readouterr()
    assert "'neg' 3, 'pos' 3" in out
    assert "'Pos' as 'pos'; 'NEG' as 'neg'" in err


def test_the_summary_has_splits_rows_set_aside_and_overlap(tmp_path, capsys):
    (tmp_path / "train.csv").write_text("text,label,note\nfine,a\n,a\nawful,b\nso so,\n ,,x\n")
    (tmp_path / "test.csv").write_text("text,label\nFINE,a\ndull,b\n")
    assert main(["inspect", f"--data={tmp_path}", "--json"]) == 0
    splits = json.loads(capsys.readouterr().out)["splits"]
    assert splits["train"]["set_aside"] == {
        "no text": {"rows": 1, "first": ["train.csv, row 6"]},
        "no label": {"rows": 1, "first": ["train.csv, row 5"]},
    }
    assert splits["train"]["silent"] == 1
    assert (splits["test"]["rows"], splits["test"]["also_in_train"]) == (2, 1)


def test_each_decision_is_a_sentence_in_the_summary_and_in_its_json(capsys):
    flags = [f"--data={INPUTS.parent / 'surveys' / 'filtered-rows.xlsx'}", "--target=rating"]
    assert main(["inspect", *flags, "--json"]) == 0
    [decision] = json.loads(capsys.readouterr().out)["decisions"]
    assert "20 hidden rows" in decision
    assert main(["inspect", *flags]) == 0
    assert f"  decided    {decision}" in capsys.readouterr().out


@pytest.mark.parametrize("setting", ["max_classes=1", "max_cell_characters=20"])
def test_limits_are_settings(setting, capsys):
    assert main(["inspect", f"--data={INPUTS / 'clean.csv'}", f"--config.data.{setting}"]) == 2
    err = capsys.readouterr().err
    assert "clean.csv, row" in err
    assert f"--config.data.{setting.partition('=')[0]}" in err


def test_odd_characters_survive_the_output_file(tmp_path):
    text = "half \ud83d of a pair, a NUL \0 and a \u2028 separator"
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": text}))
    assert main(["inspect", f"--data={tmp_path / 'in.jsonl'}", f"--out={tmp_path / 'out.jsonl'}"]) == 0
    assert records(tmp_path / "out.jsonl")[0]["text"] == text


def test_the_input_is_never_replaced(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "fine"}')
    assert main(["inspect", f"--data={tmp_path / 'in.jsonl'}", f"--out={tmp_path / 'in.jsonl'}"]) == 2
    assert (tmp_path / "in.jsonl").read_text() == '{"text": "fine"}'


def test_no_heavy_library_is_loaded():
    heavy = {"jax", "sklearn", "tensorflow_datasets", "pyarrow", "openpyxl"}
    program = f"import sys, hintjax.cli; sys.exit(hintjax.cli.main(sys.argv[1:]) or len({heavy} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", program, "inspect", f"--data={INPUTS / 'clean.csv'}"], check=True)


def test_nps_is_suggested_until_it_is_given_and_another_scale_is_no_nps(capsys):
    surveys = INPUTS.parent / "surveys"
    for target in ("rating", "nps"):
        assert main(["inspect", f"--data={surveys / 'nps-ends-worded.csv'}", f"--target={target}"]) == 0
        assert ("give --target=nps" in capsys.readouterr().out) == (target == "rating")
    assert main(["inspect", f"--data={surveys / 'non-answers.csv'}", "--target=nps"]) == 0
    assert "NPS needs whole numbers from 0 to 10" in capsys.readouterr().err
