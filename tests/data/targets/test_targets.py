import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.data.targets import Calibration, fit_target, load_target, saved_target
from hintjax.errors import InputError
from hintjax.families.explain.parts import share_out

STARS = fit_target("rating", ["rating"], [1.0, 2.0, 4.5, 5.0, None])
TAGS = fit_target("tags", ["price", "staff"], [("price",), (), ("price", "staff"), None])


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=5), st.floats(-1, 1))
def test_a_ratings_parts_add_up_to_a_prediction_within_the_scale(parts, base):
    scores, found, gain = share_out(STARS, np.array([[sum(parts) + base]]), np.array([[base]]))
    assert 1 <= scores.item() <= 5
    assert found.item() + gain.item() * sum(parts) == pytest.approx(scores.item(), abs=1e-6)


def test_a_ratings_label_is_the_nearest_value_seen_and_its_errors_are_in_its_units():
    predictions = np.array([[1.4], [3.4], [4.9]])
    assert [found["label"] for found in STARS.outcomes(predictions)] == [1, 4.5, 5]
    found = STARS.metrics(predictions, STARS.encode([1.0, 4.0, 5.0]))
    assert (found["mean_absolute_error"], found["constant_error"]) == pytest.approx((1.1 / 3, 4 / 3))
    assert found["r2"] == pytest.approx(1 - 0.53 / (26 / 3))


def test_each_tag_gets_its_own_calibration_and_a_rare_one_a_lower_threshold():
    rng = np.random.default_rng(0)
    odds = rng.normal((0, -3), (3, 1), (20_000, 2))
    labels = (rng.random(odds.shape) < TAGS.link(odds)).astype(np.float32)
    found = TAGS.fit_calibration((odds - (1, -2)) * (2, 0.5), labels)
    assert found.temperature == pytest.approx((2, 0.5), rel=0.1)
    assert found.shift == pytest.approx((1, -2), abs=0.1)
    assert found.thresholds[1] < 0.2 < 0.35 < found.thresholds[0]


def test_a_row_may_have_no_tag_which_is_not_having_no_label():
    labels = TAGS.encode([(), None, ("staff",)])
    assert TAGS.labelled(labels).tolist() == [True, False, True]
    assert TAGS.decode(labels) == [(), None, ("staff",)]
    assert [found["labels"] for found in TAGS.outcomes(np.array([[0.1, 0.2], [0.6, 0.9]]))] == [[], ["price", "staff"]]
    assert TAGS.metrics(np.array([[0.9, 0.1], [0.9, 0.9]]), TAGS.encode([(), ("price", "staff")]))["micro_f1"] == 0.8


@pytest.mark.parametrize(
    ("names", "order", "better"),
    [
        (["no", "yes"], None, (0, 1)),
        (["mixed", "Negative", "neutral", "positive"], None, (0.5, 0, 0.5, 1)),
        (["neg", "very_neg", "very_pos"], None, (0.5, 0, 1)),
        (["1 star", "10 stars", "2 stars"], None, (0, 1, 0.5)),
        (["sport", "good"], None, None),
        (["left", "stayed"], "Left, stayed", (0, 1)),
        (["no", "yes"], "yes,no", (1, 0)),
        (["no", "yes"], "none", None),
    ],
)
def test_classes_are_ordered_by_the_user_or_by_their_names(names, order, better):
    assert fit_target("class", names, names, order).better == better


def test_an_order_that_misses_a_class_is_refused():
    with pytest.raises(InputError, match="The classes are a, b, c"):
        fit_target("class", "abc", "abc", "a,b")


@pytest.mark.parametrize("target", [STARS, TAGS.calibrated(Calibration((1.0, 2.0))), fit_target("none", [], [None])])
def test_a_target_comes_back_from_json(target):
    assert load_target(json.loads(json.dumps(saved_target(target)))) == target
