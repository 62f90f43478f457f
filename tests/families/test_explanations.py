import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hintjax
from hintjax.analysis.result import Analysis
from hintjax.workdir.results import Fitted
from tests.models import WORDS, random_model
from tests.reviews import OPINIONS, THEMES, make_reviews, rows_of

sentences = st.lists(st.sampled_from([*WORDS[2:], "unseen", "!"]), min_size=1, max_size=70).map(" ".join)
texts = st.lists(sentences, max_size=5).map("\n".join)


def explained(model, *texts):
    return [record for _, record in Fitted(model, Analysis(model.target)).explain(rows_of(texts))]


def total(parts):
    return sum((np.array(list(part["contribution"].values())) for part in parts), np.zeros(3))


@pytest.mark.parametrize(("variant", "layers"), [(None, 0), (None, 1), (None, 4), ("paper", 1), ("paper", 2)])
@settings(max_examples=25)
@given(st.lists(texts, min_size=1, max_size=2))
def test_words_sentences_and_topics_each_add_up_to_the_scores(variant, layers, texts):
    # The long text holds every batch at one shape, so that it is compiled once.
    for record in explained(
        random_model(variant, model__graph_layers=layers), *texts, "w1 w2 w3 w4 " * 15 + "\nw5" * 9 + "\nw6 w7" * 4
    ):
        scores, base = (np.array(list(record[field].values())) for field in ("scores", "base"))
        words = [word for sentence in record["sentences"] for word in sentence["words"]]
        for parts in (words, record["sentences"], record["topics"]):
            np.testing.assert_allclose(total(parts) + base, scores, atol=1e-3)
        for sentence in record["sentences"]:
            np.testing.assert_allclose(total(sentence["words"]), total([sentence]), atol=1e-4)
        for group in record["topics"]:
            members = [record["sentences"][number] for number in group["sentences"]]
            assert {sentence["topic"] for sentence in members} == {group["topic"]}
            assert group["weight"] == pytest.approx(sum(sentence["importance"] for sentence in members))
        assert sum(group["weight"] for group in record["topics"]) == pytest.approx(1 if words else 0)
        assert abs(scores.sum()) < 1e-9
        if variant is None:
            assert list(record["probabilities"].values()) == pytest.approx(np.exp(scores) / np.exp(scores).sum())


def test_an_empty_document_gets_the_prior_and_a_warning():
    (record,) = explained(random_model(), " \n")
    assert record["probabilities"] == pytest.approx({"a": 0.5, "b": 0.3, "c": 0.2})
    assert (record["sentences"], record["main_topic"], record["base"]) == ([], None, record["scores"])
    assert "no words" in record["warnings"][0]


def test_a_sentence_of_function_words_has_no_topic():
    (record,) = explained(random_model(), "the the\nw3 the")
    assert [sentence["topic"] is None for sentence in record["sentences"]] == [True, False]
    assert {group["topic"] is None: group["words"] for group in record["topics"]} == {True: [], False: ["w3"]}
    assert record["contrast_topic"] is None


def test_a_sentences_label_is_what_it_would_get_alone():
    together, alone = explained(random_model(), "w1 w2 w3\nw9 w8", "w9 w8")
    assert together["sentences"][1]["probabilities"] == pytest.approx(alone["probabilities"], abs=1e-5)


def test_words_that_the_papers_recipe_does_not_read_bring_a_warning():
    (record,) = explained(random_model("paper"), "w1 w2\n" * 12)
    assert len(record["sentences"]) == 10
    assert "4 of the 24 words were not read" in record["warnings"][0]


@pytest.mark.parametrize("run", ["workdir", "lstm_workdir"])
def test_the_sentence_with_the_opinion_matters_most(run, request):
    workdir = request.getfixturevalue(run)
    texts, labels = make_reviews(30, seed=5)
    for record, label in zip(hintjax.load(workdir).explain(texts), labels, strict=True):
        best = max(record["sentences"], key=lambda sentence: sentence["contribution"][label])
        assert record["label"] == label
        assert record["text"][best["start"] : best["end"]].rstrip(".").split()[-1] in OPINIONS[label]


def test_the_main_topic_has_most_sentences_and_the_contrast_is_another(workdir):
    (record,) = hintjax.load(workdir).explain(
        ["The waiter was awful. There was a sofa. There was a lamp and a carpet."]
    )
    groups = {group["topic"]: group for group in record["topics"]}
    assert groups[record["main_topic"]]["sentences"] == [1, 2]
    assert set(groups[record["main_topic"]]["words"]) <= set(THEMES["room"])
    assert groups[record["contrast_topic"]]["sentences"] == [0]
