"""A pickle outlives any move of a module. test_targets.py pickles each estimator as `fit` leaves it."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import hintjax
from hintjax.config import recipe
from tests.api.estimators.keeping import assert_kept_whole, unpickled

RELEASED = Path(__file__).parents[2] / "released" / "format-2"
TEXTS = ["The waiter was awful. There was a sofa."]


@pytest.mark.parametrize("kind", [hintjax.HintClassifier, hintjax.HintRegressor, hintjax.HintTopics])
def test_an_unfitted_estimator_keeps_its_arguments_as_plain_values(kind):
    copy = unpickled(kind(np.int64(3), vectors=Path("glove.txt"), config=recipe("paper")))
    assert (copy.topics, copy.vectors, copy.config) == (3, "glove.txt", recipe("paper").to_dict())
    assert unpickled(kind(config={"model.pretrained": Path("bert")})).config == {"model.pretrained": "bert"}
    assert unpickled(kind()).get_params() == kind().get_params()
    with pytest.raises(NotFittedError):
        copy.predict(TEXTS)


@pytest.mark.parametrize("name", ["pretrained-tags", "pretrained-rating", "pretrained-none", "linear"])
def test_a_loaded_estimator_is_the_same_after_a_pickle(name):
    model = hintjax.load(RELEASED / name)
    copy = unpickled(model)
    assert (copy.get_params(), copy.metrics_) == (model.get_params(), model.metrics_)
    assert copy.explain(TEXTS) == model.explain(TEXTS)


def test_edits_are_kept_and_can_still_be_undone(workdir, tmp_path):
    model = hintjax.load(workdir)
    trained = model.describe_topics()
    model.edit_topics(rename={0: "Mine"}, merge=[1, 2], split=3, add={"Cabs": ["There was a taxi."]})
    copy = unpickled(model)
    assert copy.describe_topics() == model.describe_topics() != trained
    assert copy.explain(TEXTS) == model.explain(TEXTS)
    assert copy.edit_topics(undo=True).describe_topics() == trained
    assert_kept_whole(model, tmp_path)
