"""Write any table, in any supported way, and read it back."""

import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
from hypothesis import given, settings
from hypothesis import strategies as st

from hintjax.data import ReadOptions, stream_rows

TROUBLE = st.sampled_from([",", ";", "\t", "|", '"', "'", "\\", " ", "\n", "\r\n", "text", "label", "```", "{", "0"])
quickly = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@st.composite
def tables(draw, characters):
    text = st.lists(TROUBLE | st.text(characters, max_size=6), max_size=6).map("".join)
    columns = draw(st.permutations(["id", "text", "label", "other"]))
    row = {"id": st.text("0123456789a", min_size=1, max_size=4), "label": st.sampled_from(["a", "b", "1"])}
    rows = draw(st.lists(st.fixed_dictionaries(row | {"text": text, "other": text}), min_size=1, max_size=8))
    return [{column: row[column] for column in columns} for row in rows]


def assert_read_back(rows, name, content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        stream = stream_rows(str(path), ReadOptions(**options), labels="optional")
        read = [(row.id, row.text, row.label) for row in stream.rows]
    assert read == [(row["id"], row["text"], row["label"]) for row in rows]


@quickly
@given(
    tables(st.characters(codec="utf-8", exclude_categories=["Cc"])),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_csv(rows, separator, quoting, line_end, encoding, pack):
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0], delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writeheader()
    writer.writerows(rows)
    assert_read_back(rows, "a.csv", pack(file.getvalue().encode(encoding)))


@quickly
@given(
    tables(st.sampled_from("ab éñß’€“")),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", "Spring survey\n\n", "sep={}\n"]),
    st.sampled_from(["cp1252", "utf-16-le", "utf-16-be", "utf-32"]),
)
def test_an_export_comes_back(rows, separator, title, encoding):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([rows[0], *(row.values() for row in rows)])
    content = (title.format(separator) + file.getvalue()).encode(encoding)
    # Random letters are in no language, and only its language shows a file's code page.
    assert_read_back(rows, "a.txt", content, encoding=encoding if encoding == "cp1252" else None)


@quickly
@given(tables(st.characters(codec="utf-8")), st.booleans(), st.booleans())
def test_json(rows, as_lines, escaped):
    values = rows if as_lines else [rows]
    assert_read_back(rows, "a.json", "\n".join(json.dumps(value, ensure_ascii=escaped) for value in values).encode())


@settings(quickly, max_examples=25)
@given(tables(st.characters(codec="utf-8")))
def test_parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    assert_read_back(rows, "a.parquet", file.getvalue())


@settings(quickly, max_examples=25)
@given(tables(st.characters(categories=["L", "N", "P"])))
def test_excel(rows):
    rows = [row | {"text": row["text"].replace("\r", "")} for row in rows]  # XML has no carriage returns
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in [rows[0].keys(), *(row.values() for row in rows)]:
        book.active.append(list(cells))
    book.save(file)
    assert_read_back(rows, "a.xlsx", file.getvalue())
