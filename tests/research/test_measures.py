"""Each measure on a case worked out by hand, and on a planted good ranking beside a bad one."""

import dataclasses
import json

import numpy as np
import pytest

from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.research.measures import coherence, deletion, posthoc, rationales
from hintjax.research.measures.rankings import Rankings
from hintjax.text.ragged import owners
from tests.models import documents_of, random_model
from tests.reviews import make_reviews, write_eraser

GOOD, NOISE = 2, 3
ONE = documents_of([[[GOOD, NOISE], [GOOD, NOISE]]])
RIGHT, WRONG = np.array([4.0, 1, 3, 0]), np.array([0.0, 4, 1, 3])


def predict(documents):
    """p(class 1) is 0.4, and 0.2 more for each good word."""
    chance = 0.4 + 0.2 * np.bincount(owners(documents.word_counts), documents.tokens == GOOD, len(documents))
    return np.stack([1 - chance, chance], -1)


class Planted:
    predictions, vocabulary = staticmethod(predict), range(10)


def test_faithfulness():
    good, bad = (deletion.faithfulness(predict, ONE, ranking) for ranking in (RIGHT, WRONG))
    assert good["comprehensiveness_curve"] == pytest.approx([0.2, 0.2, 0.2, 0.2, 0.4])
    assert good["sufficiency_curve"] == pytest.approx([0.2, 0.2, 0.2, 0.2, 0])
    assert (good["comprehensiveness"], bad["comprehensiveness"]) == pytest.approx((0.24, 0))
    assert (good["sufficiency"], bad["sufficiency"]) == pytest.approx((0.16, 0.4))


def test_aopc():
    assert deletion.aopc(predict, ONE, RIGHT, 3)["aopc"] == pytest.approx((0 + 0.2 + 0.4 + 0.4) / 4)
    assert deletion.aopc(predict, ONE, WRONG, 3)["aopc"] == pytest.approx(0.2 / 4)


def test_posthoc_accuracy():
    assert deletion.posthoc_accuracy(predict, ONE, RIGHT)["curve"][:3] == [1, 1, 1]
    assert deletion.posthoc_accuracy(predict, ONE, WRONG)["curve"][:3] == [0, 0, 1]


def test_removal():
    documents, labels = documents_of([[[GOOD, NOISE]]] * 5 + [[[NOISE]]] * 5), np.repeat([1, 0], 5)
    orders = [deletion.globally_best(documents, np.float32(documents.tokens == word)) for word in (GOOD, NOISE)]
    good, bad = (deletion.removal(predict, documents, labels, order, (0, 1, 2)) for order in orders)
    assert (good["curve"], bad["curve"]) == ([0, 0.5, 0.5], [0, 0, 0.5])
    assert good["correlation"] == pytest.approx(3**0.5 / 2)


def test_agreement_with_rationales():
    documents, marked = documents_of([[[2, 2, 2, 2]], [[2, 2]]]), np.array([1, 0, 0, 1, 1, 0], bool)
    found = rationales.agreement(documents, np.array([4.0, 3, 1, 2, 1, 0]), marked)
    assert found == pytest.approx({"macro_f1": (0.5 + 1) / 2, "micro_f1": 2 / 3, "auprc": ((1 + 2 / 3) / 2 + 1) / 2})
    assert rationales.agreement(documents, np.float32(marked), marked)["auprc"] == 1
    assert rationales.agreement(documents, -np.float32(marked), marked)["micro_f1"] == 0
    assert rationales.marked_words(np.array([[0, 3], [4, 8], [9, 12]]), [(3, 9)]).tolist() == [False, True, False]


def test_smoothing_spreads_within_a_sentence_and_is_chosen_where_it_helps():
    documents, peak = documents_of([[[2, 2, 2], [2, 2, 2]]]), np.array([0.0, 0, 3, 0, 0, 0])
    assert rationales.smooth(documents, peak, rationales.Smoothing(sentence=1)).tolist() == [1, 1, 4, 0, 0, 0]
    marked = np.arange(6) < 3
    smoothed = rationales.smooth(documents, peak, rationales.Smoothing(width=1))
    assert (smoothed > 0).tolist() == marked.tolist()
    assert rationales.choose_smoothing(documents, peak, marked) != rationales.Smoothing()


