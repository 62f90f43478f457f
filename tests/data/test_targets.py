import csv
import datetime
import io
import json

import openpyxl
import pytest

from hintjax.data import ReadOptions, read_corpus, stream_rows
from hintjax.data.columns.labels import match_labels
from hintjax.errors import InputError


def table(labels, header=("text", "label")):
    file = io.StringIO()
    rows = [[f"Review {at}", *(label if isinstance(label, tuple) else [label])] for at, label in enumerate(labels)]
    csv.writer(file).writerows([header, *rows])
    return file.getvalue()


def labels_of(source, target, **options):
    options = ReadOptions(target=target, **options)
    return [row.label for row in stream_rows(source, options, labels="optional").rows]


@pytest.mark.parametrize(
    "column",
    [
        {"4": 4, "4.0": 4, "4,5": 4.5, "4/5": 4, "4 stars": 4, "5 - Very satisfied": 5, "1 Star": 1, "★★☆☆☆": 2},
        {"4.0 out of 5 stars": 4, "Poor (1)": 1, "3½": 3.5, "2-star": 2, "5 Excellent": 5, "-1": -1, " 3 ": 3},
        {"4": 4, "3-4": None, "3 or 4": None, "n/a": None, "good": None, "4-May": None, "4/5/2024": None, "5+": None},
        {"4": 4, "inf": None, "nan": None, "1e999": None, "2 million": None, "3 - 4": None, "4?": None, "1.2.3": None},
        {"4/5": 4, "3/5": 3, "8/10": None, "6/5": None, "2": 2},
        {"5": 5, "4": 4, "1": 1, "8/10": None},
        {"10": 10, "7": 7, "1": 1, "4/5": None},
        {"1,234": None, "12": 12, "0": 0},
        {"1,234": 1234, "12.50": 12.5, "1,000,000": 1e6, "1.234": 1.234},
        {"1,234": 1.234, "12,5": 12.5, "1.234,50": 1234.5, "1 234,5": 1234.5},
        {"$12.50": 12.5, "$1,200": 1200, "-$3": -3, "7": 7, "€4": None},
    ],
)
def test_ratings_are_read_as_typed_or_listed_and_never_guessed(column, write, caplog):
    source = write("a.csv", table(column))
    assert labels_of(source, "rating", label_column="label") == list(column.values())
    assert all(repr(cell) in caplog.text for cell, value in column.items() if value is None)


