import numpy as np
import pytest

from hintjax.analysis.costs import fit_costs, mention_matrix


def planted(costs, rates, documents=8000, seed=0):
    """Each topic is praised by a third of the documents, for a gain of a half."""
    random, topics = np.random.default_rng(seed), len(costs)
    matrix = (random.random((documents, 2 * topics)) < np.r_[rates, [1 / 3] * topics]).astype(float)
    return matrix, 7 + matrix @ np.r_[-np.array(costs), [0.5] * topics] + random.normal(0, 0.7, documents)


def test_a_document_counts_its_surest_clause_for_each_topic_and_tone():
    topics = np.array([[1, 0], [0.5, 0.5], [0, 1]])
    tones = np.array([[0, 0.8, 0.2], [0.4, 0.6, 0], [1, 0, 0]])
    found = mention_matrix(topics, tones, np.array([0, 0, 2]), 3)
    np.testing.assert_allclose(found, [[0.8, 0.3, 0.2, 0.2], [0, 0, 0, 0], [0, 0, 0, 1]])


def test_planted_costs_and_gains_are_found():
    costs = fit_costs(*planted([1, 3, 0], [0.4, 0.05, 0.2]))
    np.testing.assert_allclose(costs.cost_each.value, [1, 3, 0], atol=0.2)
    np.testing.assert_allclose(costs.cost.value, [0.4, 0.15, 0], atol=0.03)
    np.testing.assert_allclose(costs.gain_each.value, 0.5, atol=0.08)
    np.testing.assert_allclose(costs.gain.value, 0.5 / 3, atol=0.03)
    assert costs.costliest() == [0] and costs.costliest(np.array([False, True, True])) == [1]
    assert costs.costliest(np.array([False, False, True])) == []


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
        assert [figure[1] for figure in costs.cost] == [0, 0, 0] and np.isfinite(costs.cost_each).all()


def test_rows_without_a_score_are_left_out():
    matrix, scores = planted([1, 2], [0.3, 0.3], 100)
    scores[40:] = np.nan
    np.testing.assert_allclose(fit_costs(matrix, scores).cost, fit_costs(matrix[:40], scores[:40]).cost)
    assert fit_costs(matrix[35:], scores[35:]) is None


def test_scores_that_are_all_the_same_have_no_costs():
    costs = fit_costs(planted([1, 2], [0.3, 0.3], 50)[0], np.full(50, 5.0))
    assert not np.any(costs.cost) and costs.costliest() == []
