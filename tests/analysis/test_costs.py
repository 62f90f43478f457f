import dataclasses

import numpy as np
import pytest
from scipy import sparse

from hintjax.analysis.costs import CODING_ERROR, MISFILING_ERROR, Z, costs_of, fit_costs, mention_matrix
from hintjax.analysis.estimates import estimates
from hintjax.analysis.mentions import CRITICISM, NEITHER
from tests.made_up_mentions import NPS, RATING, SECTIONS, YES_NO, headings_of, mentions_of


def planted(costs, rates, documents=8000, seed=0):
    """Each topic is praised by a third of the documents, for a gain of a half."""
    random, topics = np.random.default_rng(seed), len(costs)
    matrix = (random.random((documents, 2 * topics)) < np.r_[rates, [1 / 3] * topics]).astype(float)
    return matrix, 7 + matrix @ np.r_[-np.array(costs), [0.5] * topics] + random.normal(0, 0.7, documents)


def values(figures, name="value"):
    return [figure[name] for figure in figures]


def complaining(target, good, bad, silent=0):
    """Of 2,000 who write, the first 500 criticise topic 0 and give the `bad` label. The `silent` give it too."""
    tones, labels = [CRITICISM] * 500 + [NEITHER] * 1500, [bad] * 500 + [good] * 1500 + [bad] * silent
    return mentions_of(target, 2000 + silent, range(2000), [0] * 2000, tone=tones, labels=labels)


def test_a_document_counts_its_surest_clause_for_each_topic_and_tone():
    chances, tones = sparse.csc_array([[1, 0], [0.5, 0.5], [0, 1]]), np.array([[0, 0.8, 0.2], [0.4, 0.6, 0], [1, 0, 0]])
    mentions = dataclasses.replace(mentions_of(RATING, 3, [0, 0, 2], [0, 0, 1]), chances=chances, tones=tones)
    expected = [[0.8, 0.3, 0.2, 0.2], [0, 0, 0, 0], [0, 0, 0, 1]]
    np.testing.assert_allclose(mention_matrix(mentions, [0, 1]), expected)


def test_planted_costs_and_gains_are_found():
    costs = fit_costs(*planted([1, 3, 0], [0.4, 0.05, 0.2]))
    np.testing.assert_allclose(values(costs.cost_each), [1, 3, 0], atol=0.1)
    np.testing.assert_allclose(values(costs.cost), [0.4, 0.15, 0], atol=0.02)
    np.testing.assert_allclose(values(costs.gain_each), 0.5, atol=0.05)
    np.testing.assert_allclose(values(costs.gain), 0.5 / 3, atol=0.02)
    assert costs.costliest() == [0]


def test_a_catch_all_is_passed_over_and_a_topic_that_costs_nothing_is_not_named():
    costs = fit_costs(*planted([1, 3, 0], [0.4, 0.1, 0.2]))
    assert [costs.costliest(mixed) for mixed in ([0], [0, 1], [0, 1, 2])] == [[1], [], []]


def test_a_complaint_that_only_comes_with_a_costly_one_costs_nothing():
    random = np.random.default_rng(0)
    delay = random.random(8000) < 0.3
    food = random.random(8000) < np.where(delay, 0.8, 0.1)
    scores = 7 - 2 * delay + random.normal(0, 0.7, 8000)
    costs = fit_costs(np.c_[delay, food, np.zeros((8000, 2))], scores)
    assert scores[~food].mean() - scores[food].mean() > 1.2
    np.testing.assert_allclose(values(costs.cost_each), [2, 0], atol=0.05)


@pytest.mark.parametrize(
    ("target", "good", "bad", "each"),
    [(RATING, 5, 2, 3), (YES_NO, "yes", "no", 1), (NPS, 9, 6, 200), (NPS, 10, 8, 100)],
)
def test_a_cost_is_in_the_units_of_the_score(target, good, bad, each):
    found = estimates(complaining(target, good, bad), headings_of(["delays"]))[0]
    assert values([found["cost_each"], found["cost"]]) == pytest.approx([each, each / 4], rel=0.001)
    assert found["costliest"] and found["gain"]["value"] == 0


