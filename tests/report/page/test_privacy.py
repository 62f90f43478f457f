"""What the report withholds, in headless Chromium."""

import dataclasses
import json
import re

from hintjax.report.units import Units, percent
from tests.made_up_mentions import YES_NO
from tests.report.page.made_up import (
    DOCUMENTS,
    assert_figures_agree,
    topics_in,
    written,
)


def test_without_texts_no_sentence_or_id_is_in_the_page(report, tmp_path, visit):
    path = written(dataclasses.replace(report, table=dataclasses.replace(report.table, texts=None)), tmp_path)
    assert not re.search("on topic [0-9]|review-|On delays", path.read_text(encoding="utf-8"))
    page = visit(path)
    assert_figures_agree(page, report.topics, 100)
    assert min(row["count"] for row in json.loads(page.text_content("#rows"))) >= 10
    assert page.inner_text("#holds").startswith("This file holds totals and the topics’ words, and nobody’s text")
    economy = report.topics[0]["by"]["cabin"][1]
    cell = page.locator("#grid tr", has_text="delays").locator("td a").nth(2)
    assert (economy["value"], cell.inner_text()) == ("economy", percent(economy["reach"]["value"]))
    cell.click()
    assert page.inner_text("#topic-name bdi") == "delays"
    assert page.locator("#grid thead small").all_inner_texts() == ["400", "200", "200"]
    page.click("#cuts button >> text=question")
    page.select_option("#groups [name=measure]", "cost")
    costs = [
        Units.of(YES_NO).figure(group["cost"]["value"]) + "●" * group["costliest"]
        for group in report.topics[0]["by_question"]
    ]
    assert page.locator("#grid tr", has_text="delays").locator("td:not(.all)").all_text_contents() == costs
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_a_few_quotations_come_without_their_documents_and_a_fallback_is_told_first(report, tmp_path, visit):
    metrics = report.metrics | {"fallback": "This is the lstm model."}
    path = written(dataclasses.replace(report, metrics=metrics), tmp_path, "few")
    assert not re.search("is on topic|review-", path.read_text(encoding="utf-8"))
    page = visit(path)
    assert page.locator("#quotations blockquote").all_inner_texts() == ["on topic 0"]
    assert page.inner_text("#summary #fallback") == "This is the lstm model."


def test_filters_do_not_combine_to_single_out_a_few(report, tmp_path, visit):
    mentions = report.table
    cabins = ["first" if number < 20 or number > 396 else "economy" for number in range(DOCUMENTS)]
    mentions = dataclasses.replace(mentions, columns=mentions.columns | {"cabin": cabins})
    topics = topics_in(mentions)
    page = visit(written(dataclasses.replace(report, table=mentions, topics=topics), tmp_path))
    page.select_option("[name=group0]", label="first")
    page.click("#cuts button >> text=date")
    assert page.locator("#grid thead small").all_inner_texts() == ["23", "20"]
    assert ["first" in source for source in page.locator("#list .source").all_inner_texts()] == [True] * 10
    page.select_option("[name=from]", label="From 2023")
    assert page.inner_text("#selection").startswith("Under 10 documents, too few to show")
    assert page.locator("#list li").count() == 0
    assert "first" not in visit(tmp_path / "report.html", "#row=400").inner_text("dialog")
