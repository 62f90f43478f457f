"""Edits on topics that have sub-topics."""

import contextlib

import hypothesis
import hypothesis.strategies as st
import numpy as np
import pytest

from hintjax.analysis.mentions import NO_TOPIC
from hintjax.analysis.topics.edit import reshape
from hintjax.analysis.topics.edit.draft import Draft
from hintjax.api.read import open_model
from hintjax.errors import InputError
from tests.reviews import THEMES, assert_adds_up, make_reviews

PICKS = st.integers(0, 99)


def tree(model):
    return {one["name"]: sorted(sub["name"] for sub in one["subtopics"]) for one in model.describe_topics()}


def share(model, name):
    topics = model.describe_topics()
    return next(one["share"] for topic in topics for one in (topic, *topic["subtopics"]) if one["name"] == name)


def test_a_move_takes_exactly_that_subtopics_clauses_there_and_back(named):
    room, travel, food = (share(named, name) for name in ("room", "travel", "food"))
    named.edit_topics(move={"travel": "room"})
    assert tree(named) == {"room": ["room in general", "travel"], "food": [], "staff": []}
    assert (share(named, "room"), share(named, "room in general")) == (pytest.approx(room + travel), room)
    named.edit_topics(move={"travel": "food"}, rename={"food": "Meals"})
    assert tree(named) == {"room": ["room in general"], "Meals": ["Meals in general", "travel"], "staff": []}
    assert share(named, "Meals") == pytest.approx(food + travel)
    named.edit_topics(move={"travel": "travel"})
    assert (tree(named)["travel"], share(named, "travel")) == ([], travel)


def test_a_merge_keeps_the_subtopics_and_a_split_shares_them_out_whole(named):
    named.edit_topics(move={"travel": "room"}).edit_topics(merge=["staff", "room"])
    assert tree(named) == {"staff": ["room in general", "staff in general", "travel"], "food": []}
    shares = {name: share(named, name) for name in tree(named)["staff"]}
    named.edit_topics(split="staff")
    assert len(tree(named)) == 3
    assert {name: share(named, name) for name in shares} == shares


def test_a_topic_goes_with_its_last_subtopic(named):
    named.edit_topics(move={"travel": "room"}).edit_topics(hide=["travel", "room in general"])
    assert tree(named) == {"food": [], "staff": []}


def test_a_codebook_with_parents_and_descriptions_makes_two_levels_once(model):
    parents = {"food": "Dining", "staff": "Dining", "room": "Place", "travel": "Place"}
    book = [
        {"Name": name, "Parent": parents[name], "Description": " ".join(own), "Examples": own[:2]}
        for name, own in THEMES.items()
    ]
    model.edit_topics(codebook=book)
    assert tree(model) == {"Dining": ["food", "staff"], "Place": ["room", "travel"]}
    assert all(any(word in one["clause"] for word in THEMES[one["subtopic"]]) for one in model.records("mentions"))
    assert_adds_up(model.explain(make_reviews(3, seed=1)[0])[2])
    before = model.describe_topics()
    assert model.edit_topics(codebook=book).describe_topics() == before


def test_what_a_codebook_leaves_out_has_no_topic_and_is_offered(named, caplog):
    caplog.set_level("INFO", "hintjax")
    travel = share(named, "travel")
    named.edit_topics(codebook=[{"name": name, "examples": THEMES[name][:3]} for name in ("food", "staff", "room")])
    assert sum(topic["share"] for topic in named.describe_topics()) == pytest.approx(1 - travel, abs=0.02)
    assert caplog.text.count("A subject that you could add") == 1
    assert "could add: 'travel'" in caplog.text


def test_a_parent_cell_of_the_exported_codebook_moves_a_subtopic(named, tmp_path):
    named.edit_topics(move={"travel": "room"}).export(book := tmp_path / "book.csv")
    before = named.describe_topics()
    assert named.edit_topics(codebook=book).describe_topics() == before
    book.write_text(book.read_text("utf-8-sig").replace(",travel,room,", ",travel,Getting there,"), "utf-8")
    assert tree(named.edit_topics(codebook=book))["Getting there"] == ["travel"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"move": {"food": "travel"}}, "two levels"),
        ({"move": {"room": "food"}}, "has sub-topics"),
        ({"move": {"travel": "Rooms"}}, "No topic is called 'Rooms'. The topics are"),
        ({"merge": ["room", "travel"]}, "already part of"),
        ({"codebook": [{"name": "a", "parent": "b"}, {"name": "b", "parent": "c"}]}, "row 1.*two levels"),
    ],
)
def test_a_third_level_or_an_unknown_name_is_refused(named, change, message):
    with pytest.raises(InputError, match=message):
        named.edit_topics(move={"travel": "room"}).edit_topics(**change)


@pytest.fixture(scope="module")
def fitted(workdir):
    return open_model(workdir)


@hypothesis.settings(max_examples=25)
@hypothesis.given(st.lists(st.tuples(st.sampled_from(["merge", "move", "hide"]), PICKS, PICKS), max_size=6))
def test_rearranging_never_parts_the_clauses_of_a_trained_topic_nor_leaves_one_in_a_topic_with_subtopics(fitted, edits):
    draft, trained = Draft(fitted.analysis, fitted.model.coder), fitted.analysis.mentions.topic
    for kind, *picks in edits:
        ids = [list(draft.headings)[pick % len(draft.headings)] for pick in picks if draft.headings]
        arguments = {"merge": [ids], "move": ids, "hide": ids[:1]}[kind]
        with contextlib.suppress(InputError):
            ids and getattr(reshape, kind)(draft, *arguments)
    mentions, leaves = draft.mentions("counted"), draft.leaves(*draft.tops)
    finest = np.where(mentions.subtopic == NO_TOPIC, mentions.topic, mentions.subtopic)
    assert len(set(zip(trained, finest, strict=True))) == len(set(trained))
    assert set(finest) - {NO_TOPIC} == set(leaves)
    for topic in draft.tops:
        assert len(mentions.of(topic)) == sum(len(mentions.of(leaf)) for leaf in draft.leaves(topic))
        assert draft.topic_map.similarity(topic, topic) == pytest.approx(1, abs=1e-3)
