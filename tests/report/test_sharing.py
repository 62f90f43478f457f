"""Personal details, all made up, are planted in a table, and sought in the bytes of each file that is passed on."""

import dataclasses
import io
import json
import re
import shutil
import zipfile

import openpyxl
import pytest

import hintjax
from hintjax.analysis import estimates
from hintjax.analysis.topics import quotations
from hintjax.analysis.topics.describe import describe
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.report.page.measures import measures_page
from hintjax.workdir import archives, storage
from hintjax.workdir.results import Fitted
from tests.reviews import make_reviews, read_lines

PLANTED = [
    "Mrs Thistlewood",
    "Mrs Thistlewood on quillfeather@example.org",
    "Mrs Thistlewood on 07700 900123",
    "Mrs Thistlewood on +44 20 7946 0958",
    "Mrs Thistlewood on ٠٧٧٠٠٩٠٠٤٥٦",
    "Mrs Thistlewood with 4111 1111 1111 1111",
    "Mrs Thistlewood with GB82 WEST 1234 5698 7654 32",
    "Mrs Thistlewood of 12 Marrowgate Street",
]
SECRETS = re.compile(
    "thistlewood|quillfeather|example.org|07700 9|7946 0958|٩٠٠٤٥٦|4111 1|GB82|5698 7654|marrowgate|porphyria|"
    "hollowell|brackenby|fennimore",
    re.IGNORECASE,
)
ENDINGS = ("html", "xlsx", "pptx", "csv", "json")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    lines = []
    for number, (text, label) in enumerate(zip(*make_reviews(120), strict=True)):
        text = text.replace("The ", f"For £1,250 on 12/03/2024, {PLANTED[number % len(PLANTED)]} said the ")
        row = {"id": f"guest{number}@example.org", "text": text, "label": label}
        row["condition"] = "porphyria" if number == 7 else ["asthma", "none"][number % 2]
        row["seen after Dr Hollowell"] = ["Dr Brackenby", "Dr Fennimore"][number < 50]
        lines.append(json.dumps(row) + "\n")
    path = tmp_path_factory.mktemp("planted") / "for quillfeather@example.org.jsonl"
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="module")
def run(table, tiny_flags):
    assert main(["train", f"--data={table}", f"--workdir={table.parent / 'run'}", *tiny_flags]) == 0
    return table.parent / "run"


def parts_of(archive):
    """A deck's parts, its properties among them, and those of the workbooks in its charts."""
    with zipfile.ZipFile(archive) as opened:
        for name in opened.namelist():
            part = opened.read(name)
            yield from parts_of(io.BytesIO(part)) if name.endswith(".xlsx") else [part.decode()]


def unpacked_text(path):
    """With JSON's escapes undone. A workbook is without its Mentions sheet, and no page holds packed data."""
    if path.suffix == ".pptx":
        return "".join(parts_of(path))
    if path.suffix == ".xlsx":
        sheets = enumerate(openpyxl.load_workbook(path, read_only=True).sheetnames, 1)
        own = [f"xl/worksheets/sheet{number}.xml" for number, name in sheets if name == "Mentions"]
        with zipfile.ZipFile(path) as archive:
            return "".join(archive.read(name).decode() for name in archive.namelist() if name not in own)
    text = path.read_text(encoding="utf-8")
    assert not re.search("[A-Za-z0-9+/]{200}", text)
    return re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text)


def written(run, path, *flags):
    assert main(["topics", f"--workdir={run}", f"--out={path}", *flags]) == 0
    return unpacked_text(path)


def rows_of(page):
    return json.loads(re.search(r'id="rows">(.*?)</script>', page, re.S)[1])


def test_the_report_is_masked_and_its_offsets_hold(run, table):
    page = unpacked_text(run / "report.html")
    assert not SECRETS.findall(page)
    assert "For £1,250 on 12/03/2024, Mrs ••••••••••• on ••••• •••••• said" in page
    assert "Masking can miss" in page
    assert [row["id"] for row in rows_of(page)] == [str(number) for number in range(1, 121)]
    assert not any("•" in topic["name"] for topic in hintjax.load(run).describe_topics())
    example = next(row for row in rows_of(page) if "spans" in row)
    (record,) = hintjax.load(run).explain([read_lines(table)[example["row"] - 1]["text"]])
    for shown, spans, sentence in zip(example["sentences"], example["spans"], record["sentences"], strict=True):
        typed = record["text"][sentence["start"] : sentence["end"]]
        assert all(one in (other, "•") for one, other in zip(shown, typed, strict=True))
        assert spans[1::2] == [word["end"] - word["start"] for word in sentence["words"]]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("quotes", ["all", "few", "none"])
def test_no_file_of_topics_holds_a_planted_detail(run, tmp_path, quotes, ending):
    text = written(run, tmp_path / f"t.{ending}", f"--quotes={quotes}", *["--by=condition"] * (ending == "csv"))
    assert not SECRETS.findall(text)
    assert "asthma" in text
    assert ("12/03/2024" in text or "There was a" in text) == (quotes != "none")
    if ending == "xlsx":
        assert ("Mentions" in openpyxl.load_workbook(tmp_path / "t.xlsx")) == (quotes == "all")
    if ending == "html" and quotes != "all":
        assert sorted(row["count"] for row in rows_of(text)) == [40, 50, 60, 60, 70, 80, 120]


