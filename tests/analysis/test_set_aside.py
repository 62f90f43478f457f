import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.analysis.set_aside import finds_no_fault, opens_with_nothing, says_nothing, set_aside
from hintjax.config import recipe
from hintjax.data import Row
from hintjax.text.passages import shared_passages, without
from hintjax.text.reader import TextReader
from tests.reviews import rows_of

SURVEYS = Path(__file__).parents[1] / "data" / "surveys"
OWN = [f"Room {number} was cold." for number in range(100)]


def left(texts, shared=()):
    spans = set_aside(rows_of(texts), shared).spans
    return [without(text, own).strip() for text, own in zip(texts, spans, strict=True)]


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
    row = Row(1, "Nothing\n\nNothing", None, "", answers=(("What did you dislike?", 0, 7), ("Other comments", 9, 16)))
    assert set_aside([row]).spans == [[(9, 16)]]
    assert says_nothing("Nothing!")


def test_an_answer_that_opens_with_nothing_is_told_from_a_complaint():
    nothing = ["Nothing, all good", "Nothing they were great", "No Negative", "Not much.", "Nichts, alles gut"]
    complaints = ["Nothing works", "Nothing but noise", "Nothing, except the bed", "No parking", "Nothing to do"]
    assert list(filter(opens_with_nothing, nothing + complaints)) == nothing


def test_finding_no_fault_is_told_from_finding_no_improvement():
    praise = ["I don't think you could do better", "Can't fault it", "No improvement needed", "No complaints"]
    complaints = ["No improvement in my back", "I could not get better", "You could do better", "It was not my fault"]
    complaints += ["I can't believe they said it was my fault", "I can't see why the food can't be better"]
    assert list(filter(finds_no_fault, praise + complaints)) == praise


@pytest.mark.parametrize(
    "form",
    [
        "✅ Trip Verified | {}",
        "(Translated by Google) {}",
        "Geprüfter Kauf: {}",
        "{} Sent from my iPhone",
        "{} [This review was collected as part of a promotion.]",
        "{} This message is meant for its addressee. If it reached you by mistake, please delete it.",
        "{}\nDiese E-Mail enthält vertrauliche Informationen. Wenn Sie nicht der Adressat sind,\nlöschen Sie sie.",
        "{}\n本邮件及其附件含有保密信息，仅限于发送给上面地址中列出的个人或群组。",
    ],
)
def test_shared_passages_are_learned_and_apply_to_new_rows(form):
    count = 12 if form.endswith(": {}") else 8
    shared = json.loads(json.dumps(shared_passages([form.format(text) for text in OWN[:count]] + OWN[count:])))
    assert left([form.format("A new review.")], shared=shared) == ["A new review."]
    text = form.format("a new&nbsp;review.")
    spans = TextReader(recipe("pretrained")).keeping_apart(shared)(text).sentence_spans
    assert "a new&nbsp;review." in [text[start:end] for start, end in spans]


def test_a_subject_before_a_colon_and_a_common_title_stay():
    assert shared_passages([f"Food: {text}" for text in OWN]) == []
    assert shared_passages([f"Great hotel\n{text}" for text in OWN[:8]] + OWN[8:]) == []


def test_of_an_email_only_the_writers_own_line_is_left():
    texts = pd.read_csv(SURVEYS / "boilerplate.csv")["description"].tolist()
    assert left(texts, shared=shared_passages(texts)) == [text.splitlines()[1] for text in texts]


def test_sentences_that_many_people_write_are_opinions():
    assert shared_passages(pd.read_csv(SURVEYS / "group-ages.csv")["review"].tolist()) == []


@given(st.lists(st.text("ab ().|\n-", max_size=12), max_size=4))
def test_spans_are_in_order_and_inside_their_text(texts):
    texts = [f"{text}{'a' * copy}" for text in texts for copy in range(6)]
    for text, spans in zip(texts, set_aside(rows_of(texts), shared_passages(texts)).spans, strict=True):
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
