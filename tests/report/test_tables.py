import csv
import datetime
import json
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.analysis.result import Analysis
from hintjax.errors import InputError
from hintjax.report import tidy
from hintjax.report.tables import write_table
from hintjax.report.workbook import book
from hintjax.report.workbook.cells import typed_rows
from hintjax.report.workbook.topics import write_topics
from tests.made_up_mentions import NONE, RATING, SECTIONS, TAGS, YES_NO, drawn, mentions_of, topics_of

NAMES = ["=food", "crew", "verdicts"]


def made_up(target):
    columns = {"name": ["First", "Economy", "Economy"] * 20, "date": ["2023-05-02", "2024-01-31"] * 30}
    mentions = drawn(target, np.random.default_rng(0), np.full((60, 3), 0.5), np.array([0, -0.3, -0.6]), columns)
    return topics_of(mentions, NAMES, ["name", "date:quarter"], general=["verdicts"]), mentions


def test_a_formula_after_a_semicolon_is_made_inert(tmp_path):
    write_table(tmp_path / "t.csv", ["text", "n"], [["Nice place;=1+1;ok", -3], ["Good; cheap - too", "-4"]])
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "text,n\nNice place;'=1+1;ok,-3\nGood; cheap - too,-4\n"


@given(st.lists(st.text('=@+-;,"\t\r\n a', max_size=8), min_size=1, max_size=3))
def test_no_cell_is_a_formula_wherever_a_spreadsheet_splits(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "split.csv"
    write_table(path, ["a"] * len(cells), [cells])
    for delimiter in ",;\t":
        with path.open(encoding="utf-8-sig", newline="") as file:
            read = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not any(re.match(r'[ "]*[=@+-]', cell) for cell in read)


def test_json_lines_are_verbatim(tmp_path):
    write_table(tmp_path / "t.jsonl", ["id", "text"], [[1, "=1;=2"]])
    assert json.loads((tmp_path / "t.jsonl").read_text()) == {"id": 1, "text": "=1;=2"}


def test_a_workbook_has_real_numbers_and_dates_and_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "007", "https://example.com", "<r><f>1</f></r>", "#N/A", "好 😀"]
    others = [3, 0.5, datetime.datetime(2024, 1, 31, 9), True, 2**60, float("nan"), "bad \ud800"]
    write_table(tmp_path / "t.xlsx", ["=text", "other"], zip(texts, others, strict=True))
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=text", *texts]]
    assert [cell.value for cell in sheet["B"][1:]] == [*others[:4], str(2**60), "nan", "bad \\ud800"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:B8")
    assert sheet.column_dimensions["A"].width > len("https://example.com")


def test_past_excels_limits_rows_go_on_in_another_sheet_and_a_cut_is_told(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(book, "MOST_ROWS", 3)
    write_table(tmp_path / "t.xlsx", ["text"], [["a"], ["😀" * 20_000], ["c"], ["d"]])
    first, second = ([row[0] for row in sheet.values] for sheet in openpyxl.load_workbook(tmp_path / "t.xlsx"))
    assert (first, second) == (["text", "a", "😀" * 16_383 + "…"], ["text", "c", "d"])
    assert "goes on in 'Results 2'" in caplog.text
    assert "cuts 1 cell short: Results A3" in caplog.text
    with pytest.raises(InputError, match="16,385 columns"):
        write_table(tmp_path / "wide.xlsx", ["a"] * 16_385, [])
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]


def test_a_text_files_numbers_and_dates_are_typed_where_nothing_is_lost():
    header = ["text", "stars", "code", "date", "either", "month"]
    rows = [["10", "4", "007", "19th November 2023", "03/04/2024", "May 2023"], ["7", "3.5", "12", "", "", ""]]
    first, second = typed_rows(header, rows, range(1, 6))
    assert first == ["10", 4, "007", datetime.date(2023, 11, 19), "03/04/2024", "May 2023"]
    assert second == ["7", 3.5, "12", "", "", ""]


@pytest.mark.parametrize("target", [YES_NO, RATING, SECTIONS, TAGS, NONE])
def test_the_workbook_of_topics_agrees_with_itself(tmp_path, target):
    topics, mentions = made_up(target)
    write_topics(tmp_path / "t.xlsx", Analysis(target, table=mentions, topics=topics))
    sheets = pd.read_excel(tmp_path / "t.xlsx", sheet_name=None)
    listed = sheets["Topics"].set_index("Topic")
    assert listed.index[-1] == "verdicts"
    assert listed["Raised by"]["=food"] == pytest.approx(topics[0]["reach"]["value"])
    assert sheets["Mentions"].groupby("Topic")["Counts document"].sum().to_dict() == listed["Documents"].to_dict()
    for name in ("By group", "By date"):
        counts = (sheets[name]["Raised by"] * sheets[name]["Documents in it"]).groupby(sheets[name]["Topic"]).sum()
        assert counts.to_dict() == pytest.approx(listed["Documents"].to_dict())
    assert set(sheets["By date"]["Starts"]) == {pd.Timestamp("2023-04-01"), pd.Timestamp("2024-01-01")}
    assert sheets["Mentions"]["date"].dt.year.isin([2023, 2024]).all()
    assert "associations" in sheets["Summary"].iloc[-1, 0]
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        assert b"Chart!$A$2:$A$3" in archive.read("xl/charts/chart1.xml")
    if target is YES_NO:
        assert listed["Cost (points)"]["crew"] == pytest.approx(100 * topics[1]["cost"]["value"])


@pytest.fixture(scope="module")
def survey():
    """Of 100, 20 wrote nothing. Every other writer has the first question, and a complaint of 1 star about the food."""
    first = np.arange(80) % 2 == 0
    subtopic = np.where(first, np.where(np.arange(80) < 70, 3, 4), -1)
    mentions = mentions_of(
        RATING,
        100,
        range(80),
        1 - first,
        -1.0 * first,
        subtopic=subtopic,
        questions=["Cons", "Pros"],
        question=1 - first,
    )
    topics = topics_of(mentions, NAMES, general=["verdicts"], subtopics={"=food": ["cold", "dear"]})
    return Analysis(RATING, table=mentions, topics=topics)


def test_the_workbook_has_sub_topics_questions_and_each_clause_in_bold(survey, tmp_path):
    write_topics(tmp_path / "t.xlsx", survey)
    sheets = pd.read_excel(tmp_path / "t.xlsx", sheet_name=None)
    food = sheets["Topics"].iloc[0]
    assert (food["Raised by"], food["Of those who wrote"], food["Costliest"]) == (0.4, 0.5, True)
    assert (food["Cost (stars)"], food["Cost each (stars)"]) == pytest.approx((0.4, 1), rel=0.03)
    finer = sheets["Subtopics"]
    assert finer[["Topic", "Sub-topic", "Documents"]].values.tolist() == [["=food", "cold", 35], ["=food", "dear", 5]]
    assert finer["Cost each (stars)"].isna().tolist() == [False, True]
    asked = sheets["By question"].query("Topic == '=food'")
    assert asked[["Question", "Answered by", "Criticised by"]].values.tolist() == [["Cons", 40, 1], ["Pros", 40, 0]]
    assert asked["Cost (stars)"].tolist() == pytest.approx([1, 0], rel=0.03)
    assert sheets["Codebook"].fillna("")["parent"].tolist() == ["", "=food", "=food", "", ""]
    mention = sheets["Mentions"].iloc[0]
    assert mention[["Sub-topic", "Tone", "Clause", "Question"]].tolist() == ["cold", "criticism", "on topic 0", "Cons"]
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx", rich_text=True)["Mentions"].cell(
        2, mention.index.get_loc("Sentence") + 1
    )
    assert str(cell.value) == "Sentence 0 is on topic 0."
    assert [part.text for part in cell.value if not isinstance(part, str) and part.font.b] == ["on topic 0"]


