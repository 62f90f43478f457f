import shlex

import numpy as np
import pytest

from hintjax.analysis.result import Analysis
from hintjax.report.terminal.summary import doubts
from hintjax.report.terminal.text import explanation, table
from hintjax.report.terminal.topics import news_text, topics_text
from tests.made_up_mentions import NONE, RATING, SECTIONS, TAGS, YES_NO, drawn, topics_of


def explained(target, pushes):
    def by_output(value):
        return dict.fromkeys(target.names, value)

    sentences = [{"start": 3 * n, "end": 3 * n + 2, "words": [], "contribution": by_output(push)} for n, push in pushes]
    sentences = [sentence | {"topic": 9 if number < 3 else None} for number, sentence in enumerate(sentences)]
    return {
        "id": 1,
        "text": "A. B. C. D.",
        **target.outcomes(np.full((1, len(target.names)), 0.4))[0],
        "scores": by_output(3 + sum(push for _, push in pushes)),
        "base": by_output(3),
        "warnings": [],
        "sentences": sentences,
        "topics": [{"topic": 9, "sentences": [0, 1, 2]}, {"topic": None, "sentences": [3]}],
    }


@pytest.mark.parametrize(
    ("target", "heading"),
    [(YES_NO, "1: no (40.0%)"), (RATING, "1: 0.40"), (TAGS, "1: no tag; the nearest is food (40.0%)")],
)
def test_an_explanations_rounded_parts_make_its_rounded_sum(target, heading):
    record = explained(target, list(enumerate([0.104, 0.104, 0.104, -0.001])))
    first, *lines = explanation(record, [{"topic": 9, "name": "crew"}], colour=False).split("\n")
    assert first == heading
    assert [line.split()[0] for line in lines] == ["+0.11", "+0.10", "+0.10", "0.00", "+3.00", "+3.31", "+0.31", "0.00"]
    assert lines[-2].endswith("[crew] in sentence 1, 2, 3")


def test_with_nothing_predicted_an_explanation_has_topics_and_no_numbers():
    text = explanation(explained(NONE, list(enumerate([0] * 4))), None, colour=True)
    assert text == "1:\n  A.\n  B.\n  C.\n  D.\n  [topic 9] in sentence 1, 2, 3\n  [no topic] in sentence 4"


def test_the_news_gives_what_moved_and_a_command_that_a_shell_reads_back():
    before, now = ({"value": value, "low": value - 0.05, "high": value + 0.05} for value in (0.1, 0.3))
    changes = [
        {"name": name, "before": before, "now": now, "change": way} for name, way in [("a", "rose"), ("b", "same")]
    ]
    candidate = {"name": "bugs", "documents": 16, "examples": ["It's $(bad)."], "add": "bugs: It's $(bad)."}
    text = news_text({"without_topic": 0.04, "changes": changes, "candidates": [candidate]}, "my run")
    assert "“a” rose from 10% to 30% (25% to 35%) of documents.\n4% of these clauses fit no topic." in text
    assert shlex.split(text.split("\n")[-1]) == ["hintjax", "edit", "--workdir=my run", "--add=bugs: It's $(bad)."]


def test_wide_characters_keep_a_table_in_line():
    assert table([["房间", 1], ["room", 22]]) == "房间   1\nroom  22"


@pytest.mark.parametrize("target", [YES_NO, RATING, SECTIONS, NONE])
def test_the_table_of_topics_marks_small_and_differing_groups_and_keeps_general_opinion_apart(target):
    cabin = np.repeat(["Economy", "Business", "First"], [100, 90, 10])
    reach = np.full((200, 3), 0.5)
    reach[:, 1] = cabin == "Business"
    mentions = drawn(target, np.random.default_rng(0), reach, -0.2, {"cabin": cabin.tolist()})
    topics = topics_of(mentions, ["verdicts", "lounge", "food\x1b[2J"], ["cabin"], general=["verdicts"])
    text = topics_text(Analysis(target, table=mentions, topics=topics, by=["cabin"]))
    lines = [" ".join(line.split()) for line in text.split("\n")]
    assert lines[lines.index("General opinion, not ranked:") + 1].startswith("0 verdicts")
    assert "Raised, by cabin Economy Business (First)" in lines
    assert any(line.startswith("1 lounge 0%* 100%* 0%") for line in lines)
    assert not any(line.startswith("First") for line in lines)
    assert (text.count("associations"), text.count("\x1b")) == (1, 0)


def test_audit_counts_a_rating_as_disputed_only_where_the_report_calls_it_wrong():
    rows = [
        {"id": "far", "text": None, "label": 1, "suggested": 9, "doubt": 0.9},
        {"id": "near", "text": None, "label": 8, "suggested": 9, "doubt": 0.1},
    ]
    said = doubts(rows, RATING.tolerance)
    assert "1 of 2 rows would get another, over 25% of the scale away." in said
    assert "far:" in said and "near:" not in said
    assert "2 of 2 rows would get another." in doubts(rows, YES_NO.tolerance)
