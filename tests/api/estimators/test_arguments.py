"""An argument is obeyed or refused, never dropped."""

from pathlib import Path

import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import hintjax
from hintjax import HintClassifier, HintRegressor, HintTopics
from hintjax.api.estimators.settings import config_for
from hintjax.config import recipe
from tests.reviews import make_reviews

TEXTS, LABELS = make_reviews(60)
RATINGS = [1 + 3 * (label == "pos") for label in LABELS]
SHOPS = {"shop": ["north" if label == "neg" else "south" for label in LABELS]}
LINEAR = {"model.name": "linear"}
RELEASED = Path(__file__).parents[2] / "released" / "format-2"


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (HintClassifier(config="pretrained", vectors="corpus"), "no data.vectors. The lstm recipe has it"),
        (HintClassifier(config=LINEAR, vectors="corpus"), "no use for vectors"),
        (HintClassifier(config=LINEAR, epochs=3), "no use for epochs"),
        (HintClassifier(3, config={"model.name": "cnn"}), "no use for topics"),
        (HintClassifier(config={"data.target": "rating"}), "data.target is rating, but .* make it class"),
        (HintRegressor(config={"data.target": "class"}), "data.target is class, but .* make it rating"),
        (HintTopics(config={"data.order": "1,4"}), "is for classes and ratings"),
        (HintTopics(config={"data.source": "demo"}), "Leave data.source out"),
        (HintClassifier(config={"data.max_documents": 50}), "fit takes no sample"),
        (HintClassifier(config={"data.max_classes": 1}), "data.max_classes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_setting_that_would_do_nothing_is_refused(estimator, message):
    with pytest.raises(hintjax.InputError, match=message):
        estimator.fit(TEXTS, RATINGS)


def test_a_baseline_refuses_columns():
    with pytest.raises(hintjax.InputError, match="columns are for HINT's topics"):
        HintClassifier(config=LINEAR).fit(TEXTS, LABELS, columns=SHOPS)


@pytest.mark.parametrize("whole", ["yelp", recipe(), recipe().to_dict()], ids=["preset", "recipe", "dictionary"])
def test_a_whole_config_takes_its_target_and_its_data_from_fit(whole):
    config = config_for(whole, {}, "rating")
    assert (config.data.target, config.data.source) == ("rating", None)


def test_a_loaded_baseline_is_fitted_again_with_the_arguments_that_it_came_with():
    assert clone(hintjax.load(RELEASED / "linear")).fit(TEXTS, LABELS).score(TEXTS, LABELS) == 1


def test_topics_are_found_in_a_pipeline_that_passes_labels(tiny):
    steps = make_pipeline(HintTopics(3, config=tiny | {"report.examples": 0}))
    assert steps.fit_transform(TEXTS, LABELS).shape == (60, 3)
    with pytest.raises(hintjax.InputError, match="no use for y"):
        steps[0].describe_topics(TEXTS, LABELS)


def test_labels_and_columns_describe_the_texts_beside_them(workdir):
    model = hintjax.load(workdir)
    groups = model.describe_topics(TEXTS, columns=SHOPS)[0]["by"]["shop"]
    assert {group["value"]: group["documents"] for group in groups} == {"south": 40, "north": 20}
    for alone in ({"y": LABELS}, {"columns": SHOPS}):
        with pytest.raises(hintjax.InputError, match="go with X"):
            model.describe_topics(**alone)
    with pytest.raises(hintjax.InputError, match="records of 'groups'"):
        model.records("topics", by="shop")