def test_sub_topics_have_records_of_their_own_and_a_parent_in_the_codebook(survey):
    assert [one["name"] for one in tidy.topic_records(survey.topics)] == NAMES
    finer = [(one["topic"], one["parent"], one["reach"]) for one in tidy.topic_records(survey.topics, subtopics=True)]
    assert finer == [(3, "=food", 0.35), (4, "=food", 0.05)]
    groups = tidy.group_records(survey.topics, subtopics=True, by=["question"])
    assert [(one["name"], one["value"], one["reach"]) for one in groups[:2]] == [
        ("cold", "Cons", 0.875),
        ("cold", "Pros", 0),
    ]
    header, lines = tidy.as_table(tidy.codebook_records(survey.topics))
    assert (header[:3], lines[1][:3]) == (["topic", "name", "parent"], [3, "cold", "=food"])


def test_pandas_takes_the_records_as_they_are():
    topics, mentions = made_up(RATING)
    whole, groups = pd.DataFrame(tidy.topic_records(topics)), pd.DataFrame(tidy.group_records(topics))
    sentences = pd.DataFrame(tidy.mention_records(topics, mentions))
    assert whole["cost_ci_low"].tolist() == [topic["cost"]["low"] for topic in topics]
    assert groups["value"].tolist() == ["Economy", "First", "2023-Q2", "2024-Q1"] * 3
    criticising = sentences[sentences["tone"] == "criticism"].groupby("topic")["id"].nunique() / 60
    assert criticising.tolist() == pytest.approx(whole["criticised"].tolist())
    assert set(sentences["input_name"]) == {"First", "Economy"}


@pytest.mark.parametrize(
    ("target", "added"),
    [
        (YES_NO, {"predicted_label": "no", "p_no": 0.5, "p_yes": 0.5, "main_topic": "crew", "key_sentence": ""}),
        (RATING, {"predicted_label": 3, "predicted_rating": 3, "main_topic": "crew", "key_sentence": ""}),
        (TAGS, {"predicted_labels": "food;price", "p_food": 0.5, "p_price": 0.5, "main_topic": "crew"}),
        (NONE, {"main_topic": "crew", "topics": "crew; food"}),
    ],
)
def test_each_target_has_its_columns_of_predictions(target, added):
    record = target.outcomes(np.array([target.prior]))[0]
    record |= {"warnings": [], "main_topic": 9, "topics": [{"topic": 9}, {"topic": None}, {"topic": 0}]}
    cells = tidy.prediction_cells(record, {0: "food", 9: "crew"})
    assert cells.items() >= added.items()
    assert tidy.prediction_header(target, ["text", "warnings"]) == ["text", "input_warnings", *cells]
