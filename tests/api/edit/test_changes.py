import csv
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import hintjax
from hintjax.api.analyse import topics_of, with_news
from hintjax.api.edit.codebook import read_codebook
from hintjax.api.read import open_model, typed_rows
from hintjax.cli import main
from hintjax.errors import InputError
from tests.reviews import THEMES, make_reviews


def topic_of(model, subject):
    return next(topic for topic in model.describe_topics() if THEMES[subject][0] in topic["words"])


def test_names_are_phrases_of_each_subject(model):
    for subject, words in THEMES.items():
        assert set(topic_of(model, subject)["name"].lower().split()) & set(words)


def test_edits_reach_new_rows_move_no_score_and_are_undone(model):
    texts, trained = make_reviews(12, seed=3)[0], model.describe_topics()
    room, travel, food = (topic_of(model, subject) for subject in ("room", "travel", "food"))
    before = model.explain(texts)
    model.edit_topics(merge=[[room["topic"], travel["topic"]]], rename={room["topic"]: "Place"}, hide=food["topic"])
    assert topic_of(model, "staff")["topic"] in {topic["topic"] for topic in model.describe_topics()}
    (place,) = (topic for topic in model.describe_topics() if topic["name"] == "Place")
    assert place["share"] == pytest.approx(room["share"] + travel["share"])
    becomes = {travel["topic"]: room["topic"], food["topic"]: None}
    for old, new in zip(before, model.explain(texts), strict=True):
        assert new["scores"] == old["scores"]
        assert [s["topic"] for s in new["sentences"]] == [becomes.get(s["topic"], s["topic"]) for s in old["sentences"]]
    model.edit_topics(undo=True)
    assert model.describe_topics() == trained


def test_a_split_parts_two_merged_subjects_again(model):
    room, travel = topic_of(model, "room"), topic_of(model, "travel")
    model.edit_topics(merge=[room["topic"], travel["topic"]], split=room["topic"])
    assert {topic_of(model, subject)["topic"] for subject in ("room", "travel")} == {room["topic"], 4}
    assert topic_of(model, "travel")["share"] == travel["share"]


def test_a_codebook_without_ids_sorts_every_sentence(model):
    model.edit_topics(codebook=[{"name": name, "examples": "; ".join(words[:3])} for name, words in THEMES.items()])
    assert sorted(topic["name"] for topic in model.describe_topics()) == sorted(THEMES)
    right = [any(word in one["sentence"] for word in THEMES[one["name"]]) for one in model.records("mentions")]
    assert np.mean(right) > 0.95


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rename": {0: "Fine"}, "hide": [9]}, "no topic 9"),
        ({"merge": [[1, 1]]}, "two or more"),
        ({"rename": {0: "Same", 1: "same"}}, "--merge=0,1"),
        ({"codebook": []}, "lists no topics"),
        ({"hide": [0, 1, 2, 3]}, "leave no topic"),
        ({"undo": True}, "nothing to undo"),
    ],
)
def test_a_bad_edit_says_why_and_changes_nothing(model, change, message):
    before = pickle.dumps(model)
    with pytest.raises(InputError, match=message):
        model.edit_topics(**change)
    assert pickle.dumps(model) == before


def test_the_spreadsheet_round_trip(workdir, tmp_path, capsys):
    run, book = shutil.copytree(workdir, tmp_path / "run"), tmp_path / "codebook.csv"
    assert main(["edit", f"--workdir={run}", "--rename=3==1+1;-2"]) == 0
    for path in (tmp_path / "codebook.xlsx", book):
        assert main(["topics", f"--workdir={run}", f"--out={path}"]) == 0
        assert main(["edit", f"--workdir={run}", f"--codebook={path}"]) == 0
        assert "Nothing changed" in capsys.readouterr().out
    rows = [(one.topic, "Both" if one.topic < 2 else one.name) for one in read_codebook(book)]
    with book.open("w", newline="") as file:
        csv.writer(file).writerows([("topic", "name"), *sorted(rows)])
    for _ in range(2):
        assert main(["edit", f"--workdir={run}", f"--codebook={book}"]) == 0
        names = {topic["topic"]: topic["name"] for topic in open_model(run).topics}
        assert (list(names), names[0], names[3]) == ([0, 2, 3], "Both", "=1+1;-2")


def test_a_model_of_the_first_release_is_renamed_and_otherwise_says_to_retrain():
    old = hintjax.load(Path(__file__).parents[2] / "released/format-1/run")
    trained = old.describe_topics()
    old.edit_topics(rename={0: "First"}, hide=1)
    assert old.describe_topics() == [trained[0] | {"name": "First"}, *trained[2:]]
    with pytest.raises(InputError, match="Retrain"):
        old.edit_topics(split=0)


def test_a_month_of_complaints_shows_which_topics_rose_and_fell(model, workdir):
    fitted, texts = open_model(workdir), make_reviews(90, seed=5)[0][::3]
    news = with_news(fitted, topics_of(fitted, typed_rows(texts))).news
    moved = {change["topic"]: change["change"] for change in news["changes"] if change["change"] != "same"}
    assert moved == {topic_of(model, "staff")["topic"]: "rose", topic_of(model, "food")["topic"]: "fell"}
