"""Mentions, from texts to records, on the session's two models."""

import collections

import pytest

import hintjax
from tests.reviews import OPINIONS, THEMES, assert_adds_up

MIXED = "The soup and the pizza were lovely, but the waiter and the porter were awful. There was a sofa."


def kind_of(clause, kinds):
    return next((kind for kind, words in kinds.items() if any(word in clause for word in words)), None)


def test_each_theme_is_a_topic_and_each_opinion_has_its_tone(workdir):
    topics, tones = collections.defaultdict(set), collections.defaultdict(set)
    for record in hintjax.load(workdir).records("mentions"):
        topics[kind_of(record["clause"], THEMES)].add(record["topic"])
        tones[kind_of(record["clause"], OPINIONS)].add(record["tone"])
    assert sorted(map(list, topics.values())) == [[0], [1], [2], [3]]
    assert tones == {"pos": {"praise"}, "neg": {"criticism"}, None: {"neither"}}


def test_a_sentence_about_two_things_has_a_mention_of_each(workdir):
    food, staff = hintjax.load(workdir).explain([MIXED])[0]["sentences"][0]["mentions"]
    assert [kind_of(MIXED[one["start"] : one["end"]], THEMES) for one in (food, staff)] == ["food", "staff"]
    assert (food["tone"], staff["tone"]) == ("praise", "criticism")
    assert food["topic"] != staff["topic"]
    assert food["contribution"]["pos"] > 0 > staff["contribution"]["pos"]


@pytest.mark.parametrize(("run", "counts"), [("workdir", [2, 1]), ("lstm_workdir", [1, 1])])
def test_contributions_add_up_from_word_to_mention_to_sentence_to_document(run, counts, request):
    records = hintjax.load(request.getfixturevalue(run)).explain([MIXED, "Zoë's soup; cold - and late!", ""])
    assert [len(sentence["mentions"]) for sentence in records[0]["sentences"]] == counts
    for record in records:
        assert_adds_up(record)
