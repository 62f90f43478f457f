"""What other programs write. The files of field/ are model-written and model-labelled, and have 24 rows each."""

import json
import tracemalloc
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from hintjax.data import ReadOptions, read_corpus, stream_rows
from hintjax.errors import InputError

FIELD = Path(__file__).parent / "field"


def read(source, **options):
    stream = stream_rows(str(source), ReadOptions(**options), labels="required")
    return stream.chosen, list(stream.rows)


@pytest.mark.parametrize(
    ("name", "columns", "count", "notice"),
    [
        ("play_scraper.csv", ("content", "score", "reviewId"), 24, ""),
        ("quote_open_then_inch.tsv", ("text", "label"), 24, "kept as text: quote_open_then_inch.tsv, row 4."),
        ("qualtrics.csv", ("Q2", "Q1", "ResponseId"), 24, "row 3 is part of the header"),
        ("merged.xlsx", ("text", "label"), 24, ""),
        ("errors.xlsx", ("text", "label"), 18, "read as empty: errors.xlsx, row 4, 5, 7, 9, 11, 13."),
        ("spill.csv", ("v2", "v1"), 24, "are not read: spill.csv, row 5, 11, 14."),
    ],
)
def test_an_export_gives_its_documents_and_names_its_faults(name, columns, count, notice, caplog):
    chosen, rows = read(FIELD / name)
    assert (chosen.columns, len(rows), len({row.label for row in rows})) == (columns, count, 2)
    assert notice in caplog.text


def test_formulas_without_values_are_refused_only_where_they_are_needed(caplog):
    with pytest.raises(InputError, match=r"C2 have no saved values\. Open the file"):
        read_corpus(str(FIELD / "formulas.xlsx"))
    assert len(read(FIELD / "formulas.xlsx", label_column="stars")[1]) == 24
    assert "no saved values" in caplog.text


def test_a_merged_title_or_text_is_not_repeated(tmp_path):
    book = openpyxl.Workbook()
    for cells in [["Spring survey"], ["text", "label"], ["Kind staff", "pos"], [], ["Long wait", "neg"]]:
        book.active.append(cells)
    for cells in ("A1:B1", "A3:A4", "B3:B4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert [row.text for row in read(tmp_path / "a.xlsx")[1]] == ["Kind staff", "Long wait"]


@pytest.mark.parametrize(
    ("second", "count"),
    [
        (",,Response,Open-Ended Response", 8),
        ("Response ID,Start Date,Rating,Comments", 8),
        ("Respondent,When they began,Overall,Tell us more", 8),
        (",,How was your stay?,Tell us more", 8),
        ("n/a,n/a,Mixed,Is it always so slow?", 9),
    ],
)
def test_a_second_header_row_is_no_document_and_an_odd_first_row_is_one(second, count, write):
    rows = [f"{at},2024-03-0{at},{['Good', 'Poor'][at % 2]},We stayed for {at} nights." for at in range(1, 9)]
    source = write("a.csv", "\n".join(["ResponseID,StartDate,Q1,Q2", second, *rows]))
    chosen, found = read(source)
    assert (chosen.text_columns, chosen.label_column, len(found)) == (("Q2",), "Q1", count)


@pytest.mark.parametrize(("mark", "between"), [("\t", 0), (",", 1)])
def test_a_cell_that_may_have_swallowed_rows_is_named(mark, between, write, caplog):
    lines = ["text|label", '"Best|pos', *["Dull|neg"] * between, 'Only 12"|neg', "Fine|pos"]
    assert len(read(write("a.csv", "\n".join(lines).replace("|", mark)))[1]) == 2
    assert "look like rows: a.csv, row 2." in caplog.text


@pytest.mark.parametrize("form", ["strings", "dictionary", "list"])
def test_a_value_that_all_parquet_rows_share_counts_each_time(form, tmp_path):
    shared = pyarrow.DictionaryArray.from_arrays(pyarrow.array([0] * 5_000), pyarrow.array(["word " * 200_000]))
    table = pyarrow.table({"text": pyarrow.ListArray.from_arrays([0, 5_000], shared) if form == "list" else shared})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", store_schema=form == "dictionary")
    tracemalloc.start()
    with pytest.raises(InputError, match=r"--config\.data\.max_expansion"):
        list(stream_rows(str(tmp_path / "a.parquet"), labels="ignored").rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000_000


def test_parquet_lists_are_tags_across_row_groups(tmp_path):
    table = pyarrow.table({"text": list("abcd"), "tags": [["y", "x"], [], None, ["x"]]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", row_group_size=3)
    assert [row.label for row in read(tmp_path / "a.parquet", target="tags")[1]] == [("x", "y"), (), ("x",)]


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_a_deeply_nested_field_does_not_stop_the_reading(opening, closing, write):
    deep = opening * 700 + "1" + closing * 700
    [row] = read(write("a.jsonl", f'{{"text": "Fine", "label": "pos", "extra": {deep}}}'))[1]
    assert (row.text, json.dumps(row.cells).count(closing) >= 699) == ("Fine", True)
