import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import hintjax
from tests.reviews import make_reviews

TEXTS, LABELS = make_reviews(150)
NEW = ["The waiter and the manager were awful.", "There was a sofa. The pizza and the soup were lovely."]


@pytest.fixture(scope="module")
def fitted(tiny):
    stars = pd.Series([2 if label == "neg" else 10 for label in LABELS], index=range(150, 0, -1))
    return hintjax.HintClassifier(config=tiny).fit(pd.Series(TEXTS, index=stars.index), stars)


def test_labels_come_back_in_the_type_and_order_given(fitted):
    assert fitted.classes_.tolist() == [2, 10]
    assert fitted.predict(np.array(NEW)).tolist() == [2, 10]
    assert fitted.predict_proba(NEW).argmax(1).tolist() == [0, 1]
    assert [record["label"] for record in fitted.explain(NEW)] == [2, 10]
    assert fitted.predict([]).shape == (0,)


def test_a_reloaded_model_gives_identical_results_in_a_new_process(fitted, tmp_path, spawn):
    fitted.save(tmp_path / "first")
    (tmp_path / "first").rename(tmp_path / "moved")
    results = "json.dumps([m.predict(t).tolist(), m.predict_proba(t).tolist(), m.explain(t), m.describe_topics()])"
    script = f"import json, sys, hintjax; m, t = hintjax.load(sys.argv[1]), sys.argv[2:]; print({results})"
    printed, errors = spawn("-c", script, tmp_path / "moved", *NEW).communicate()
    assert printed.strip() == eval(results, {"json": json, "m": fitted, "t": NEW}), errors


def test_saving_over_a_model_needs_asking(fitted, tmp_path):
    fitted.save(tmp_path)
    with pytest.raises(hintjax.InputError, match="overwrite=True"):
        fitted.save(tmp_path)
    fitted.save(tmp_path, overwrite=True)
    assert hintjax.load(tmp_path).metrics_ == fitted.metrics_


def test_joblib_keeps_the_model_and_its_explanations(fitted, tmp_path):
    explanations = fitted.explain(NEW)
    joblib.dump((fitted, explanations), tmp_path / "model.joblib")
    model, kept = joblib.load(tmp_path / "model.joblib")
    assert model.explain(NEW) == kept == explanations


def test_it_works_in_a_pipeline_under_cross_validation_and_writes_nothing(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = make_pipeline(FunctionTransformer(np.char.upper), hintjax.HintClassifier(config=tiny))
    scores = cross_val_score(steps, np.array(TEXTS), np.array(LABELS) == "pos", cv=2, scoring="roc_auc")
    assert scores.min() > 0.95
    assert not list(tmp_path.iterdir())


def test_a_clone_has_the_settings_and_not_the_weights(workdir, tiny):
    copy = clone(hintjax.load(workdir)).set_params(topics=3)
    assert (copy.get_params()["topics"], copy.config["model"]["pretrained"]) == (3, tiny["model.pretrained"])
    with pytest.raises(NotFittedError):
        copy.predict(NEW)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", ["a"], "not one str"),
        (["a", 3], ["a", "b"], "Text 1 is 3"),
        (["a", "b"], ["a"], "2 texts and 1 labels"),
        (["a", "b"], [1, np.nan], "only one class"),
        (["a", "b"], [1, "1"], "mix strings and numbers"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), ["a"], "one column"),
        (TEXTS, ["same"] * 150, "one class"),
    ],
)
def test_bad_input_is_named(tiny, texts, labels, message):
    with pytest.raises(hintjax.InputError, match=message):
        hintjax.HintClassifier(config=tiny).fit(texts, labels)


def test_results_draw_themselves_in_a_notebook(fitted):
    explanations = fitted.explain(NEW)
    assert explanations._repr_html_().count("<article") == 2
    assert ">waiter</span>" in explanations[0]._repr_html_()
    assert "What drives <bdi>10</bdi>" in fitted.describe_topics()._repr_html_()
