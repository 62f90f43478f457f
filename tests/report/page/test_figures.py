"""The report's findings and figures, in headless Chromium."""

import dataclasses
import json
import re

import numpy as np
import pytest

from hintjax.analysis.intervals import corrected
from hintjax.analysis.mentions import Table
from hintjax.analysis.questions import split_by_question
from hintjax.report.page import rows
from hintjax.report.units import Units, percent
from tests.made_up_mentions import NONE, NPS, RATING, SECTIONS, TAGS, YES_NO
from tests.report.page.made_up import (
    CHART,
    DOCUMENTS,
    MARKUP,
    WRONG,
    assert_figures_agree,
    figure,
    made_up,
    topics_in,
    written,
)


def test_the_first_screen_is_a_slide_with_general_opinion_apart(report, path, visit):
    page = visit(path)
    assert page.inner_text("h1") == "“delays” costs most"
    assert page.inner_text(".facts").startswith(f"400 answered, {report.table.wrote.sum()} wrote")
    assert "“yes” is taken as the good end" in page.inner_text("#caution")
    slide = page.locator("#summary").bounding_box()
    assert slide["y"] + slide["height"] <= 720
    (costs,) = page.locator("#slide canvas").evaluate(CHART)
    expected = sorted((100 * topic["cost"]["value"] for topic in report.topics[:3]), reverse=True)
    assert costs == pytest.approx(expected, abs=1e-3)
    (points,) = page.locator("#second-chart canvas").evaluate(CHART)
    delays = report.topics[0]
    assert (points[0]["x"], points[0]["y"]) == pytest.approx(
        (delays["criticised"]["value"], 100 * delays["cost_each"]["value"])
    )
    assert page.locator("#table .general th a").all_inner_texts() == ["verdicts"]
    assert page.inner_text("#without-topic").startswith(f"{np.sum(report.table.topic == -1)} of the ")
    assert page.inner_text("main").count("associations") == 1
    assert page.inner_text("#checked").startswith("No person has checked")
    assert MARKUP in page.locator("#table th a").all_inner_texts()
    assert page.evaluate("window.ran") is None
    with page.expect_download() as saved:
        page.click("#slide .save")
    picture = saved.value.path().read_bytes()
    assert (picture[1:4], int.from_bytes(picture[16:20]), int.from_bytes(picture[20:24])) == (b"PNG", 2560, 1440)


@pytest.mark.parametrize("most_texts", [DOCUMENTS, 50])
def test_filtered_figures_are_those_of_the_command(report, tmp_path, visit, monkeypatch, most_texts):
    monkeypatch.setattr(rows, "MOST_TEXTS", most_texts)
    page = visit(written(report, tmp_path))
    assert_figures_agree(page, report.topics, 100)
    page.select_option("[name=question]", label="What else?")
    assert_figures_agree(page, report.topics, 100, lambda topic: topic["by_question"][1])
    page.click("#clear")
    cabins, dates = (np.array(cells) for cells in report.table.columns.values())
    leaders = set()
    for first, last, happy in [(2020, 2020, False), (2020, 2022, False), (2022, 2023, False), (2020, 2020, True)]:
        page.select_option("[name=label]", label="verdict: yes" if happy else "Any verdict")
        page.select_option("[name=group0]", label="economy")
        page.select_option("[name=from]", label=f"From {first}")
        page.select_option("[name=to]", label=f"To {last}")
        kept = (cabins == "economy") & (dates > str(first)) & (dates < str(last + 1)) & (report.table.labels >= happy)
        chosen = np.where(kept, "0", "1").tolist()
        topics = topics_in(dataclasses.replace(report.table, columns={"chosen": chosen}), ["chosen"])
        label = "verdict: yes · " * happy
        assert page.inner_text("#selection").startswith(f"{kept.sum()} of 400 documents · {label}cabin: economy")
        assert_figures_agree(page, topics, 100, lambda topic: topic["by"]["chosen"][0])
        leaders.add(sum(topic["by"]["chosen"][0]["costliest"] for topic in topics))
        assert figure(page, 2, "praised").inner_text() == percent(topics[1]["by"]["chosen"][0]["praised"]["value"])
    assert leaders == {0, 1, 2}


def test_a_persons_checks_are_told_and_correct_the_filtered_shares(report, tmp_path, visit):
    correction = {"ratio": 1.3, "below": 0.2, "above": 0.3}
    topics = json.loads(json.dumps(report.topics))
    delays = topics[0] | {"corrections": {"criticised": correction}}
    economy = next(group for group in delays["by"]["cabin"] if group["value"] == "economy")
    split_by_question([delays, *topics[1:]], report.table)
    agreement = {"checks": 100, "random": 60, "topic": {"value": 0.82, "low": 0.71, "high": 0.9}}
    checked = dataclasses.replace(report, topics=[delays, *topics[1:]], edits={"agreement": agreement})
    page = visit(written(checked, tmp_path))
    assert "a person agreed with the topic of 82% (71 to 90)" in page.inner_text("#caution")
    for name, label, expected in [
        ("group0", "economy", corrected(economy["criticised"], correction)),
        ("question", "Why?", delays["by_question"][0]["criticised"]),
    ]:
        page.select_option(f"[name={name}]", label=label)
        found = page.evaluate("hintjax.figures(0).criticised")
        assert {part: found[part] for part in expected} == pytest.approx(expected, abs=1e-6)
        assert page.inner_text("#table-base").endswith("corrected by a person’s checks.")
        page.click("#clear")


@pytest.mark.parametrize(
    "target",
    [
        RATING,
        NPS,
        dataclasses.replace(RATING, better=(-1.0,)),
        dataclasses.replace(RATING, better=None),
        SECTIONS,
        TAGS,
        NONE,
    ],
    ids=lambda target: f"{target.kind} {target.better}",
)
def test_past_its_room_it_samples_the_text_and_still_counts_all(target, tmp_path, visit, monkeypatch):
    monkeypatch.setattr(rows, "MOST_TEXTS", 50)
    report = made_up(target)
    page = visit(written(report, tmp_path))
    assert "the text of 50 of the 400 documents" in page.inner_text("#documents")
    assert_figures_agree(page, report.topics, Units.of(target).scale)
    assert ("Cost" in page.inner_text("main")) == (target.better is not None)
    assert figure(page, 0, "criticised").inner_text() == percent(report.topics[0]["criticised"]["value"])
    if target is NPS:
        page.select_option("[name=group2]", label="detractor")
        assert page.locator("#grid .scores td").first.inner_text() == "−100.0"
    page.click("#topic .quotations > a")
    page.locator("#list li a").first.click()
    assert page.locator("dialog .sentence").count() == page.locator("dialog .mention").count() > 0
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_a_model_without_topics_lists_its_mistakes(report, tmp_path, visit):
    mentions = report.table
    judged = Table(YES_NO, mentions.ids, mentions.texts, mentions.labels, mentions.held_out)
    page = visit(written(dataclasses.replace(report, table=judged, topics=None), tmp_path))
    page.click("#mistakes")
    assert page.inner_text("#found") == f"{WRONG} documents."
