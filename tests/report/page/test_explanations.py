"""A trained model's pages, in headless Chromium."""

import json
import re

import pytest

import hintjax
from hintjax.cli import main
from hintjax.report.page.measures import measures_page
from hintjax.report.page.render import write_page
from tests.reviews import read_lines

TEXT = "The waiter and the porter were awful. There was a sofa. There was a taxi and a tram. There was a lamp."
MARKUP = '😀 <img src=x onerror="window.ran=1"></script><!--<script>window.ran=1</script> {{ 7*7 }} &amp; soup'
ROWS = [
    {"id": "right", "text": TEXT, "verdict": "neg"},
    {"id": "mistaken", "text": "The pizza and the soup were wonderful.", "verdict": "neg"},
    {"id": MARKUP, "text": MARKUP, "verdict": ""},
    {"id": "arabic", "text": "الطعام كان رائعا جدا. British Airways شركة سيئة.", "verdict": "unheard of"},
    {"id": "long", "text": TEXT + " " + "a" * 300, "verdict": "neg"},
    {"id": "empty", "text": "", "verdict": ""},
]


@pytest.fixture(scope="module")
def command(workdir, tmp_path_factory):
    table = tmp_path_factory.mktemp("explained") / "in.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return ["explain", f"--workdir={workdir}", f"--data={table}", "--label_column=verdict"]