def test_the_silent_are_in_a_costs_base_and_do_not_change_what_a_complaint_costs():
    found = estimates(complaining(RATING, 5, 2, silent=1000), headings_of(["delays"]))[0]
    assert values([found["cost_each"], found["cost"]]) == pytest.approx([3, 0.5], rel=0.001)


def test_a_verdict_takes_nothing_from_its_cause():
    document, topic = [*range(2000), *range(500)], [0] * 2000 + [1] * 500
    tones, labels = [CRITICISM] * 500 + [NEITHER] * 1500 + [CRITICISM] * 500, [2] * 500 + [5] * 1500
    mentions = mentions_of(RATING, 2000, document, topic, tone=tones, labels=labels)
    found = estimates(mentions, headings_of(["delays", "never again"], general=["never again"]))
    assert values([found[0]["cost_each"], found[1]["cost_each"]]) == pytest.approx([3, 0], rel=0.001)


def test_labels_without_a_good_end_have_no_costs():
    assert costs_of(complaining(SECTIONS, "arts", "sport"), [0]) is None


def test_more_documents_do_not_narrow_what_the_coding_may_have_got_wrong():
    found = fit_costs(*planted([2, 1], [0.3, 0.3], 200_000)).cost_each[0]
    assert found["high"] - found["value"] == pytest.approx(Z * CODING_ERROR * 2, rel=0.01)


def test_a_cost_made_of_another_topics_misfiled_complaints_may_be_zero():
    matrix, scores = planted([2, 0], [0.4, 0], 200_000)
    misfiled = np.flatnonzero(matrix[:, 0])[::10]
    matrix[misfiled, :2] = 0, 1
    real, borrowed = fit_costs(matrix, scores).cost
    assert (real["value"], borrowed["value"]) == pytest.approx((0.72, 0.08), abs=0.01)
    assert borrowed["high"] - borrowed["value"] == pytest.approx(
        Z * np.hypot(CODING_ERROR * 0.08, MISFILING_ERROR * 0.4), rel=0.02
    )
    assert borrowed["low"] < 0 < real["low"] < 0.8 < real["high"]


def test_the_covariance_holds_the_true_coefficients_about_95_times_in_100():
    fits = [fit_costs(*planted([1, 1.5, 0.5], [0.4, 0.1, 0.2], 200, seed)) for seed in range(200)]
    errors = [(fit.coefficients[:3] + np.array([1, 1.5, 0.5])) / np.sqrt(np.diag(fit.covariance)[:3]) for fit in fits]
    assert 0.94 < np.mean(np.abs(errors) < 1.96) < 0.995


def test_equal_costs_lead_together():
    assert sorted(fit_costs(*planted([1, 2, 0.2], [0.4, 0.2, 0.2])).costliest()) == [0, 1]


@pytest.mark.parametrize(("documents", "topics", "rate"), [(30, 40, 0.05), (1000, 12, 0.02)])
def test_scores_that_ignore_the_text_seldom_get_a_costliest_topic(documents, topics, rate):
    matrix, random = planted([0] * topics, [rate] * topics, documents)[0], np.random.default_rng(1)
    for share in 0.15, 0.85:
        assert (
            sum(bool(fit_costs(matrix, 100.0 * (random.random(documents) < share)).costliest()) for _ in range(100))
            <= 5
        )


def test_a_topic_that_nobody_criticises_costs_nothing():
    for rates in [0.3, 0], [0, 0]:
        costs = fit_costs(*planted([1, 1], rates, 30))
        assert costs.cost[1]["value"] == 0 and np.isfinite(values(costs.cost_each, "low")).all()


def test_rows_without_a_score_are_left_out():
    matrix, scores = planted([1, 2], [0.3, 0.3], 100)
    scores[40:] = np.nan
    assert fit_costs(matrix, scores).cost == fit_costs(matrix[:40], scores[:40]).cost
    assert fit_costs(matrix[35:], scores[35:]) is None


def test_scores_that_are_all_the_same_have_no_costs():
    costs = fit_costs(planted([1, 2], [0.3, 0.3], 50)[0], np.full(50, 5.0))
    assert costs.cost == [{"value": 0, "low": 0, "high": 0}] * 2 and costs.costliest() == []
