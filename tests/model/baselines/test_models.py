"""Every kind of model goes through the same commands."""

import functools
import json
import logging
import re

import jax
import numpy as np
import pytest

import hintjax
from hintjax.cli import main
from hintjax.config.keys import from_dict, unused_keys
from hintjax.workdir.checkpoints import saved_steps
from tests.reviews import LSTM, LSTM_FLAGS, OPINIONS, THEMES, make_reviews, read_lines

SMALL = {"model.filters": 8, "model.mask_words": 4, "train.pretrained_learning_rate": 0.005, "train.epochs": 8}
REPORTED = ("han", "bert-vmask", "linear")  # with examples in the report, which compile another shape of explanation
KINDS = {
    "cnn": ({"model.name": "cnn"}, None),
    "lstm-mean": ({"model.name": "lstm", "model.pooling": "mean", "train.weight_decay": 0.1}, None),
    "lstm_attention": ({"model.name": "lstm_attention"}, "importance"),
    "han": ({"model.name": "han"}, "importance"),
    "scholar": ({"model.name": "scholar"}, None),
    "linear": ({"model.name": "linear"}, "contribution"),
    "cnn-vmask": ({"model.name": "cnn", "model.mask": "vmask"}, "importance"),
    "cnn-l2x": ({"model.name": "cnn", "model.mask": "l2x"}, "importance"),
    "lstm-iba": ({"model.name": "lstm", "model.mask": "iba"}, "importance"),
    "bert-vmask": ({"model.name": "bert", "model.mask": "vmask"}, "importance"),
    "hint-transformer": ({"model.encoder": "transformer"}, "contribution"),
}
TEXTS, LABELS = make_reviews(24, seed=4)


def fit(tiny_bert, settings):
    config = LSTM | SMALL | {"model.pretrained": str(tiny_bert)} | settings
    for key in unused_keys(from_dict(config)):
        del config[key]
    return hintjax.HintClassifier(config=config).fit(*make_reviews(200))


@functools.cache
def fitted(tiny_bert, kind):
    return fit(tiny_bert, KINDS[kind][0] | ({} if kind in REPORTED else {"report.examples": 0}))


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_ignores_its_neighbours_survives_saving_and_explains_what_it_can(kind, tiny_bert, tmp_path, capsys):
    model, field = fitted(tiny_bert, kind), KINDS[kind][1]
    assert model.score(TEXTS, LABELS) > 0.9
    assert ("linear" in model.metrics_) == (kind != "linear")

    among_others = model.predict_proba([*TEXTS[:3], "", " ".join(TEXTS[:7]), *TEXTS])
    for text, expected in zip(TEXTS[:3], among_others, strict=False):
        np.testing.assert_allclose(model.predict_proba([text])[0], expected, atol=1e-5)
    np.testing.assert_allclose(among_others[3], [1 / 3, 2 / 3], atol=0.01)

    model.save(tmp_path / "saved")
    np.testing.assert_array_equal(
        hintjax.load(tmp_path / "saved").predict_proba(TEXTS[:1]), model.predict_proba(TEXTS[:1])
    )

    flags = [f"--workdir={tmp_path / 'saved'}", f"--text={TEXTS[0]}", "--text=?"]
    assert main(["predict", *flags, f"--out={tmp_path / 'x.csv'}"]) == 0
    if field is None:
        assert main(["explain", *flags]) == 2
        assert "no word importances of its own" in capsys.readouterr().err
        return
    for out in ([], [f"--out={tmp_path / 'x.html'}"], [f"--out={tmp_path / 'x.jsonl'}"]):
        assert main(["explain", *flags, *out]) == 0
    record = read_lines(tmp_path / "x.jsonl")[0]
    words = [word for sentence in record["sentences"] for word in sentence["words"]]
    assert [TEXTS[0][word["start"] : word["end"]] for word in words] == TEXTS[0].replace(".", "").split()[: len(words)]
    assert len(words) == 40 or record["warnings"]
    assert ("topics" in record) == (kind == "hint-transformer")
    if field == "contribution":
        total = record["base"]["neg"] + sum(word["contribution"]["neg"] for word in words)
        assert total == pytest.approx(record["scores"]["neg"], abs=1e-3)
    elif "vmask" not in kind and "iba" not in kind:
        assert sum(word["importance"] for word in words) == pytest.approx(1, abs=1e-4)


def test_vmask_keeps_the_words_that_tell_the_label(tiny_bert, tmp_path):
    fit(tiny_bert, KINDS["cnn-vmask"][0] | {"train.epochs": 4, "report.examples": 0}).save(tmp_path)
    words = json.loads((tmp_path / "words.json").read_text())
    telling = {*OPINIONS["neg"], *OPINIONS["pos"], *THEMES["food"], *THEMES["staff"]}
    assert {one["word"] for one in words[:6]} <= telling
    assert words[0]["importance"] > words[-1]["importance"] + 0.1


def test_scholar_lists_its_topics_and_others_say_that_they_have_none(tiny_bert):
    topics = fitted(tiny_bert, "scholar").describe_topics()
    complaint = max(topics, key=lambda topic: topic["drive_by_class"]["neg"])
    assert set(complaint["words"][:5]) <= {*THEMES["staff"], *OPINIONS["neg"]}
    assert sum(topic["share"] for topic in topics) == pytest.approx(1)
    with pytest.raises(hintjax.InputError, match="linear model has no topics"):
        fitted(tiny_bert, "linear").describe_topics()


def test_bert_resumes_without_its_pretrained_folder_and_warns_of_words_past_its_limit(reviews, tiny_bert, tmp_path):
    (tmp_path / "bert").symlink_to(tiny_bert)
    flags = ["train", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *LSTM_FLAGS, "--config.model.name=bert"]
    flags += [f"--config.model.pretrained={tmp_path / 'bert'}", "--config.model.mask=l2x"]
    assert main([*flags, "--config.train.max_steps=2"]) == 0
    (tmp_path / "bert").unlink()
    assert main([*flags, "--config.train.max_steps=4"]) == 0
    assert saved_steps(tmp_path / "run" / "checkpoints") == [2, 4]
    (record,) = hintjax.load(tmp_path / "run").explain(["good " * 120])
    assert record["warnings"] == [
        "22 of the 120 words were not read (the transformer reads 100 word pieces of a document)."
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model.mask": "vmask"}, "goes with model.name cnn, lstm or bert"),
        ({"model.name": "cnn", "model.encoder": "transformer"}, "model.encoder is HINT's"),
        ({"model.name": "bert", "model.pretrained": "tests"}, "has no config.json"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(tiny_bert, settings, message):
    with pytest.raises(hintjax.InputError, match=message):
        fit(tiny_bert, settings)


@pytest.mark.parametrize(("kind", "shown"), [("bert-vmask", True), ("hint-transformer", True), ("han", False)])
def test_a_transformer_says_how_far_it_has_got_within_one_call(kind, shown, tiny_bert, caplog, monkeypatch):
    model = fitted(tiny_bert, kind)
    monkeypatch.setattr("hintjax.progress._QUIET_SECONDS", -1)
    monkeypatch.setattr("hintjax.progress._LOOK_SECONDS", 1000)
    three_batches = np.split(np.arange(len(TEXTS)), 3 * jax.local_device_count())
    monkeypatch.setattr("hintjax.model.batching.batches._cut_by_budget", lambda _: three_batches)
    with caplog.at_level(logging.INFO, logger="hintjax"):
        model.predict(TEXTS)
    done = re.findall(r"Running the encoder: (\d+) of 24 documents", caplog.text)
    assert done == (["16", "24"] if shown else [])
