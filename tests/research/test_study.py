"""The ratings here are made up by the test."""

import json
import re
import shutil

import pytest

import hintjax
from hintjax.cli import main
from hintjax.research.study import _blind_view


@pytest.fixture(scope="module")
def study(workdir, reviews, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("study")
    assert main(["train", f"--data={reviews}", f"--workdir={tmp_path / 'rival'}", "--config.model.name=linear"]) == 0
    flags = [f"--workdir={workdir}", f"--workdir={tmp_path / 'rival'}", f"--data={reviews}", f"--out={tmp_path / 's'}"]
    assert main(["study", "make", *flags, "--documents=4", "--raters=2"]) == 0
    assert main(["study", "make", *flags]) == 2
    return tmp_path / "s"


def test_pages_hide_the_models_shuffle_the_items_and_show_topics_in_stage_two(study):
    first, second, later = (
        (study / name).read_text() for name in ("rater-1/stage-1.html", "rater-2/stage-1.html", "rater-1/stage-2.html")
    )
    orders = [re.findall(r"item-\d+", page) for page in (first, second, (study / "rater-1/sheet.csv").read_text())]
    assert orders[0] == orders[2] != orders[1]
    assert sorted(orders[0]) == sorted(orders[1]) == sorted(json.loads((study / "key.json").read_text()))
    assert not re.search("rival|tiny", first + later)
    assert (first.count("Main topic"), later.count("Main topic")) == (0, 4)


def test_a_sentence_against_the_label_gets_no_bar(workdir):
    (record,) = hintjax.load(workdir).explain(["The waiter was awful. The food was good. We left."])
    for sentence, push in zip(record["sentences"], (2, -3, 1), strict=True):
        sentence["contribution"][record["label"]] = push
    assert [sentence["bar"] for sentence in _blind_view(record)["sentences"]] == [1, 0, 0.5]


def test_returned_sheets_give_means_and_kappa(study, tmp_path, capsys):
    study = shutil.copytree(study, tmp_path / "s")
    assert main(["study", "score", f"--sheets={study}"]) == 2
    assert "has a rating yet" in capsys.readouterr().err
    key = json.loads((study / "key.json").read_text())
    for rater, flipped in ((1, (5, 1)), (2, (1, 5))):
        lines = [
            f"{code};{4 if (rival := 'rival' in item['model']) else 2};{flipped[rival]};" for code, item in key.items()
        ]
        (study / f"rater-{rater}" / "sheet.csv").write_text(
            "item;correctness;faithfulness;informativeness\n" + "\n".join(lines)
        )
    assert main(["study", "score", f"--sheets={study}", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    rival = next(means for name, means in found["models"].items() if "rival" in name)
    assert [one["mean"] for one in rival.values()] == [4, 3, None]
    assert found["kappa"] == {"correctness": 1, "faithfulness": -1, "informativeness": None}
    (study / "rater-2" / "sheet.csv").write_text("item,correctness\nitem-1,7\n")
    assert main(["study", "score", f"--sheets={study}"]) == 2
    assert "rater-2/sheet.csv, row 2: correctness is '7'" in capsys.readouterr().err