@pytest.fixture(scope="module")
def explained(command, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "x.html"
    assert main([*command, f"--out={path}"]) == 0
    return path


def card(page, row):
    return page.locator(f"#list [data-row='{row}']")


def numbers(texts):
    return [round(100 * float(found.replace("−", "-"))) for found in re.findall(r"[+−]?\d+\.\d\d", " ".join(texts))]


def test_wrong_rows_are_marked_and_can_be_found(explained, visit):
    page = visit(explained)
    assert page.locator("article:has(.wrong) h3").all_inner_texts() == ["id mistaken"]
    assert "does not know this label" in card(page, 4).inner_text()
    page.select_option("[name=check]", "wrong")
    assert page.locator("#list h3").all_inner_texts() == ["id mistaken"]
    page.click("#clear")
    page.fill("[name=search]", "TRAM")
    page.keyboard.press("Enter")
    assert page.locator("#list h3").all_inner_texts() == ["id right", "id long"]
    address = card(page, 5).locator("h3 a").get_attribute("href")
    assert visit(explained, address).inner_text("dialog h3") == "id long"


def test_wrong_rows_are_marked_in_the_terminal_and_in_json_lines(command, tmp_path, capsys):
    assert main(command) == 0
    assert capsys.readouterr().out.count("wrong: labelled neg") == 1
    assert main([*command, f"--out={tmp_path / 'x.jsonl'}"]) == 0
    assert [line["wrong"] for line in read_lines(tmp_path / "x.jsonl")] == [False, True, None, None, False, None]


def test_the_switches_change_the_shading(explained, visit):
    first = card(visit(explained), 1)
    word = first.locator(".sentence .word", has_text="awful")
    assert "--against" in word.get_attribute("style")
    first.locator("[name=toward]").select_option(label="“neg”")
    assert "--for" in word.get_attribute("style")
    first.locator("[name=shade]").select_option("topic_attention")
    assert "--topic" in first.locator(".sentence .word", has_text="sofa").get_attribute("style")
    assert not first.locator(".sentence .word", has_text="There").first.get_attribute("style")


def test_rounded_parts_make_the_rounded_sum_and_bars_have_one_scale(explained, visit):
    page = visit(explained)
    start, moved, score = numbers(card(page, 1).locator(".sum").all_inner_texts())
    assert start + moved == score
    for parts in (".push b", ".group b"):
        assert sum(numbers(card(page, 1).locator(parts).all_inner_texts())) == moved
    sizes = [abs(value) for value in numbers(page.locator(".push b").all_inner_texts())]
    widths = page.locator(".push i").evaluate_all("bars => bars.map(bar => parseFloat(bar.style.width))")
    assert widths == pytest.approx([50 * size / max(sizes) for size in sizes], abs=0.06)
    assert not re.search(r"[−+]0\.00\b", page.inner_text("main"))


def test_a_card_marks_each_mention_with_its_topic_and_tone(explained, workdir, visit):
    (record,) = hintjax.load(workdir).explain([TEXT])
    mentions = [mention for sentence in record["sentences"] for mention in sentence["mentions"]]
    expected = [[TEXT[one["start"] : one["end"]], one["tone"]] for one in mentions]
    shown = "all => all.map(one => [one.textContent, one.dataset.tone])"
    assert card(visit(explained), 1).locator(".mention").evaluate_all(shown) == expected
    assert re.search(r'data-tone="criticism" data-about="[^"]*criticism"', record._repr_html_())


def test_markup_in_texts_and_ids_stays_text(explained, visit):
    page = visit(explained)
    assert page.evaluate("window.ran") is None
    assert card(page, 3).locator("h3 bdi").text_content() == MARKUP
    assert "".join(card(page, 3).locator(".sentence p").all_text_contents()).replace(" ", "") == MARKUP.replace(" ", "")
    assert card(page, 3).locator(".sentence .word").last.text_content() == "soup"


def test_an_arabic_sentence_that_starts_with_a_latin_name_runs_right_to_left(explained, visit):
    words = card(visit(explained), 4).locator(".sentence .word")
    assert words.get_by_text("British").bounding_box()["x"] > words.get_by_text("سيئة").bounding_box()["x"]


def test_the_keyboard_reaches_a_words_value(explained, visit):
    page = visit(explained)
    card(page, 1).locator(".group").last.focus()
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    assert re.match(r"“waiter” −\d\.\d{3} toward “pos”", card(page, 1).locator(".readout").inner_text())


def test_on_a_phone_a_tap_shows_its_answer_in_view(explained, visit):
    page = visit(explained, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    first = card(page, 1)
    first.locator(".group", has_text="sofa").tap()
    assert "There was a sofa." in first.locator(".marked").all_text_contents()
    assert 0 < first.locator(".marked").first.bounding_box()["y"] < 700
    first.locator(".sentence .word", has_text="taxi").tap()
    assert first.locator(".readout").inner_text().startswith("“taxi”")
    assert 0 < first.locator(".readout").bounding_box()["y"] < 700
    assert first.locator(".mention").count() >= first.locator(".sentence").count() == 4


@pytest.mark.parametrize(("run", "judged", "charts"), [("workdir", 300, 1), ("lstm_workdir", 30, 8)])
def test_the_report_ends_with_the_runs_figures(run, judged, charts, request, visit):
    page = visit(request.getfixturevalue(run) / "report.html", width=360)
    assert page.inner_text("#quality .tile b") == "100.0%"
    assert not page.is_visible(".matrix")
    page.click("#researcher summary")
    assert page.locator(".matrix tbody td").all_inner_texts() == [str(judged // 3), "0", "0", str(judged * 2 // 3)]
    page.wait_for_selector("#researcher canvas")
    assert page.locator("#researcher canvas").count() >= charts
    assert page.inner_text("#example-number") == "1 of 4"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_method_has_one_stroke_of_its_own_in_every_chart(tmp_path, visit):
    def measure(*methods):
        return {"documents": 3, "words": [1, 2], "methods": {name: {"curve": [0.1, 0.2]} for name in methods}}

    results = {"aopc": measure("contribution", "lime", "random"), "posthoc": measure("contribution", "random")}
    write_page(tmp_path / "m.html", measures_page(results))
    strokes = "all => all.flatMap(one => Chart.getChart(one).data.datasets.map(set => [set.label, set.borderColor]))"
    lines = visit(tmp_path / "m.html").locator("canvas").evaluate_all(strokes)
    assert [name for name, _ in lines] == ["contribution", "lime", "random", "contribution", "random"]
    assert len(set(map(tuple, lines))) == len({stroke for _, stroke in lines}) == 3
