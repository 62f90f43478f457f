import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge, RidgeCV

from hintjax.api.scoring import cross_validate_linear
from hintjax.config import recipe
from hintjax.data.targets import fit_target
from hintjax.families.features import Examples
from hintjax.families.linear import LinearFamily
from hintjax.families.pretrained import ridge
from hintjax.families.pretrained.closed_form import ClosedForm, Rows
from hintjax.families.pretrained.ngrams import Ngrams
from hintjax.text.segment import segment
from hintjax.text.spool import Spool
from hintjax.text.vocabulary import Vocabulary, build_vocabulary
from tests.reviews import make_reviews


@pytest.mark.parametrize("shape", [(12, 30), (20, 30), (30, 5)])
def test_leave_one_out_equals_fitting_again_without_the_row(shape):
    rng = np.random.default_rng(0)
    inputs, wanted, importance = rng.normal(size=shape), rng.normal(size=(shape[0], 2)), rng.uniform(1, 3, shape[0])
    inputs, losses = inputs.astype(np.float32).astype(float), iter(np.abs(np.arange(12) - 5))
    weights, bias, left_out = ridge.dense_ridge(Spool.of(inputs), wanted, importance, lambda scores: next(losses))
    centred = inputs - np.average(inputs, axis=0, weights=importance)
    reference = Ridge(ridge._PENALTIES[5] * np.mean(importance * np.sum(centred**2, 1)))

    def from_the_mean(inputs, wanted, importance, rows):
        return reference.fit(inputs, wanted, importance).predict(rows) - np.average(wanted, 0, importance)

    np.testing.assert_allclose(inputs @ weights + bias, from_the_mean(inputs, wanted, importance, inputs))
    for row in range(3):
        others = (np.delete(values, row, 0) for values in (inputs, wanted, importance))
        np.testing.assert_allclose(left_out[row], from_the_mean(*others, inputs[row, None])[0])


def test_rows_that_are_read_in_several_blocks_give_what_scikit_learn_chooses():
    rng = np.random.default_rng(0)
    inputs = rng.normal(1, size=(5000, 20)).astype(np.float32).astype(float)
    wanted = inputs[:, :2] * 0.1 + rng.normal(size=(5000, 2))
    others = (wanted.sum(0) - wanted) / 4999
    found = ridge.dense_ridge(Spool.of(inputs), wanted, np.ones(5000), lambda own: np.sum((own + others - wanted) ** 2))
    reference = RidgeCV(ridge._PENALTIES * inputs.var(0).sum()).fit(inputs, wanted)
    np.testing.assert_allclose(found[0], reference.coef_.T)
    assert np.mean((found[2] + others - wanted) ** 2) == pytest.approx(-reference.best_score_)


def test_the_sparse_ridge_solves_the_product_that_it_never_forms():
    rows, features = (
        scipy.sparse.random_array(shape, density=0.3, rng=0, dtype=np.float32).tocsr() for shape in ((40, 20), (20, 25))
    )
    wanted = np.random.default_rng(0).normal(size=(40, 3))
    found = ridge.sparse_ridge(rows, features, wanted, np.ones(40))
    reference = Ridge(ridge._SPARSE_PENALTY, fit_intercept=False).fit(
        (rows @ features).toarray(), wanted - wanted.mean(0)
    )
    np.testing.assert_allclose(found, reference.coef_.T, atol=0.02)


def spelled(texts):
    return Vocabulary(("", "")).encode_all(map(segment, texts), spells=True)


NGRAMS = Ngrams.of(spelled(make_reviews(40)[0]), 1000)
WEIGHTS = np.random.default_rng(0).normal(size=(len(NGRAMS.keys), 2)).astype(np.float32)


@given(
    st.lists(
        st.lists(st.sampled_from(["the", "waiter", "waiters", "soup.", "qqq", "!"]), max_size=9).map(" ".join),
        max_size=4,
    )
)
def test_the_words_shares_of_the_ngrams_add_up_to_each_documents_score(texts):
    documents = spelled(texts)
    terms, sums = NGRAMS.terms(documents), np.zeros((len(texts), 2))
    np.add.at(sums, np.repeat(np.arange(len(texts)), documents.word_counts), NGRAMS.word_scores(documents, WEIGHTS))
    np.testing.assert_allclose(sums, terms.scores(WEIGHTS), atol=1e-4)


def test_a_new_form_of_a_known_word_counts_by_its_letters_and_a_strange_word_for_nothing():
    known, form, strange = (
        terms := NGRAMS.terms(spelled(["waiter", "waiters", "qqq"]))
    ).by_document @ terms.features.toarray()
    assert known @ form > 0.4
    assert not strange.any()


LABELS = {
    "class": (("a", "b", "c"), ["a", "b", "c"]),
    "rating": (("rating",), [1.0, 2.0, 5.0]),
    "tags": (("x", "y"), [("x",), ("y",), ("x", "y")]),
}
VOCABULARY, DOCUMENTS = build_vocabulary(map(segment, make_reviews(30)[0]), 100, spells=True)


def unseen_predictions(kind, names, labels, class_weights="none", linear=False):
    config, target = recipe("pretrained"), fit_target(kind, names, labels)
    config.train.class_weights = class_weights
    if linear:
        family = LinearFamily(config, VOCABULARY, target, None, {})
        return cross_validate_linear(family, Examples(DOCUMENTS, target.encode(labels)))[0]
    vectors = np.random.default_rng(0).normal(size=(30, 40))
    rows = Rows(Spool.of(vectors), NGRAMS.terms(DOCUMENTS), target.encode(labels), DOCUMENTS.copies())
    return ClosedForm(rows, target, [slice(0, 40)], [], config).unseen_predictions()


@pytest.mark.parametrize(("kind", "linear"), [*((kind, False) for kind in LABELS), ("class", True)])
def test_a_rows_own_label_has_no_part_in_its_held_out_prediction(kind, linear):
    names, values = LABELS[kind]
    labels = [values[number] for number in np.random.default_rng(0).integers(0, 3, 29)]
    one, other = (unseen_predictions(kind, names, [own, *labels], "balanced", linear) for own in values[::2])
    np.testing.assert_allclose(one[0], other[0], atol=1e-4)
    assert np.abs(one - other).max() > 0.01


def test_coin_flips_are_predicted_no_better_than_by_chance():
    tables = np.random.default_rng(0).choice(["a", "b"], (8, 30))
    predicted = [unseen_predictions("class", ("a", "b"), labels.tolist()).argmax(-1) for labels in tables]
    assert np.mean(np.array(predicted) == (tables == "b")) == pytest.approx(0.5, abs=0.1)
