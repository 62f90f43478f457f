import numpy as np
import pytest

from hintjax.data.targets.classes import Classes, log_softmax


def fit_temperature(logits, labels):
    return Classes((), ()).fit_calibration(logits, labels).temperature[0]


def test_a_case_worked_by_hand():
    probabilities = np.array([[0.9, 0.1, 0], [0.9, 0.1, 0], [0.3, 0.7, 0], [0.9, 0.1, 0]])
    found = Classes(("a", "b", "never"), ()).metrics(probabilities, np.array([0, 0, 1, 1]))
    assert found["accuracy"] == 0.75
    assert found["confusion_matrix"] == [[2, 0, 0], [1, 1, 0], [0, 0, 0]]
    assert found["per_class"]["a"] == pytest.approx({"precision": 2 / 3, "recall": 1, "f1": 0.8, "support": 2})
    assert found["macro_f1"] == pytest.approx((0.8 + 2 / 3) / 2)
    assert found["calibration_error"] == pytest.approx(3 / 4 * (0.9 - 2 / 3) + 1 / 4 * 0.3)


def test_calibration_recovers_a_planted_temperature():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (20_000, 3))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(-1)
    assert fit_temperature(3 * logits, labels) == pytest.approx(3, rel=0.03)


def test_a_few_right_answers_do_not_give_certainty():
    logits = np.array([[5.0, -5.0]] * 4)
    assert np.exp(log_softmax(logits / fit_temperature(logits, np.zeros(4, int))))[0, 0] == pytest.approx(0.9, abs=1e-3)
