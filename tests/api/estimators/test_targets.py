"""Ratings, tags and no labels, in Python and through the commands, under both recipes."""

import csv
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils import estimator_checks

import hintjax
from hintjax.cli import main
from tests.api.estimators.keeping import assert_kept_whole
from tests.reviews import LSTM, assert_adds_up, make_reviews, read_lines

TEXTS, CLASSES = make_reviews(240)
STARS = [
    1 + ("lovely" in text or "wonderful" in text) + 3 * (label == "pos")
    for text, label in zip(TEXTS, CLASSES, strict=True)
]
TAGS = pd.DataFrame({"staff": np.array(CLASSES) == "neg", "also": ["There" in text for text in TEXTS]}).astype(int)
SHOPS = pd.DataFrame({"shop": ["north" if label == "neg" else "south" for label in CLASSES]})


@pytest.fixture(scope="module", params=["pretrained", "lstm"])
def config(request, tiny):
    return tiny if request.param == "pretrained" else LSTM | {"train.epochs": 12, "report.examples": 2}


def through_every_command(model, folder, labels, capsys):
    """The saved model's JSON predictions and measures. The other commands must write something."""
    assert_kept_whole(model, folder / "run")
    table = pd.DataFrame({"text": TEXTS[:20], **({} if labels is None else {"label": labels[:20]})})
    table.to_csv(folder / "new.csv", index=False)
    flags = [f"--workdir={folder / 'run'}", f"--data={folder / 'new.csv'}"]
    for command, name in (("predict", "p.jsonl"), ("predict", "p.xlsx"), ("explain", "e.html"), ("topics", "t.xlsx")):
        assert main([command, *flags, f"--out={folder / name}"]) == 0
    assert main(["explain", *flags]) == main(["topics", *flags]) == 0
    assert main(["eval", *flags]) == main(["audit", flags[0]]) == (2 if labels is None else 0)
    capsys.readouterr()
    measured = labels is not None and main(["eval", *flags, "--json"]) == 0 and json.loads(capsys.readouterr().out)
    return read_lines(folder / "p.jsonl"), measured


def test_a_rating_is_predicted_and_explained_in_its_own_units(config, tmp_path, capsys):
    model = hintjax.HintRegressor(config=config).fit(TEXTS, [None, *STARS[1:]])
    found = model.predict(TEXTS)
    assert np.abs(found - STARS).mean() < 0.3
    for why, rating in zip(model.explain([*TEXTS[:3], ""]), [*found[:3], np.mean(STARS[1:])], strict=True):
        assert_adds_up(why)
        assert why["scores"] == {"rating": pytest.approx(why["rating"], abs=1e-4)}
        assert why["rating"] == pytest.approx(rating, abs=0.05)
    predicted, measured = through_every_command(model, tmp_path, [f"{stars} stars" for stars in STARS], capsys)
    assert [one["rating"] for one in predicted] == pytest.approx(found[:20], abs=1e-4)
    assert {one["label"] for one in predicted} <= {1, 4, 5}
    assert measured["mean_absolute_error"] == pytest.approx(np.abs(found - STARS)[:20].mean(), abs=1e-4)
    assert isinstance(hintjax.load(tmp_path / "run"), hintjax.HintRegressor)


def test_each_tag_has_its_own_probability_and_explanation(config, tmp_path, capsys):
    model = hintjax.HintClassifier(config=config).fit(TEXTS, TAGS)
    assert model.classes_.tolist() == ["staff", "also"]
    assert model.score(TEXTS, TAGS) > 0.95
    both, neither = model.explain([TEXTS[TAGS.sum(axis=1).argmax()], TEXTS[TAGS.sum(axis=1).argmin()]])
    assert (both["labels"], neither["labels"]) == (["staff", "also"], [])
    assert sum(both["probabilities"].values()) > 1.5
    assert_adds_up(both)
    cells = [";".join(TAGS.columns[line > 0]) or "none" for line in TAGS.to_numpy()]
    predicted, measured = through_every_command(model, tmp_path, cells, capsys)
    assert [one["labels"] for one in predicted] == [
        TAGS.columns[line > 0].tolist() for line in model.predict(TEXTS[:20])
    ]
    assert measured["micro_f1"] > 0.9 and set(measured["per_class"]) == {"staff", "also"}


