import json
from pathlib import Path

import openpyxl
import pytest

from hintjax.cli import main
from tests.reviews import read_lines, write_reviews


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """80 rows, of which every other one has no label."""
    path = write_reviews(tmp_path_factory.mktemp("later") / "later.jsonl", 80, seed=9)
    rows = read_lines(path)
    for number, row in enumerate(rows):
        row |= {"shop": "ab"[number < 10], "date": f"0{number % 2 + 1}/03/2024", "email": f"{number % 3}@example.com"}
        row |= {"visits": str(number % 3), "label": row["label"] if number % 2 else ""}
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_topics_of_new_rows_are_counted_by_group_and_date(workdir, later, tmp_path, capsys):
    command = ["topics", f"--workdir={workdir}", f"--data={later}", "--by=shop", "--by=date:month"]
    assert main(command) == 2
    assert "--dates=dmy or --dates=mdy" in capsys.readouterr().err
    assert main([*command, "--dates=mdy", f"--out={tmp_path / 't.json'}"]) == 0
    assert capsys.readouterr().out.startswith("Since training:")
    for topic in json.loads((tmp_path / "t.json").read_text()):
        assert topic["reach"]["value"] == topic["documents"] / 80
        sizes = {by: {one["value"]: one["documents"] for one in groups} for by, groups in topic["by"].items()}
        assert sizes == {"shop": {"a": 70, "b": 10}, "date:month": {"2024-01": 40, "2024-02": 40}}


def test_the_workbook_of_new_rows_has_their_groups_and_no_address(workdir, later, tmp_path):
    assert main(["topics", f"--workdir={workdir}", f"--data={later}", f"--out={tmp_path / 't.xlsx'}"]) == 0
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert {row[0] for row in book["New"].values} >= {row[0] for row in book["Topics"].values}
    header = next(book["Mentions"].values)
    assert header[-4:] == ("Predicted", "shop", "date", "visits")


def test_the_training_table_is_grouped_without_its_file(workdir, tmp_path, capsys):
    assert main(["topics", f"--workdir={workdir}", "--by=label", f"--out={tmp_path / 't.json'}"]) == 0
    for topic in json.loads((tmp_path / "t.json").read_text()):
        reach = {group["value"]: group["reach"]["value"] for group in topic["by"]["label"]}
        assert reach == pytest.approx(topic["reach_by_class"])
    assert main(["topics", f"--workdir={workdir}", "--by=cabin"]) == 2
    assert "--by=cabin: there is no such column" in capsys.readouterr().err


def test_a_workdir_of_0_1_0_lists_its_topics_and_says_how_to_get_the_rest(tmp_path, capsys):
    old = Path(__file__).parents[1] / "released" / "format-1" / "hint"
    names = [topic["name"] for topic in json.loads((old / "topics.json").read_text())]
    assert main(["topics", f"--workdir={old}"]) == 0
    printed = capsys.readouterr()
    assert all(name in printed.out for name in names)
    assert "--data=FILE" in printed.err
    assert main(["topics", f"--workdir={old}", "--by=cabin"]) == 2
    assert main(["topics", f"--workdir={old}", f"--out={tmp_path / 't.xlsx'}"]) == 0
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "t.xlsx").active["B"]] == ["name", *names]


def test_predictions_go_to_a_workbook_beside_the_rows_own_cells(workdir, later, tmp_path):
    assert main(["predict", f"--workdir={workdir}", f"--data={later}", f"--out={tmp_path / 'p.xlsx'}"]) == 0
    header, *rows = openpyxl.load_workbook(tmp_path / "p.xlsx")["Predictions"].values
    second, given = dict(zip(header, rows[1], strict=True)), read_lines(later)[1]
    assert (len(rows), second["text"], second["visits"]) == (80, given["text"], 1)
    assert second["predicted_label"] == given["label"]
    assert second["p_neg"] + second["p_pos"] == pytest.approx(1)