@pytest.mark.parametrize("ending", ENDINGS)
def test_nor_does_one_of_new_rows_grouped_by_their_addresses(run, table, tmp_path, ending):
    assert not SECRETS.findall(written(run, tmp_path / f"t.{ending}", f"--data={table}", "--by=id", "--by=condition"))


def test_nor_does_the_deck_of_a_change(run, tmp_path):
    sides = ["--by=seen after Dr Hollowell", "--before=Dr Brackenby", "--after=Dr Fennimore"]
    assert main(["change", f"--workdir={run}", *sides, f"--out={tmp_path / 'c.pptx'}"]) == 0
    text = unpacked_text(tmp_path / "c.pptx")
    assert "<sheetData>" in text and "<dc:title>" in text and "Dr •••••••••" in text
    assert not SECRETS.findall(text)


def test_nor_does_a_notebooks_list_or_the_page_of_measures(run):
    model = hintjax.load(run)
    assert not SECRETS.findall(model.describe_topics()._repr_html_())
    assert not any(topic["examples"] for topic in model.describe_topics(quotes="none"))
    with pytest.raises(hintjax.InputError, match="choose from all, few, none"):
        model.describe_topics(quotes="some")
    removal = {"documents": 1, "methods": {"random": {"first_words": ["thistlewood", "soup"]}}}
    assert "•••••••••••, soup" in "".join(measures_page({"removal": removal}, {"thistlewood"}))


def test_what_goes_back_to_the_owner_is_as_typed(run, table, tmp_path):
    written(run, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert "as typed" in book["Summary"]["A2"].value
    assert main(["audit", f"--workdir={run}", f"--out={tmp_path / 'audit.jsonl'}"]) == 0
    for typed in (str(list(book["Mentions"].values)), str(read_lines(tmp_path / "audit.jsonl"))):
        assert all(detail in typed for detail in [*PLANTED, "guest7@example.org"])


@pytest.mark.parametrize("flags", [["--config.report.examples=0"], ["--config.model.name=linear"]])
def test_a_report_with_no_text_or_no_topics_holds_none_either(table, tiny_flags, tmp_path, capsys, flags):
    recipe = ["--config=lstm"] if "linear" in flags[0] else tiny_flags
    assert main(["train", f"--data={table}", f"--workdir={tmp_path / 'run'}", *recipe, *flags]) == 0
    page = unpacked_text(tmp_path / "run" / "report.html")
    assert not SECRETS.findall(page)
    if "examples=0" in flags[0]:
        assert min(row["count"] for row in rows_of(page)) == 40
        assert "There was a" not in written(tmp_path / "run", tmp_path / "t.xlsx", f"--data={table}")
        assert main(["topics", f"--workdir={tmp_path / 'run'}", "--quotes=few", f"--out={tmp_path / 't.html'}"]) == 2
        assert "holds no text to quote" in capsys.readouterr().err


def test_what_is_drawn_from_a_workdir_that_was_stored_unmasked_is_masked(run, tmp_path, monkeypatch):
    fitted, old, packed = open_model(run), tmp_path / "old", archives.packed

    def without_private_words(lists, arrays):
        return packed({name: lists[name] for name in lists if name != "private"}, arrays)

    first, *others = fitted.topics
    headings = [first | {"name": "Thistlewood", "words": ["thistlewood", "soup"]}, *others]
    with monkeypatch.context() as patch:
        patch.setattr(quotations, "masked", str)
        patch.setattr(estimates, "folded", lambda groups: groups)
        patch.setattr(archives, "packed", without_private_words)
        patch.setattr(storage, "FORMAT", 2)
        analysis = describe(fitted.analysis, headings, fitted.model.link)
        storage.save(old, Fitted(fitted.model, dataclasses.replace(analysis, old_report="As it was.", examples={})))
    assert {"Thistlewood", "porphyria", "Brackenby"} <= set(SECRETS.findall((old / "topics.json").read_text()))
    for ending in ENDINGS:
        assert not SECRETS.findall(written(old, tmp_path / f"t.{ending}"))
    assert (old / "report.html").read_text() == "As it was."
    assert main(["edit", f"--workdir={old}", "--rename=1=Meals"]) == 0
    assert not SECRETS.findall(unpacked_text(old / "report.html"))


def test_a_masked_codebook_reads_back_as_no_change(run, tmp_path, capsys):
    copy = shutil.copytree(run, tmp_path / "run")
    assert main(["edit", f"--workdir={copy}", "--rename=0=Dr Brackenby", "--rename=1=Dr Fennimore"]) == 0
    assert not SECRETS.findall(written(copy, tmp_path / "t.csv"))
    assert main(["edit", f"--workdir={copy}", f"--codebook={tmp_path / 't.csv'}"]) == 0
    assert "Nothing changed" in "".join(capsys.readouterr())
