import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import hintjax
from hintjax.cli import main
from hintjax.encoders.frozen.group import Encoders
from tests.reviews import make_reviews, write_reviews


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label", "date", "branch"), *rows])
    return path


def month(number, count):
    texts, labels = make_reviews(count, seed=number)
    return [
        (*row, f"{13 + n % 9}/0{number}/2024", "ab"[n % 2]) for n, row in enumerate(zip(texts, labels, strict=True))
    ]


@pytest.fixture(scope="module")
def january(tmp_path_factory, tiny_flags):
    folder = tmp_path_factory.mktemp("january")
    data = write(folder / "january.csv", [*month(1, 60), ("Good", "pos", "20/01/2024", "a")])
    assert main(["train", f"--data={data}", f"--workdir={folder / 'run'}", *tiny_flags]) == 0
    return folder / "run"


@pytest.fixture
def run(january, tmp_path):
    return shutil.copytree(january, tmp_path / "run")


def table(run):
    return hintjax.load(run)._fitted.analysis.mentions


def test_earlier_rows_keep_their_coding_and_the_months_can_be_compared(run, tmp_path, capsys):
    before = hintjax.load(run).records("mentions")
    assert main(["add", f"--workdir={run}", f"--data={write(tmp_path / 'february.csv', month(2, 45))}"]) == 0
    assert "Added 45 rows. The table now has 106." in capsys.readouterr().out
    model = hintjax.load(run)
    assert model.records("mentions")[: len(before)] == before
    assert len(set(table(run).ids)) == 106
    found = model.change(by="date", before="2024-01", after="2024-02")
    assert (found["before"]["documents"], found["after"]["documents"]) == (61, 45)
    np.testing.assert_allclose(table(run).predictions[61:], model.predict_proba(make_reviews(45, 2)[0]), atol=1e-5)


def test_an_export_of_all_months_adds_and_encodes_only_the_new_rows(run, tmp_path, monkeypatch, capsys):
    rows = [*month(1, 60), *[("Good", "pos", "20/01/2024", "a")] * 2, *month(2, 9)]
    command = ["add", f"--workdir={run}", f"--data={write(tmp_path / 'all.csv', rows)}"]
    assert main(command) == 0
    assert "Left out 61 rows" in capsys.readouterr().out
    assert table(run).texts[61:] == [row[0] for row in rows[61:]]
    monkeypatch.setattr(Encoders, "clauses", None)
    assert main(command) == 0
    assert "Nothing was added" in capsys.readouterr().out


def test_training_further_does_not_drop_the_added_rows(run, january, tmp_path, tiny_flags, capsys):
    assert main(["add", f"--workdir={run}", f"--data={write(tmp_path / 'february.csv', month(2, 3))}"]) == 0
    flags = [f"--data={january.parent / 'january.csv'}", f"--workdir={run}", *tiny_flags, "--config.train.epochs=3"]
    assert main(["train", *flags]) == 2
    assert "the 3 rows that `add` appended" in capsys.readouterr().err
    assert len(table(run)) == 64


def test_a_short_answer_like_an_earlier_one_is_a_new_persons(run, tmp_path):
    rows = [("Good", "pos", "20/01/2024", "a"), *month(2, 3)]
    assert main(["add", f"--workdir={run}", f"--data={write(tmp_path / 'few.csv', rows)}"]) == 0
    assert len(table(run)) == 65


def test_rows_with_ids_are_known_by_them(workdir, tmp_path):
    run = shutil.copytree(workdir, tmp_path / "run")
    assert main(["add", f"--workdir={run}", f"--data={write_reviews(tmp_path / 'more.jsonl', 310)}"]) == 0
    assert table(run).ids == [f"r{number}" for number in range(310)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("The soup", "maybe", "13/02/2024", "a"), "has the label 'maybe'"),
        (("The soup", "pos", "01/02/2024", "a"), "--dates=dmy"),
    ],
)
def test_a_row_that_could_be_misread_stops_it(run, tmp_path, capsys, row, message):
    assert (
        main(["add", f"--workdir={run}", f"--data={write(tmp_path / 'odd.csv', [row, (row[0], 'neg', *row[2:])])}"])
        == 2
    )
    assert message in capsys.readouterr().err
    assert len(table(run)) == 61


def test_scores_on_another_scale_are_refused(tiny):
    texts = make_reviews(40)[0]
    model = hintjax.HintRegressor(config=tiny).fit(texts[:30], [1, 4, 5] * 10)
    with pytest.raises(hintjax.InputError, match="has the score 9, and the table's run from 1 to 5"):
        model.add(texts[30:33], [3, 9, 10])


@pytest.mark.parametrize("name", ["pretrained-edited", "hint"])
def test_the_last_releases_models_take_rows_and_checks(name):
    model = hintjax.load(Path(__file__).parents[1] / "released/format-2" / name)
    before, other = model.records("mentions"), model.describe_topics()[-1]["name"]
    model.add(make_reviews(6, seed=4)[0])
    assert model.records("mentions")[: len(before)] == before
    row = next(row for row in model.check(20) if row["topic"] != other)
    model.edit_topics(checked=[row | {"topic": other}])
    assert {one["name"] for one in model.records("mentions") if one["clause"] == row["text"]} == {other}


def test_an_estimator_adds_under_its_edits(workdir):
    model = hintjax.load(workdir).edit_topics(merge=[0, 1], rename={0: "Both"})
    texts, labels = make_reviews(30, seed=9)
    alone, before = model.describe_topics(texts, labels), model.describe_topics()
    for old, new, whole in zip(before, alone, model.add(texts, labels).describe_topics(), strict=True):
        assert (whole["name"], whole["documents"]) == (old["name"], old["documents"] + new["documents"])
