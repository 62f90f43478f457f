"""Small and odd corpora, and other languages. All texts are model-written and model-labelled."""

import itertools
import json
import logging

import numpy as np
import pytest

import hintjax
from hintjax.cli import main
from tests.reviews import LSTM, LSTM_FLAGS, make_reviews, write_reviews


def fit_lstm(texts, labels, **settings):
    return hintjax.HintClassifier(config=LSTM | {"report.examples": 0} | settings).fit(texts, labels)


def test_forty_documents_train_with_the_default_number_of_steps(tmp_path):
    flags = [flag for flag in LSTM_FLAGS if "epochs" not in flag]
    assert (
        main(["train", f"--data={write_reviews(tmp_path / 'a.jsonl', 40)}", f"--workdir={tmp_path / 'w'}", *flags]) == 0
    )
    assert hintjax.load(tmp_path / "w").score(*make_reviews(60, seed=3)) > 0.9
    assert "these figures are rough" in (tmp_path / "w" / "report.html").read_text()


def test_77_classes_of_one_sentence_documents_are_told_apart():
    names = ["".join(letters) + "o" for letters in itertools.product("bdfgklm", "aeiu", "nrs")][:77]
    texts = [
        f"{start} about my {name} card" for name in names for start in ("Help", "A question", "Tell me", "Write", "So")
    ]
    labels = np.repeat(names, 5)
    wider = {"model.lstm_units": 32, "model.node_units": 50, "model.attention_units": 50, "train.epochs": 30}
    model = fit_lstm(texts, labels, **wider, **{"train.vector_learning_rate": 0.03})
    assert model.score([f"Write about my {name}" for name in names], names) > 0.8
    assert len(model.explain(["Help"])[0]["scores"]) == 77


def test_a_class_with_one_example_is_trained_on_and_named(tiny, caplog):
    texts, labels = make_reviews(90)
    with caplog.at_level(logging.WARNING, "hintjax"):
        model = hintjax.HintClassifier(config=tiny).fit(
            [*texts, "The taxi was neither here nor there."], [*labels, "mixed"]
        )
    assert model.classes_.tolist() == ["mixed", "neg", "pos"]
    assert "'mixed'" in caplog.text


def test_fewer_words_than_topics_is_said_and_still_trains(caplog):
    texts = [" ".join([word] * count) for count in range(1, 31) for word in ("good soup", "awful soup")]
    with caplog.at_level(logging.WARNING, "hintjax"):
        model = fit_lstm(texts, ["pos", "neg"] * 30, **{"model.topics": 10, "train.epochs": 20})
    assert "too few distinct topic words" in caplog.text
    assert model.predict(["good soup good soup", "awful soup awful soup"]).tolist() == ["pos", "neg"]


def test_texts_without_words_are_refused(tiny):
    for config in (tiny, LSTM):
        with pytest.raises(hintjax.InputError, match="no words"):
            hintjax.HintClassifier(config=config).fit(["." * count for count in range(1, 21)], ["a", "b"] * 10)


@pytest.mark.parametrize(
    ("template", "things", "opinions", "function_words"),
    [
        (
            "Der {} und die {} waren {}.",
            "Kellner Suppe Nudeln Teppich Fenster",
            "herrlich furchtbar",
            "der und die waren",
        ),
        ("{}和{}是{}的。", "服务员 面条 房间 地毯 窗户", "美好 糟糕", "和 是 的"),
        ("{} और {} {} है।", "खाना कमरा खिड़की रोटी चावल", "बढ़िया ख़राब", "और है"),
    ],
)
def test_other_languages_train_and_keep_function_words_out_of_topics(template, things, opinions, function_words):
    pairs = list(itertools.permutations(things.split(), 2))
    texts = [template.format(*pair, opinion) * n for n in (1, 2, 3) for pair in pairs for opinion in opinions.split()]
    model = fit_lstm(texts, ["pos", "neg"] * 60, **{"train.epochs": 12})
    words = {word for topic in model.describe_topics() for word in topic["words"]}
    assert model.score(texts[:40], ["pos", "neg"] * 20) == 1
    assert len(words) >= 5
    assert not words & set(function_words.split())


def test_a_50000_word_document_is_explained_whole_in_4_gib(workdir, lstm_workdir, tmp_path, spawn):
    text = " ".join(make_reviews(2200, seed=1)[0])
    (tmp_path / "long.jsonl").write_text(json.dumps({"text": text}) + "\n")
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
from hintjax.cli import main
folder, *runs = sys.argv[1:]
for n, run in enumerate(runs):
    assert main(["explain", f"--workdir={run}", f"--data={folder}/long.jsonl", f"--out={folder}/{n}.jsonl"]) == 0
"""
    process = spawn("-c", script, tmp_path, workdir, lstm_workdir)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    for name in ("0.jsonl", "1.jsonl"):
        record = json.loads((tmp_path / name).read_text())
        words = [word for sentence in record["sentences"] for word in sentence["words"]]
        assert len(words) == len(text.split()) > 50_000
        total = record["base"]["pos"] + sum(word["contribution"]["pos"] for word in words)
        assert total == pytest.approx(record["scores"]["pos"], abs=1e-3)
