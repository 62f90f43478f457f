"""How the report is drawn, in headless Chromium."""

import dataclasses

import numpy as np
import pytest

from hintjax.analysis.result import Analysis
from tests.made_up_mentions import NONE, mentions_of, topics_of
from tests.report.page.made_up import (
    written,
)


@pytest.mark.parametrize("width", [360, 1280])
def test_no_label_of_an_axis_is_clipped(path, visit, width):
    """Wherever a tick falls, there is room for half of its label."""
    room = """canvases => canvases.map(Chart.getChart).filter(chart => chart.config.type === "bar").map(chart => {
        const { left, right } = chart.chartArea;
        return Math.min(left, chart.width - right) - chart.scales.x._getLabelSizes().widest.width / 2;
    })"""
    assert min(visit(path, width=width).locator("canvas").evaluate_all(room)) >= 0


def test_tags_that_somebody_typed_are_shown(tmp_path, visit):
    text = "<b>Seat</b> was <none>, the caf&eacute;  was<br>bad. It showed <b>"
    spans = np.array([[3, 22], [24, 52], [53, 62]])
    mentions = dataclasses.replace(
        mentions_of(NONE, 1, [0, 0, 0], [0, 1, 0], tone=[1, 1, 2]),
        texts=[text],
        spans=spans,
        sentence_spans=np.array([[3, 52], [3, 52], [53, 62]]),
    )
    page = visit(written(Analysis(NONE, table=mentions, topics=topics_of(mentions, ["a", "b"])), tmp_path), "#row=1")
    assert page.locator("dialog .sentence p").all_inner_texts() == [
        "<b>Seat</b> was <none>, the café was bad.",
        "It showed <b>",
    ]
    assert page.locator("dialog .mention").all_inner_texts() == [
        "<b>Seat</b> was <none>",
        "the café was bad.",
        "It showed <b>",
    ]


def test_it_fits_a_phone_turns_dark_and_prints_light_with_its_bars(path, visit):
    page = visit(path, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light
    page.emulate_media(media="print")
    assert page.evaluate(ink) == light
    assert page.locator("#table .meter i").first.evaluate("bar => getComputedStyle(bar).borderTopWidth") == "10px"
    assert page.is_visible("#slide canvas")
    assert not page.is_visible("[name=search]")
