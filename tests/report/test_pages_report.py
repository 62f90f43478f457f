"""The report of made-up mentions, in headless Chromium."""

import dataclasses
import re
import shlex

import numpy as np
import pytest

from hintjax.analysis.estimates import estimates
from hintjax.analysis.mentions import Table
from hintjax.analysis.result import Analysis, Origin
from hintjax.report.page import rows
from hintjax.report.page.report import report_page
from hintjax.report.units import percent
from tests.made_up_mentions import NONE, RATING, SECTIONS, TAGS, YES_NO, drawn, topics_of

MARKUP = '</script><img src=x onerror="window.ran=1">'
NAMES = ["delays", "food", MARKUP, "verdicts"]
BY = ["cabin", "date:year"]
DOCUMENTS, WRONG = 400, 33
CHART = "canvas => Chart.getChart(canvas).data.datasets.map(set => set.data)"


def made_up(target):
    """Delays are criticised, and triple in 2023. Topic 1 is hidden, so a topic's place is not its id."""
    years, cabins = np.repeat([2020, 2021, 2022, 2023], DOCUMENTS // 4), np.tile(["economy", MARKUP], DOCUMENTS // 2)
    reach = np.full((DOCUMENTS, 5), 0.4)
    reach[:, 0] = np.where(years == 2023, 0.75, 0.25)
    columns = {"cabin": cabins.tolist(), "date": [f"{year}-06-01" for year in years]}
    mentions = drawn(target, np.random.default_rng(0), reach, np.array([-0.6, 0, 0.3, 0, -0.9]), columns)
    labels = mentions.labels.copy()
    if target is YES_NO:
        labels[:WRONG] = 1 - labels[:WRONG]
    ids = [f"review-{number}" for number in range(DOCUMENTS)]
    mentions = dataclasses.replace(
        mentions, topic=np.where(mentions.topic == 1, -1, mentions.topic), labels=labels, ids=ids
    )
    topics = topics_of(mentions, [NAMES[0], "hidden", *NAMES[1:]], BY, general=["verdicts"])
    metrics = {"train": {"documents": DOCUMENTS}}
    if target.names:
        metrics |= {"headline": "test", "test": target.metrics(mentions.held_out, labels)}
    return Analysis(target, Origin("reviews.csv", "verdict"), mentions, [topics[0], *topics[2:]], metrics=metrics)


def written(report, folder, quotes=None):
    (folder / "report.html").write_text(report_page(report, quotes), encoding="utf-8")
    return folder / "report.html"


@pytest.fixture(scope="module")
def report():
    return made_up(YES_NO)


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    return written(report, tmp_path_factory.mktemp("my runs"))


def figure(page, topic, measure):
    return page.locator(f"#table [data-topic='{topic}'] [data-measure={measure}] a")


def assert_sums_agree(page, topics, scale):
    """What the script adds up from the rows is what Python estimated."""
    for number, topic in topics.items():
        expected = {key: topic[key] for key in ("reach", "praised", "criticised", "gain", "cost") if key in topic}
        if "cost" not in topic:
            expected |= {f"impact:{name}": estimate for name, estimate in topic["impact"].items()}
        sums = page.evaluate("([id, keys]) => keys.map(key => hintjax.sums(id, key))", [number, list(expected)])
        for (key, estimate), found in zip(expected.items(), sums, strict=True):
            is_share = key in ("reach", "praised", "criticised")
            estimate = {part: value * (1 if is_share else scale) for part, value in estimate.items()}
            slack = 1e-6 if is_share else 0.2 * (estimate["high"] - estimate["low"])
            assert found["value"] == pytest.approx(estimate["value"], abs=1e-5 * scale), key
            if key in ("gain", "cost") and topic["praised" if key == "gain" else "criticised"]["value"] < 0.1:
                continue  # on so few documents, the bootstrap is no yardstick
            assert [found["low"], found["high"]] == pytest.approx([estimate["low"], estimate["high"]], abs=slack), key


def test_the_first_screen_is_a_slide_with_general_opinion_apart(report, path, visit):
    page = visit(path)
    assert page.inner_text("h1") == "“delays” costs most; “food” earns most"
    slide = page.locator("#summary").bounding_box()
    assert slide["y"] + slide["height"] <= 720
    costs, _ = page.locator("#slide canvas").evaluate(CHART)
    assert costs == pytest.approx(sorted(100 * topic["cost"]["value"] for topic in report.topics[:3]), abs=1e-4)
    assert page.locator("#table .general th a").all_inner_texts() == ["verdicts"]
    assert page.inner_text("#without-topic").startswith(f"{np.sum(report.table.topic == -1)} of the ")
    assert page.inner_text("main").count("associations") == 1
    assert MARKUP in page.locator("#table th a").all_inner_texts()
    assert page.evaluate("window.ran") is None
    with page.expect_download() as saved:
        page.click("#slide .save")
    picture = saved.value.path().read_bytes()
    assert (picture[1:4], int.from_bytes(picture[16:20]), int.from_bytes(picture[20:24])) == (b"PNG", 2560, 1440)


def test_filtered_figures_and_charts_are_those_of_the_chosen_documents(report, path, visit):
    page = visit(path)
    assert_sums_agree(page, {topic["topic"]: topic for topic in report.topics}, 100)
    page.select_option("[name=group0]", label="economy")
    page.select_option("[name=from]", label="From 2022")
    columns = report.table.columns
    chosen = [str(cabin == "economy" and date > "2022") for cabin, date in zip(*columns.values(), strict=True)]
    found = estimates(dataclasses.replace(report.table, columns={"chosen": chosen}), [0, 2, 3], ["chosen"])
    expected = {number: topic["by"]["chosen"][1] for number, topic in found.items()}
    assert page.inner_text("#selection") == "100 of 400 documents · cabin: economy · date: 2022 to 2023"
    assert_sums_agree(page, expected, 100)
    costs, _ = page.locator("#slide canvas").evaluate(CHART)
    assert costs == pytest.approx(sorted(100 * topic["cost"]["value"] for topic in expected.values()), abs=1e-3)
    assert figure(page, 2, "praised").inner_text() == percent(expected[2]["praised"]["value"])
    assert len(page.locator(".time canvas").evaluate(CHART)[0]) == 2


def test_a_figure_leads_to_its_sentences_then_to_a_document_and_back(report, path, visit):
    page = visit(path)
    figure(page, 2, "praised").focus()
    page.keyboard.press("Enter")
    praising = round(report.topics[1]["praised"]["value"] * DOCUMENTS)
    assert page.inner_text("#found") == f"{praising} sentences in {praising} documents, with praise on “food”."
    assert 0 < page.locator("#list li").first.bounding_box()["y"] < 400
    while page.is_visible("#more"):
        page.click("#more")
    sentences = page.locator("#list li > p[dir]").all_inner_texts()
    assert len(set(sentences)) == praising
    assert all(sentence.endswith("topic 2.") for sentence in sentences)
    page.locator("#list li a").last.click()
    assert page.inner_text("dialog .marked p") == sentences[-1]
    assert page.inner_text("dialog .marked .about") == "food · praise"
    page.keyboard.press("Escape")
    page.wait_for_url(re.compile("tone=praise$"))
    assert page.locator("#list li a").last.evaluate("link => link === document.activeElement")
    page.go_back()
    assert page.inner_text("#found") == "400 documents."


def test_a_change_is_called_out_and_leads_to_its_chart(report, path, visit):
    page = visit(path)
    page.click("#cuts button >> text=date")
    assert page.locator("#grid tr", has_text="delays").locator("td").last.inner_text().endswith("▲")
    page.locator("#changes a", has_text="delays").click()
    assert page.inner_text("#topic-name") == "delays"
    assert "rose from" in page.inner_text(".time .changes")
    shares = page.locator(".time canvas").evaluate(CHART)[0]
    assert f"to {percent(shares[-1])} (2023)" in page.inner_text(".time .changes")


def test_every_mistake_and_any_id_can_be_reached(path, visit):
    page = visit(path)
    assert page.locator("#doubtful li").count() == 5
    page.click("#mistakes")
    page.click("#more")
    ids = {int(re.search(r"review-(\d+)", text)[1]) for text in page.locator("#list .source a").all_inner_texts()}
    assert ids == set(range(WRONG))
    page.click("#clear")
    page.fill("[name=search]", "review-77")
    page.keyboard.press("Enter")
    assert page.inner_text("#found") == "1 document."
    page.fill("[name=search]", "no such word (")
    page.keyboard.press("Enter")
    assert page.inner_text("#found") == "0 documents."
    assert "NaN" not in page.inner_text("main")


def test_filtering_by_keyboard_leaves_the_section_where_it_is(path, visit):
    page = visit(path)
    page.click("nav [data-to=topic]")
    top = page.locator("#topic").bounding_box()["y"]
    page.focus("[name=search]")
    for key in ("i", "s", "Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    page.wait_for_selector("#selection:has-text('verdict: no · with “is”')")
    assert page.locator("#topic").bounding_box()["y"] == pytest.approx(top, abs=2)


def test_ticked_topics_give_the_edit_command(path, visit):
    page = visit(path)
    for topic in (3, 0):
        page.check(f"#table [data-topic='{topic}'] input")
    name = 'Bob\'s "late" $HOME `id`'
    page.fill("#names input", name)
    start = ["hintjax", "edit", f"--workdir={path.parent}"]
    assert shlex.split(page.inner_text("#command")) == [*start, "--merge=3,0", f"--rename=3={name}"]
    assert "'3=Bob" in page.inner_text("#command")
    page.uncheck("#merge")
    page.locator("#names input").last.fill("Late flights")
    assert shlex.split(page.inner_text("#command")) == [*start, f"--rename=3={name}", "--rename=0=Late flights"]


def test_it_fits_a_phone_turns_dark_and_prints_light_with_its_bars(path, visit):
    page = visit(path, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light
    page.emulate_media(media="print")
    assert page.evaluate(ink) == light
    assert page.locator("#table .bar i").first.evaluate("bar => getComputedStyle(bar).borderTopWidth") == "10px"
    assert page.is_visible("#slide canvas")
    assert not page.is_visible("[name=search]")


@pytest.mark.parametrize("target", [RATING, SECTIONS, TAGS, NONE], ids=lambda target: target.kind)
def test_past_its_room_it_samples_the_text_and_still_counts_all(target, tmp_path, visit, monkeypatch):
    monkeypatch.setattr(rows, "MOST_TEXTS", 50)
    report = made_up(target)
    page = visit(written(report, tmp_path))
    assert "the text of 50 of the 400 documents" in page.inner_text("#documents")
    assert_sums_agree(page, {topic["topic"]: topic for topic in report.topics}, 1 if target is RATING else 100)
    page.locator("#quotations blockquote a").first.click()
    assert page.locator("dialog .sentence").count() == page.locator("dialog .about").count() > 0
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_without_texts_no_sentence_or_id_is_in_the_page(report, tmp_path, visit):
    path = written(dataclasses.replace(report, table=dataclasses.replace(report.table, texts=None)), tmp_path)
    assert not re.search("is on topic|review-|On delays", path.read_text(encoding="utf-8"))
    page = visit(path)
    assert_sums_agree(page, {topic["topic"]: topic for topic in report.topics}, 100)
    assert page.inner_text("#holds").startswith("This file holds totals and the topics’ words, and nobody’s text")
    economy = report.topics[0]["by"]["cabin"][1]
    cell = page.locator("#grid tr", has_text="delays").locator("td a").nth(2)
    assert (economy["value"], cell.inner_text()) == ("economy", percent(economy["reach"]["value"]))
    cell.click()
    assert page.inner_text("#topic-name") == "delays"
    assert page.locator("#grid thead small").all_inner_texts() == ["400", "200", "200"]
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_a_few_quotations_come_without_their_documents_and_a_fallback_is_told_first(report, tmp_path, visit):
    metrics = report.metrics | {"fallback": "This is the lstm model."}
    path = written(dataclasses.replace(report, metrics=metrics), tmp_path, "few")
    assert not re.search("is on topic|review-", path.read_text(encoding="utf-8"))
    page = visit(path)
    assert page.locator("#quotations blockquote").all_inner_texts() == ["On delays.", "More on delays."]
    assert page.inner_text("#summary #fallback") == "This is the lstm model."


def test_filters_do_not_combine_to_single_out_a_few(report, tmp_path, visit):
    mentions = report.table
    cabins = ["first" if number < 20 or number > 396 else "economy" for number in range(DOCUMENTS)]
    mentions = dataclasses.replace(mentions, columns=mentions.columns | {"cabin": cabins})
    topics = topics_of(mentions, NAMES, BY)
    page = visit(written(dataclasses.replace(report, table=mentions, topics=topics), tmp_path))
    page.select_option("[name=group0]", label="first")
    page.click("#cuts button >> text=date")
    assert page.locator("#grid thead small").all_inner_texts() == ["23", "20"]
    assert ["first" in source for source in page.locator("#list .source").all_inner_texts()] == [True] * 10
    page.select_option("[name=from]", label="From 2023")
    assert page.inner_text("#selection").startswith("Under 10 documents, too few to show")
    assert page.locator("#list li").count() == 0
    assert "first" not in visit(tmp_path / "report.html", "#row=400").inner_text("dialog")


def test_a_model_without_topics_lists_its_mistakes(report, tmp_path, visit):
    mentions = report.table
    judged = Table(YES_NO, mentions.ids, mentions.texts, mentions.labels, mentions.held_out)
    page = visit(written(dataclasses.replace(report, table=judged, topics=None), tmp_path))
    page.click("#mistakes")
    assert page.inner_text("#found") == f"{WRONG} documents."
