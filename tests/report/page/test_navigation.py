"""Where the report's links, filters and ticks lead, in headless Chromium."""

import re
import shlex

import numpy as np
import pytest

from hintjax.report.units import Units, percent
from tests.made_up_mentions import YES_NO
from tests.report.page.made_up import CHART, LATE, QUESTIONS, WRONG, figure


def test_a_topic_opens_into_its_sub_topics_and_the_address_keeps_the_view(report, path, visit):
    page = visit(path)
    assert figure(page, LATE, "cost").count() == 0
    page.click("#table .opener")
    page.select_option("[name=group0]", label="economy")
    page.click("#table th a >> text=cancelled")

    def view():
        return [page.inner_text(part) for part in ("#selection", "#topic-name", "#table", "#topic-tiles")]

    before = view()
    assert before[1].startswith("delays › cancelled")
    page.reload()
    assert view() == before
    page.goto("about:blank")
    page.go_back()
    assert view() == before
    page.go_back()
    assert page.inner_text("#selection") == "200 of 400 documents · cabin: economy"
    assert page.locator("#subtopics th > a").all_inner_texts() == ["late", "cancelled"]
    late = next(group for group in report.topics[0]["subtopics"][0]["by"]["cabin"] if group["value"] == "economy")
    assert figure(page, LATE, "cost").inner_text() == Units.of(YES_NO).figure(late["cost"]["value"])
    assert 30 < visit(path, f"#topic={LATE}&at=topic").locator("#topic").bounding_box()["y"] < 200
    assert visit(path, "#topic=99&group0=7&question=map").inner_text("#selection") == "All 400 documents"


def test_a_figure_leads_to_its_mentions_then_to_a_document_and_back(report, path, visit):
    page = visit(path, "#topic=2")
    quoted = page.locator("#quotations .of-praise mark").all_inner_texts()
    assert quoted == report.topics[1]["examples_by_tone"]["praise"]
    figure(page, 2, "praised").focus()
    page.keyboard.press("Enter")
    praising = np.flatnonzero((report.table.topic == 2) & (report.table.tone == 0)).tolist()
    assert page.inner_text("#found") == f"{len(praising)} mentions in {len(praising)} documents, with praise on “food”."
    assert 0 < page.locator("#list li").first.bounding_box()["y"] < 400
    while page.is_visible("#more"):
        page.click("#more")
    shown = (
        "marks => marks.map(mark => [Number(mark.dataset.mention), mark.textContent, mark.parentElement.textContent])"
    )
    shown = page.locator("#list mark").evaluate_all(shown)
    assert sorted(shown) == [[number, "on topic 2", f"Sentence {number} is on topic 2."] for number in praising]
    page.locator("#list li a").last.click()
    assert page.get_attribute("dialog .marked", "data-mention") == str(shown[-1][0])
    assert page.get_attribute("dialog .marked", "data-about") == "food · praise"
    assert page.locator("dialog .question").first.inner_text() in QUESTIONS
    page.keyboard.press("Escape")
    page.wait_for_url(re.compile("tone=praise&at=documents$"))
    assert page.locator("#list li a").last.evaluate("link => link === document.activeElement")
    page.go_back()
    assert "praise" not in page.inner_text("#found")


def test_a_change_is_called_out_and_leads_to_its_chart(report, path, visit):
    page = visit(path)
    page.click("#cuts button >> text=date")
    assert page.locator("#grid tr", has_text="delays").locator("td").last.inner_text().endswith("▲")
    page.locator("#changes a", has_text="delays").click()
    assert page.inner_text("#topic-name bdi") == "delays"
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
    for key in ("i", "s", "Tab", "Tab", "Tab", "Tab", "ArrowDown"):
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
    page.click("#cancel")
    page.click("#table .opener")
    page.check(f"#table [data-topic='{LATE}'] input")
    page.select_option("[name=parent]", label="food")
    assert shlex.split(page.inner_text("#command")) == [*start, f"--move={LATE}=2"]