def test_topics_need_no_labels_and_are_counted_by_group(config, tmp_path, capsys):
    model = hintjax.HintTopics(config=config | {"train.epochs": 1}).fit(TEXTS, columns=SHOPS)
    shares, topics = model.transform(TEXTS), model.describe_topics()
    assert (shares > 0).sum(0).tolist() == [topic["documents"] for topic in topics]
    assert topics[0]["contribution"] == {}
    groups = pd.DataFrame(model.records("groups", by="shop"))
    assert groups.groupby("topic")["documents"].sum().eq(240).all()
    predicted, _ = through_every_command(model, tmp_path, None, capsys)
    assert [-1 if one["main_topic"] is None else one["main_topic"] for one in predicted] == model.predict(
        TEXTS[:20]
    ).tolist()


def test_audit_puts_flipped_labels_first_and_unlabelled_rows_last_in_the_type_given(config, tmp_path):
    labels = [int(label == "pos") ^ (number in (5, 99)) for number, label in enumerate(CLASSES)]
    model = hintjax.HintClassifier(config=config | {"train.epochs": 1}).fit(TEXTS, [*labels[:-3], None, "", np.nan])
    found = model.audit()
    assert sorted((row["id"], row["label"], row["suggested"]) for row in found[:2]) == [(5, 0, 1), (99, 1, 0)]
    assert found[0]["text"] == TEXTS[found[0]["id"]] and found[1]["doubt"] > 0.5 > found[2]["doubt"]
    assert sorted((row["id"], row["label"]) for row in found[-3:]) == [(237, None), (238, None), (239, None)]
    assert_kept_whole(model, tmp_path / "run")
    for name in ("audit.csv", "audit.xlsx"):
        assert main(["audit", f"--workdir={tmp_path / 'run'}", f"--out={tmp_path / name}"]) == 0
    rows = list(csv.DictReader((tmp_path / "audit.csv").open(encoding="utf-8-sig")))
    assert [int(row["id"]) for row in rows] == [row["id"] for row in found]
    assert openpyxl.load_workbook(tmp_path / "audit.xlsx").active["E2"].value == pytest.approx(found[0]["doubt"])


def test_a_baseline_says_that_it_predicts_classes_alone():
    with pytest.raises(hintjax.InputError, match="baselines predict classes"):
        hintjax.HintRegressor(config={"model.name": "cnn"}).fit(TEXTS, STARS)


def test_spellings_of_one_class_are_merged_as_on_the_command_line(caplog):
    labels = [label.upper() if number == 3 else label for number, label in enumerate(CLASSES)]
    assert hintjax.HintClassifier(config={"model.name": "linear"}).fit(TEXTS, labels).classes_.tolist() == [
        "neg",
        "pos",
    ]
    assert "differ only in spelling" in caplog.text


@pytest.mark.parametrize(
    "estimator", [hintjax.HintClassifier(), hintjax.HintRegressor(3), hintjax.HintTopics()], ids=repr
)
def test_scikit_learns_checks_that_apply_to_text(estimator):
    with pytest.warns(Warning, match="which requires input"):
        estimator_checks.check_estimator(estimator)
    for name in (
        *("no_attributes_set_in_init", "parameters_default_constructible", "get_params_invariance", "set_params"),
        *("estimator_repr", "valid_tag_types", "mixin_order", "do_not_raise_errors_in_init_or_set_params"),
    ):
        getattr(estimator_checks, f"check_{name}")(type(estimator).__name__, clone(estimator))
    kinds = is_classifier(estimator), is_regressor(estimator)
    assert kinds == (isinstance(estimator, hintjax.HintClassifier), isinstance(estimator, hintjax.HintRegressor))
    with pytest.raises(estimator_checks.NotFittedError):
        estimator.predict(["soup"])
