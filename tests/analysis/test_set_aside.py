import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.analysis.set_aside import says_nothing, set_aside, shared_passages

SURVEYS = Path(__file__).parents[1] / "data" / "surveys"


def left(texts, answers=(), shared=()):
    found = []
    for text, spans in zip(texts, set_aside(texts, answers, shared).spans, strict=True):
        for start, end in reversed(spans):
            text = text[:start] + text[end:]
        found.append(text.strip(" \n|"))
    return found


@pytest.mark.parametrize(
    "text",
    [
        "Nothing",
        "n/a",
        "Nothing to add.",
        "-",
        "No",
        "See above",
        "Weiß nicht",
        "Rien à ajouter",
        "特になし",
        "Не знаю",
    ],
)
def test_a_non_answer_is_set_aside(text):
    assert left([text]) == [""]


@pytest.mark.parametrize("text", ["Good", "Parking", "No parking", "Nothing worked", "No complaints", ":)", "👍", "好"])
def test_a_short_real_answer_stays_however_common(text):
    texts = [text] * 50 + [f"{text}\nRoom {number} was cold." for number in range(20)]
    assert left(texts, shared=shared_passages(texts)) == texts


def test_nothing_is_an_opinion_where_the_question_asks_for_one_side():
    answers = [(("What did you dislike?", 0, 7), ("Other comments", 9, 16))]
    assert set_aside(["Nothing\n\nNothing"], answers).spans == [[(9, 16)]]
    assert says_nothing("Nothing!")


@pytest.mark.parametrize(
    "form",
    [
        "✅ Trip Verified | {}",
        "(Translated by Google) {}",
        "{} [This review was collected as part of a promotion.]",
        "{} This message is meant for its addressee. If it reached you by mistake, please delete it.",
    ],
)
def test_shared_passages_are_learned_and_apply_to_new_rows(form):
    own = [f"Room {number} was cold." for number in range(100)]
    shared = json.loads(json.dumps(shared_passages([form.format(text) for text in own[:8]] + own[8:])))
    assert left([form.format("A new review.")], shared=shared) == ["A new review."]


def test_of_an_email_only_the_writers_own_line_is_left():
    texts = pd.read_csv(SURVEYS / "boilerplate.csv")["description"].tolist()
    assert left(texts, shared=shared_passages(texts)) == [text.splitlines()[1] for text in texts]


def test_sentences_that_many_people_write_are_opinions():
    assert shared_passages(pd.read_csv(SURVEYS / "group-ages.csv")["review"].tolist()) == []


@given(st.lists(st.text("ab ().|\n-", max_size=12), max_size=4))
def test_spans_are_in_order_and_inside_their_text(texts):
    texts = [f"{text}{'a' * copy}" for text in texts for copy in range(6)]
    for text, spans in zip(texts, set_aside(texts, (), shared_passages(texts)).spans, strict=True):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
