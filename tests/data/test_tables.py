import datetime
import gzip
import json
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from hintjax.data import ReadOptions, stream_rows
from hintjax.errors import InputError

PAIRS = [("Kind staff, clean rooms.", "pos"), ("We waited for two hours.", "neg")]
OBJECTS = [{"text": text, "label": label} for text, label in PAIRS]
BODY = '"Kind staff, clean rooms.",pos\nWe waited for two hours.,neg\n'


def pairs(source, **options):
    return [(row.text, row.label) for row in stream_rows(source, ReadOptions(**options), labels="required").rows]


def texts(source, **options):
    return [row.text for row in stream_rows(source, ReadOptions(**options), labels="ignored").rows]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return str(path)


SAME_TABLE = {
    "bars.csv": "text|label\nKind staff, clean rooms.|pos\nWe waited for two hours.|neg\n",
    "single-quotes.csv": "text,label\n'Kind staff, clean rooms.',pos\n'We waited for two hours.',neg\n",
    "spaces.csv": 'label, text\npos, "Kind staff, clean rooms."\nneg, We waited for two hours.\n',
    "spaces-but-not-before-quotes.csv": 'label, text\npos,"Kind staff, clean rooms."\nneg, We waited for two hours.\n',
    "space-after-quote.csv": 'text,label\n"Kind staff, clean rooms." ,pos\nWe waited for two hours.,neg\n',
    "old-mac.csv": ("text,label\n" + BODY).replace("\n", "\r"),
    "sep-line.csv": "sep=;\ntext;label\nKind staff, clean rooms.;pos\nWe waited for two hours.;neg\n",
    "fenced.csv": f"```csv\ntext,label\n{BODY}```\n",
    "details-above.csv": f"Exported,2024-03-01\nCategory,All\n\ntext,label\n{BODY}",
    "title-is-a-known-name.csv": f"Reviews\ntext,label\n{BODY}",
    "header-again.csv": "text,label\n" + BODY.replace("pos\n", "pos\ntext,label\n"),
    "numbered-header.csv": "0,1\n" + BODY,
    "row-names.csv": '"text","label"\n"1","Kind staff, clean rooms.","pos"\n"2","We waited for two hours.","neg"\n',
    "no-header.tsv": "Kind staff, clean rooms.\tpos\nWe waited for two hours.\tneg\n",
    "utf16-no-mark.csv": ("text,label\n" + BODY).encode("utf-16-le"),
    "gzip.csv.gz": gzip.compress(("text,label\n" + BODY).encode()),
    "fasttext.train": "__label__pos Kind staff, clean rooms.\n__label__neg We waited for two hours.\n",
    "lines-misnamed.txt": "\n".join(map(json.dumps, OBJECTS)),
    "indented-objects.jsonl": "\n".join(json.dumps(row, indent=2) for row in OBJECTS),
    "wrapped.json": json.dumps({"version": 2, "data": OBJECTS}),
    "nested.jsonl": "\n".join(json.dumps({"data": {"text": text}, "label": [label]}) for text, label in PAIRS),
    "columns.json": json.dumps({key: [row[key] for row in OBJECTS] for key in ("text", "label")}),
    "pandas.json": json.dumps({key: {at: row[key] for at, row in enumerate(OBJECTS)} for key in ("text", "label")}),
    "arrays.json": json.dumps([["text", "label"], *PAIRS]),
    "arrays.jsonl": "\n".join(map(json.dumps, PAIRS)),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_one_table_in_many_forms(name, write):
    assert pairs(write(name, SAME_TABLE[name])) == PAIRS


def test_backslashes_escape_quotes_only_where_doubling_does_not_parse(write):
    assert texts(write("a.csv", 'text,label\n"He said \\"no\\", twice",neg\n')) == ['He said "no", twice']
    assert texts(write("b.csv", 'text,label\n"In C:\\new, ends with \\",neg\n')) == ["In C:\\new, ends with \\"]


@pytest.mark.parametrize("before", [0, 20_000])
def test_a_stray_quote_does_not_swallow_the_rows_after_it(before, write):
    odd = ['"Best" is too strong', '"Never again', "Plain", 'A "fine" film']
    lines = ["text", *["Some plain words"] * before, *odd]
    assert texts(write("a.tsv", "".join(f"{line}\tlabel\n" for line in lines)))[before:] == odd


def test_a_very_long_cell_is_read_whole(write):
    text = "A long line, with a comma.\n" * 20_000
    assert pairs(write("a.csv", f'text,label\n"{text}",pos\nshort,neg\n')) == [(text, "pos"), ("short", "neg")]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", 'Good, really good\n\n"Bad" is mild, I fear\n\n', ["Good, really good", "", '"Bad" is mild, I fear']),
        ("a.txt", "Great review\nSlow, dull\nFine; short\n", ["Great review", "Slow, dull", "Fine; short"]),
        (
            "a.txt",
            "Bad service, long wait\nGreat feedback, thanks\n",
            ["Bad service, long wait", "Great feedback, thanks"],
        ),
        ("a.txt", "[Spoilers] It ends well", ["[Spoilers] It ends well"]),
        ("a.csv", 'review\n"Good, really"\n\nBad,slow\n""\n', ["Good, really", "", "Bad,slow", ""]),
        ("a.csv", "Opinion\nThe nurses were kind to us.\n", ["The nurses were kind to us."]),
        ("a.csv", "The nurses were kind.\nWe waited for hours.\n", ["The nurses were kind.", "We waited for hours."]),
        ("a.json", '["Good", "", "Bad"]', ["Good", "", "Bad"]),
        ("a.jsonl", '{"text": null}\n{}\n{"text": 12}\n', ["", "", "12"]),
    ],
)
def test_a_single_column_gives_a_row_for_each_document(name, content, expected, write):
    assert texts(write(name, content)) == expected