def test_amounts_that_all_differ_are_cut_80_10_10_across_their_range(write):
    source = write("a.csv", table([f"{at}.5" for at in range(200)] + ["soon"]))
    corpus = read_corpus(source, ReadOptions(target="rating"))
    assert (corpus.classes, len(corpus.train), [row.number for row in corpus.unlabelled]) == (("rating",), 160, [201])
    assert sorted(row.label // 20 for row in corpus.test) == sorted(list(range(10)) * 2)
    with pytest.raises(InputError, match="--target=rating"):
        read_corpus(source)


def test_numbers_kept_as_classes_sort_as_numbers_and_name_the_flag(write, caplog):
    assert read_corpus(write("a.csv", table([10, 2, 1] * 4))).classes == ("1", "2", "10")
    assert "--target=rating" in caplog.text


def test_tags_are_one_whatever_their_order_spelling_or_form(write, caplog):
    cells = ["price;staff", "Staff; price", '["staff", "price"]', "['price', 'staff']", "price", "[]", "None", ""]
    corpus = read_corpus(write("a.csv", table(cells)), ReadOptions(target="tags"))
    rows = sorted(corpus.train + corpus.dev + corpus.test + corpus.unlabelled, key=lambda row: row.number)
    assert [row.label for row in rows] == [("price", "staff")] * 4 + [("price",), (), (), None]
    assert corpus.classes == ("price", "staff")
    assert "write none" in caplog.text
    lines = [json.dumps({"text": "Fine", "label": "pos", "tags": tags}) for tags in (["b", "a"], [], None)]
    assert labels_of(write("a.jsonl", "\n".join(lines)), "tags") == [("a", "b"), (), None]
    assert labels_of(write("b.csv", table(["b|a;c"])), "tags", label_separator="|") == [("a;c", "b")]


def test_tags_may_have_a_column_each(write):
    header, columns = ("text", "staff", "price"), ("staff", "price")
    source = write("a.csv", table([(1, 1), (0, "1.0"), (0, 0), ("", ""), ("x", "")], header))
    assert labels_of(source, "tags", tag_columns=columns) == [("price", "staff"), ("price",), (), None, ("staff",)]
    with pytest.raises(InputError, match="--target=tags"):
        labels_of(source, "class", tag_columns=columns)
    with pytest.raises(InputError, match="row 2: the tag column 'price' holds '2'"):
        labels_of(write("b.csv", table([(1, 2)], header)), "tags", tag_columns=columns)


@pytest.mark.parametrize(("mark", "flags"), [(";", "--target=tags."), (",", '--target=tags --label_separator=","')])
def test_classes_that_look_like_tags_name_the_flag_and_are_not_typos(mark, flags, write, caplog):
    read_corpus(write("a.csv", table(["food", "price"] * 5 + [f"food{mark}price", f"price{mark}food"])))
    assert flags in caplog.text
    assert "typos" not in caplog.text


@pytest.mark.parametrize("seed", range(5))
def test_every_tag_keeps_a_training_row(seed, write):
    cells = [f"a{at % 20};b{at % 15}" for at in range(60)]
    corpus = read_corpus(write("a.csv", table(cells)), ReadOptions(target="tags"), seed=seed)
    assert {tag for row in corpus.train for tag in row.label} == set(corpus.classes)
    assert corpus.dev


@pytest.mark.parametrize(("target", "column"), [("class", "label"), ("rating", "stars"), ("tags", "about")])
def test_the_label_column_suits_the_target(target, column, write):
    rows = [("ab"[at % 2], 1 + at % 5, at % 3, ["food;price", "food"][at % 2]) for at in range(12)]
    source = write("a.csv", table(rows, ("text", "label", "stars", "seat", "about")))
    assert read_corpus(source, ReadOptions(target=target)).chosen.label_column == column


def test_without_a_target_every_column_is_another_and_nothing_is_cut(write, tmp_path):
    write("train.csv", table("ab" * 10))
    write("test.csv", table([("a", "Ayr")], ("text", "label", "town")))
    corpus = read_corpus(str(tmp_path), ReadOptions(target="none"))
    assert (len(corpus.train), corpus.dev, corpus.test, corpus.classes) == (20, [], [], ())
    assert (corpus.columns, corpus.train[0].cells, corpus.train[0].label) == (("label", "town"), ("a", None), None)
    assert [(row.number, row.cells) for row in corpus.unlabelled] == [(21, ("a", "Ayr"))]
    assert read_corpus(str(tmp_path)).own_splits == ("test",)


def test_unlabelled_rows_do_not_move_the_cut(write):
    def ids(content):
        corpus = read_corpus(write("a.csv", content))
        return [[row.id for row in rows] for rows in (corpus.train, corpus.dev, corpus.test)]

    assert ids(table("ab" * 20)) == ids(table([*"ab" * 20, "", ""]))


def test_other_columns_are_kept_but_for_free_text_and_the_sheet_is_remembered(tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 3, 1)
    for sheet in (book.active, book.create_sheet("June")):
        sheet.append(["text", "label", "when", "notes"])
        for at in range(4):
            sheet.append([f"{sheet.title} {at}", "ab"[at % 2], day, f"A long note {at}. " * 9])
    book.save(tmp_path / "a.xlsx")
    corpus = read_corpus(str(tmp_path / "a.xlsx"), ReadOptions(sheet="2"))
    assert (corpus.columns, corpus.train[0].cells, corpus.chosen.sheet) == (("when",), (day,), "June")
    book.remove(book["June"])
    book.save(tmp_path / "b.xlsx")
    assert next(stream_rows(str(tmp_path / "b.xlsx"), labels="ignored", prefer=corpus.chosen).rows).text == "Sheet 0"


def test_a_remembered_encoding_reads_its_own_file_and_is_not_forced_on_another(write):
    content = "text,label\nочень хорошо,a\nплохо,b\n"
    source = write("a.csv", content.encode("cp1251"))
    corpus = read_corpus(source, ReadOptions(encoding="cp1251"))
    assert read_corpus(source, corpus.chosen) == corpus
    assert (
        next(stream_rows(write("b.csv", content), labels="ignored", prefer=corpus.chosen).rows).text == "очень хорошо"
    )


def test_later_labels_are_matched_to_a_models_names():
    found = [match_labels(label, ["food", "price"]) for label in (("Price", "food"), (), ("wine",), "FOOD", 4.0, None)]
    assert found == [("food", "price"), (), None, "food", 4.0, None]
