import shutil

import numpy as np
import openpyxl
import pytest

import hintjax
from hintjax.analysis.intervals import corrected
from hintjax.analysis.topics.learn.agreement import correction
from hintjax.cli import main
from hintjax.data.targets.metrics import share
from hintjax.errors import InputError
from tests.reviews import make_reviews


def as_a_person_would(rows):
    """This person files travel under the room."""
    return [row | {"topic": "room"} if row["topic"] == "travel" else row for row in rows]


def topics(model):
    return {one["clause"]: one["name"] for one in model.records("mentions")}


def test_checked_clauses_keep_the_answer_and_the_rest_learn_until_it_is_undone(named):
    before, sheet = named.describe_topics(), as_a_person_would(named.check(150))
    assert len({row["text"] for row in sheet}) == 150
    was = topics(named)
    now = topics(named.edit_topics(checked=sheet))
    assert all(now[row["text"]] == row["topic"] for row in sheet)
    unchecked = now.keys() - {row["text"] for row in sheet}
    assert all(now[text] == was[text].replace("travel", "room") for text in unchecked)
    assert not {row["text"] for row in named.check(100)} & {row["text"] for row in sheet}
    assert named.edit_topics(undo=True).describe_topics() == before


def test_agreement_with_a_person_who_answers_by_dice_is_that_of_chance(named):
    rng = np.random.default_rng(0)
    sheet = [row | {"topic": rng.choice(["food", "staff", "room", "travel"])} for row in named.check(200)]
    agreement = named.edit_topics(checked=sheet)._fitted.analysis.agreement
    assert (agreement["checks"], agreement["tone"]["value"]) == (200, 1)
    assert 120 <= agreement["random"] <= 130
    assert agreement["topic"]["low"] < 0.25 < agreement["topic"]["high"]


def test_rows_that_the_team_chose_teach_but_are_no_sample(named):
    rows = [{"text": text, "topic": "room"} for text in topics(named) if "parking" in text]
    named.edit_topics(checked=rows)
    assert "topic" not in named._fitted.analysis.agreement
    assert not any("corrections" in topic for topic in named.describe_topics())


def test_shares_move_toward_the_persons_and_their_intervals_hold_them(named):
    texts = make_reviews(300)[0]
    counted = next(one["reach"] for one in named.describe_topics() if one["name"] == "travel")
    sheet = [
        row | {"topic": "none"} if len(row["text"]) % 2 and row["topic"] == "travel" else row
        for row in named.check(200)
    ]
    theirs = {text for text, name in topics(named).items() if name == "travel" and not len(text) % 2}
    truth = np.mean([any(clause in text for clause in theirs) for text in texts])
    reach = next(one["reach"] for one in named.edit_topics(checked=sheet).describe_topics() if one["name"] == "travel")
    assert truth < counted["low"]
    assert reach["low"] < truth < reach["high"]


@pytest.mark.parametrize(("missed", "wrong"), [(0.0, 0.0), (0.05, 0.0), (0.01, 0.4), (0.05, 0.3)])
def test_corrected_intervals_hold_a_planted_share(missed, wrong):
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        model = rng.random((500, 4)) < 0.12
        person = np.where(model, rng.random(model.shape) > wrong, rng.random(model.shape) < missed)
        drawn, counted = rng.choice(model.size, 100), share(int(model.any(1).sum()), 500)
        decides = model.sum(1, keepdims=True) == model
        errors = (int((one & decides).flat[drawn].sum()) for one in (person > model, model > person))
        found = corrected(counted, correction(*errors, 100, 4, counted["value"], counted["value"]))
        held.append(found["low"] <= person.any(1).mean() <= found["high"])
    assert np.mean(held) >= 0.92


def test_each_topic_of_a_whole_document_goes_to_its_own_clause_in_later_rows_too(named):
    text = "There was a lamp and a sofa with a zebra. The pizza and the soup by the zebra were lovely."
    named.edit_topics(checked=[{"text": text, "topic": "food"}, {"text": text, "topic": "travel", "tone": "Negative"}])
    mentions = [one for sentence in named.explain([text])[0]["sentences"] for one in sentence["mentions"]]
    names = {topic["topic"]: topic["name"] for topic in named.describe_topics()}
    assert [(names[one["topic"]], one["tone"]) for one in mentions] == [("travel", "criticism"), ("food", "criticism")]


def test_an_answer_follows_a_merge_and_a_codebook_that_keeps_its_name(named):
    text = next(text for text, name in topics(named).items() if name == "food")
    named.edit_topics(checked=[{"text": text, "topic": "travel"}]).edit_topics(merge=["room", "travel"])
    assert topics(named)[text] == "room"
    named.edit_topics(codebook=[{"name": "Room", "examples": "lamp; taxi"}, {"name": "Meals", "examples": "pizza"}])
    assert topics(named)[text] == "Room"


def test_the_workbook_has_lists_and_comes_back_with_its_answers(workdir, tmp_path, capsys):
    run, path = shutil.copytree(workdir, tmp_path / "run"), tmp_path / "check.xlsx"
    assert main(["edit", f"--workdir={run}", "--rename=3==1+1;-2"]) == 0
    assert main(["check", f"--workdir={run}", "--count=60", f"--out={path}"]) == 0
    book = openpyxl.load_workbook(path)
    sheet = book["Check"]
    assert [cell.value for cell in sheet[1]][:3] == ["text", "topic", "tone"]
    assert [one.type for one in sheet.data_validations.dataValidation] == ["list", "list"]
    assert {cell.data_type for cell in book["Topics"]["A"]} == {"s"}
    row = next(row for row in sheet.iter_rows(min_row=2) if row[1].value != "=1+1;-2")
    row[1].value, row[1].data_type, row[2].value = "=1+1;-2", "s", "criticism"
    book.save(path)
    capsys.readouterr()
    assert main(["edit", f"--workdir={run}", f"--checked={path}"]) == 0
    assert "the model chose your topic for" in capsys.readouterr().out
    mention = next(one for one in hintjax.load(run).records("mentions") if one["clause"] == row[0].value)
    assert (mention["topic"], mention["tone"]) == (3, "criticism")
    assert main(["edit", f"--workdir={run}", f"--checked={path}"]) == 0
    assert "Nothing changed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"text": "The soup", "topic": "Fod"}], "row 1: No topic is called 'Fod'. The topics are"),
        ([{"text": "The soup", "topic": "food", "tone": "meh"}], "row 1: the tone is 'meh'"),
        ([{"comment": "The soup", "topic": "food"}], "no column 'text', only 'comment'"),
        ([{"text": "The soup", "topic": None}], "has no answers"),
        ([{"text": "...", "topic": "food"}], "any words"),
    ],
)
def test_a_bad_table_of_checks_says_where(named, rows, message):
    with pytest.raises(InputError, match=message):
        named.edit_topics(checked=rows)