def test_ids_and_cells_stay_as_written(write):
    stream = stream_rows(write("a.csv", "id,text,town\n007,fine,Ayr\n007,,Ely\n1.0,dull\n"), labels="ignored")
    assert stream.columns == ("id", "text", "town")
    assert [(row.id, row.text, row.cells) for row in stream.rows] == [
        ("007", "fine", ("007", "fine", "Ayr")),
        ("007", "", ("007", "", "Ely")),
        ("1.0", "dull", ("1.0", "dull", None)),
    ]
    ids = [7, "7", 2.5, 10**30]
    source = write("a.jsonl", "\n".join(json.dumps({"id": value, "text": "fine"}) for value in ids))
    assert [row.id for row in stream_rows(source, labels="ignored").rows] == ids


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "text,label\n", "only the header"),
        ("a.csv", "text,label\nfine,pos\nslow, and rude,neg\n", "row 3 has 3 cells"),
        ("a.csv", 'text,label\nfine,pos\n"cut off in the mid', "row 3: a quoted cell is not closed"),
        ("a.jsonl", '{"text": "a", "label": 1}\n{"text": "b", \n', "line 2 is not valid JSON"),
        ("a.jsonl", '{"text": "a", "label": ["x", "y"]}', "line 1 has several labels"),
        ("a.csv.gz", gzip.compress(bytes(range(256))), "not a text file"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.csv.gz", gzip.compress(("text,label\n" + BODY).encode())[:-12], "damaged or cut short"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged or cut short"),
        ("a.parquet", b"PAR1 and no more", "damaged or cut short"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("a.png", bytes(range(256)), "not a text file"),
        ("a.csv", "text,label\ncafé olé,pos\n".encode() + b"na\xefve,neg\n", "line 3 is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_broken_file_is_refused_with_its_cause(name, content, message, write):
    with pytest.raises(InputError, match=message):
        pairs(write(name, content))


@pytest.mark.parametrize(
    ("encoding", "written"),
    [
        ("cp1252", ["We waited for two hours.", "It didn’t hurt."]),
        ("cp1252", ["We waited for two hours.", "The nurses were kind to us."] * 15 + ["£40 too much."]),
        ("cp1254", ["Kargo çok hızlı geldi.", "Ürün kırık çıktı ve iade işlemi uzun sürdü."]),
        ("cp1250", ["Obsługa była bardzo miła.", "Pokój był brudny i głośny."]),
        ("cp1251", ["очень хорошо"]),
        ("shift_jis", ["とても良い映画でした。", "音楽は素晴らしいが、話が長すぎます。"]),
        ("gb18030", ["房间很干净，服务也很好。", "早餐太差了，不会再来。"]),
        ("mac_roman", ["Très bon séjour à refaire."]),
        ("utf-8", ["A fixed width leaves this\0", "Café " + "and more words " * 20]),
    ],
)
def test_a_file_is_read_in_the_encoding_that_it_was_saved_in(encoding, written, write):
    content = "text;label\r\n" + "".join(f"{text};pos\r\n" for text in written)
    assert texts(write("a.csv", content.encode(encoding))) == written


def test_a_quoted_cell_far_below_plain_ones_is_read(write):
    plain = "Some plain words,pos\n" * 12_000
    assert pairs(write("a.csv", "text,label\n" + plain + BODY))[-2:] == PAIRS


def test_marks_that_end_a_text_escape_nothing(write):
    written = ["So slow…", "Either/", "很好。", "Ask @", 'He said \\"no\\"']
    cells = ['"' + text.replace('"', '""') + '"' for text in written]
    assert texts(write("a.csv", "text,label\n" + "".join(f"{cell},pos\n" for cell in cells))) == written


def test_an_encoding_can_be_named_and_a_guess_is_announced(write, caplog):
    assert texts(write("a.csv", "text\nочень хорошо\n".encode("cp1251")), encoding="cp1251") == ["очень хорошо"]
    late = write("b.csv", ("text\n" + "plain words\n" * 100_000 + "café\n").encode("cp1252"))
    assert next(stream_rows(late, labels="ignored").rows).text == "plain words"
    assert "b.csv is not UTF-8; reading it as cp1252" in caplog.text
    with pytest.raises(InputError, match="--encoding=utf-9 is not known"):
        texts(late, encoding="utf-9")


def test_limits_name_the_row_and_the_setting(write):
    with pytest.raises(InputError, match=r"a\.jsonl, line 2: .* --config\.data\.max_cell_characters"):
        texts(write("a.jsonl", '{"text": "short"}\n{"text": "much too long"}'), max_cell_characters=9)
    packed = write("a.csv.gz", gzip.compress(b"text\n" + b"a\n" * 3_000_000))
    with pytest.raises(InputError, match=r"--config\.data\.max_expansion"):
        texts(packed)


def test_excel_keeps_numbers_and_finds_the_sheet_with_the_documents(tmp_path):
    rows = [
        ["ID", "When", "Comment", "Stars"],
        [7, datetime.datetime(2024, 3, 1), "One_x000D_\ntwo", 5],
        [8, None, 42, 1.0],
    ]
    source = workbook(tmp_path / "a.xlsx", Notes=[["About this export"], ["Made for the spring survey"]], Data=rows)
    read = list(stream_rows(source, labels="required").rows)
    assert [(row.id, row.text, row.label) for row in read] == [(7, "One\r\ntwo", "5"), (8, "42", "1")]
    assert (read[0].cells[1], read[0].place) == (datetime.date(2024, 3, 1), "a.xlsx, sheet 'Data', row 2")


def test_two_sheets_of_documents_need_the_flag(tmp_path):
    source = workbook(tmp_path / "a.xlsx", May=[["text", "label"], PAIRS[0]], June=[["text", "label"], PAIRS[1]])
    with pytest.raises(InputError, match=r"'May', 'June'\. Choose one with --sheet"):
        pairs(source)
    assert pairs(source, sheet="june") == pairs(source, sheet="2") == PAIRS[1:]


def test_parquet_labels_may_be_floats_with_gaps(tmp_path):
    table = pyarrow.table({"text": ["fine", "dull", "odd"], "label": [1.0, 0.0, float("nan")]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert pairs(str(tmp_path / "a.parquet")) == [("fine", "1"), ("dull", "0")]


@pytest.mark.parametrize("suffix", ["csv", "jsonl.gz", "parquet"])
def test_memory_does_not_grow_with_the_rows(suffix, write, tmp_path):
    def peak(count):
        column = [f"Review {number} " + "of a long stay " * 300 for number in range(count)]
        source = str(tmp_path / f"a.{suffix}")
        if suffix == "parquet":
            pyarrow.parquet.write_table(pyarrow.table({"text": column}), source)
        elif suffix == "csv":
            write("a.csv", "\n".join(["text", *column]))
        else:
            write("a.jsonl.gz", gzip.compress("\n".join(json.dumps({"text": text}) for text in column).encode(), 1))
        tracemalloc.start()
        try:
            assert sum(1 for _ in stream_rows(source, labels="ignored").rows) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2_400) < peak(1_200) + 1_000_000  # the further rows hold 5 MB
