"""What the pages are drawn from, without a browser."""

import dataclasses
import json
import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import hintjax
from hintjax.analysis.examples import choose_examples
from hintjax.analysis.mentions import Table
from hintjax.analysis.result import Analysis
from hintjax.api.read import open_model
from hintjax.data.targets import fit_target
from hintjax.report.page import rows
from hintjax.report.page.cards import directions, explained_card, text_card, view_of
from hintjax.report.page.report import report_page
from hintjax.report.page.script_data import packed
from hintjax.report.page.views import right_to_left
from tests.made_up_mentions import RATING, YES_NO, drawn


@given(st.text(st.characters(codec=None)))
def test_packed_text_has_no_markup_and_reads_back(text):
    written = packed(text + "</script><!--")
    assert "<" not in written
    assert json.loads(written.encode()) == json.loads(json.dumps(text + "</script><!--"))


@given(st.lists(st.floats(-5, 5), max_size=30), st.floats(1, 5))
def test_a_views_parts_make_its_rounded_score(parts, base):
    (direction,) = directions(RATING, np.zeros(1))
    view = view_of(direction, np.array([base]), np.array(parts).reshape(-1, 1), 2)
    assert abs(view["base"] + sum(view["sentences"]) - 100 * (base + sum(parts))) <= 0.5 + 1e-6
    assert all(abs(steps - 100 * part) <= 1 for steps, part in zip(view["sentences"], parts, strict=True))


def test_a_card_keeps_the_text_that_was_not_read():
    card = text_card("Caf&eacute; fine.<br>Bad. And the rest", [[0, 17], [21, 25]])
    assert card == {"sentences": ["Café fine.", "Bad."], "unread": {"2": "And the rest"}}


def test_direction_follows_the_documents_script():
    assert right_to_left(["الطعام كان رائعا جدا", "British Airways سيئة", "Never again"]) == [True, True, False]
    assert right_to_left(["The sign said مرحبا at the door", "We liked it a lot"]) == [False, False]


def test_examples_are_short_and_typical_from_each_label_with_some_mistakes():
    usual = "the seat was narrow and the food was cold " * 3
    odd = "zebra quartz xylophone jamboree kumquat " * 3
    texts = [usual * 20, odd, "ok", usual, usual + "again", usual + "too"]
    held_out = np.array([[1.0, 0], [1, 0], [0, 1], [1, 0], [0, 1], [0, 1]])
    documents = Table(YES_NO, list(range(6)), texts, np.array([0, 0, 1, 0, 1, 0]), held_out)
    assert choose_examples(documents, 3) == [3, 4, 5]
    assert choose_examples(dataclasses.replace(documents, texts=None), 3) == []


def test_many_different_ratings_are_filtered_in_bands():
    amounts = [float(amount) for amount in range(0, 200, 10)]
    values, places = rows.label_filter(fit_target("rating", ["rating"], amounts), [*amounts, None])
    assert values == ["0 to 30", "40 to 70", "80 to 110", "120 to 150", "160 to 190", "(no label)"]
    assert places[3:5] + places[-1:] == [[0], [1], [5]]


def test_long_texts_are_sampled_to_fit_with_the_mistakes_first(monkeypatch):
    monkeypatch.setattr(rows, "MOST_BYTES", 8_000)
    mentions = drawn(YES_NO, np.random.default_rng(0), np.full((200, 3), 0.9))
    mentions.labels[[7, 150]] ^= 1
    found = rows.page_rows(YES_NO, mentions, [], {}, 0)
    with_text = [card for card in found.cards if "row" in card]
    assert 7_000 < len(packed(with_text).encode()) < 8_100
    assert {8, 151} < {card["row"] for card in with_text}
    assert [card.get("count", 1) for card in found.cards] == found.members.sum(1).tolist()


def test_attention_and_the_papers_words_are_shown_only_where_a_record_has_them(lstm_workdir):
    model = hintjax.load(lstm_workdir)
    explanations, topics = model.explain(["The waiter was awful."]), model.describe_topics()
    assert "label attention" in explanations._repr_html_()
    assert "By the paper’s method" in topics._repr_html_()
    for word in explanations[0]["sentences"][0]["words"]:
        del word["label_attention"]
    for topic in topics:
        del topic["paper_words"]
    assert re.findall("<option[^>]*>([^<]*)", explanations._repr_html_()) == ["for and against", "topic attention"]
    assert ";--topic_attention_weight:" in explanations._repr_html_()
    assert list(explained_card(open_model(lstm_workdir).model.target, explanations[0])["shades"]) == ["topic_attention"]
    assert "By the paper’s method" not in topics._repr_html_()


def test_topics_alone_give_a_plain_page_with_one_scale(workdir):
    topics = json.loads((workdir / "topics.json").read_text())[:2]
    for topic, drives in zip(topics, [(0.47, -1), (-1, 0.11)], strict=True):
        topic |= {"general": False, "drive_by_class": dict(zip(("neg", "pos"), drives, strict=True))}
    page = report_page(Analysis(fit_target("class", ["neg", "pos"], ["neg", "pos"]), topics=topics))
    assert '+0.47 <span class="meter"><i style="width:100.0%">' in page
    assert '+0.11 <span class="meter"><i style="width:23.4%">' in page
