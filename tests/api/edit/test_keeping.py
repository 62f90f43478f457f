"""What `train --overwrite` keeps."""

import shutil
from pathlib import Path

import pytest

import hintjax
from hintjax.cli import main
from tests.reviews import THEMES, write_reviews


def coding(model):
    return {one["clause"]: (one["name"], one["subtopic"]) for one in model.records("mentions")}


@pytest.fixture
def run(named, tmp_path):
    named.edit_topics(move={"travel": "room"}, hide="staff", add={"Cheese": ["The cheese", "cheese and cheese"]})
    named.edit_topics(checked=[row | {"topic": "food"} if not n else row for n, row in enumerate(named.check(60))])
    named.save(tmp_path / "run")
    return tmp_path / "run"


def test_names_edits_and_checks_survive_more_rows_and_can_still_be_undone(run, tiny_flags, tmp_path):
    before, more = hintjax.load(run), write_reviews(tmp_path / "more.jsonl", 340)
    assert main(["train", f"--data={more}", f"--workdir={run}", "--overwrite", *tiny_flags]) == 0
    after = hintjax.load(run)
    assert coding(before).items() <= coding(after).items()
    assert after._fitted.analysis.agreement["topic"]["value"] > 0.8
    after.edit_topics(undo=True).edit_topics(undo=True)
    assert sorted(topic["name"] for topic in after.describe_topics()) == sorted(THEMES)


def test_edits_survive_a_damaged_table(run, reviews, tiny_flags):
    before = coding(hintjax.load(run))
    (run / "mentions.npz").unlink()
    assert main(["train", f"--data={reviews}", f"--workdir={run}", "--overwrite", *tiny_flags]) == 0
    assert coding(hintjax.load(run)) == before


def test_edits_that_cannot_be_kept_stop_the_run_until_they_are_given_up(run, reviews, tiny_flags, capsys):
    command = [
        "train",
        f"--data={reviews}",
        f"--workdir={run}",
        "--overwrite",
        *tiny_flags[1:],
        "--config.model.topics=3",
    ]
    before = coding(hintjax.load(run))
    assert main(command) == 2
    assert "--new_topics" in capsys.readouterr().err
    assert coding(hintjax.load(run)) == before
    assert main([*command, "--new_topics"]) == 0
    assert hintjax.load(run)._fitted.analysis.edits is None
    assert len(hintjax.load(run).describe_topics()) == 3


def test_the_last_releases_edits_are_kept_by_their_examples(reviews, tiny_flags, tmp_path):
    run = shutil.copytree(Path(__file__).parents[2] / "released/format-2/pretrained-edited", tmp_path / "run")
    before = hintjax.load(run)
    assert main(["train", f"--data={reviews}", f"--workdir={run}", "--overwrite", *tiny_flags[1:]]) == 0
    names = [[topic["name"] for topic in model.describe_topics()] for model in (before, hintjax.load(run))]
    assert names[0] == names[1]