def test_coherence_is_one_for_words_that_always_meet_and_low_for_words_that_never_do():
    pytest.importorskip("gensim", reason="needs the research extra")
    texts = [["soup", "bread"], ["taxi", "tram"]] * 5
    good, bad = coherence.coherence([texts[:2], [["soup", "taxi"], ["soup", "tram", "absent"]]], texts)
    assert (good["npmi"], good["uci"], good["diversity"]) == pytest.approx((1, np.log(2), 1))
    assert bad["npmi"] < -0.9
    assert bad["c_v"] < good["c_v"]
    assert bad["diversity"] == 4 / 5


def test_shapley_values_of_an_additive_model_are_its_terms():
    np.testing.assert_allclose(posthoc.shapley(Planted, ONE, 1, 20, 0), [0.2, 0, 0.2, 0], atol=1e-12)


def test_lime_finds_the_word_that_matters():
    pytest.importorskip("lime", reason="needs the research extra")
    weights = posthoc.lime(Planted, documents_of([[[NOISE, GOOD, 4, 5]]]), 1, 200, 0)
    np.testing.assert_allclose(weights, [0, 0.2, 0, 0], atol=0.02)


def test_integrated_gradients_add_up_to_the_change_in_score():
    model, documents = random_model(), documents_of([[[3, 4, 3], [9]]])
    silent = {
        **model.variables,
        "params": {**model.variables["params"], "vectors": 0 * model.variables["params"]["vectors"]},
    }
    before = dataclasses.replace(model, variables=silent).family.scores(documents)[0]
    after = model.family.scores(documents)[0]
    change = float((after - before)[after.argmax()] - (after - before).mean())
    assert model.family.integrated_gradients(documents).sum() == pytest.approx(change, abs=0.02 * abs(change) + 1e-3)


def test_a_trained_models_contributions_beat_chance(workdir):
    model = open_model(workdir).model
    documents = model.encode(list(map(model.reader, make_reviews(30, seed=2)[0])))
    rankings = Rankings(model, documents)
    own, chance = (deletion.faithfulness(model.predictions, documents, rankings[m]) for m in ("contribution", "random"))
    assert own["comprehensiveness"] > 2 * chance["comprehensiveness"]


def test_eval_prints_and_draws_every_measure_beside_a_random_ranking(lstm_workdir, tmp_path, capsys):
    pytest.importorskip("gensim", reason="needs the research extra")
    flags = [f"--workdir={lstm_workdir}", "--documents=30", "--samples=20", f"--out={tmp_path / 'x.html'}", "--json"]
    assert main(["eval", *flags, "--metrics=classification,topics,faithfulness,removal,aopc,posthoc"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["accuracy"] == 1
    assert all("random" in found[name]["methods"] for name in ("faithfulness", "removal", "aopc", "posthoc"))
    assert {"lime", "integrated_gradients"} < set(found["faithfulness"]["methods"])
    assert {"lime", "shapley"} < set(found["aopc"]["methods"])
    assert found["topics"]["methods"]["hint"]["npmi"] > 0
    page = (tmp_path / "x.html").read_text()
    assert page.count("<figure") == 5
    assert ", ".join(found["removal"]["methods"]["topic_words"]["first_words"]) in page
    assert main(["eval", f"--workdir={lstm_workdir}", "--metrics=rationales"]) == 2
    assert "eraser:PATH" in capsys.readouterr().err


def test_eval_scores_rationales_with_smoothing_from_the_validation_split(workdir, tmp_path, capsys):
    write_eraser(tmp_path)
    assert main(["eval", f"--workdir={workdir}", f"--data=eraser:{tmp_path}", "--metrics=rationales", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["rationales"]["methods"]
    assert found["contribution"]["auprc"] > max(0.9, found["random"]["auprc"])
