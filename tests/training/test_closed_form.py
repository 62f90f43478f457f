import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from hintjax.features.ngrams import Ngrams
from hintjax.text.segment import segment
from hintjax.text.vocabulary import Vocabulary
from hintjax.training import ridge
from tests.reviews import make_reviews


@pytest.mark.parametrize("shape", [(12, 30), (30, 5)])
def test_leave_one_out_equals_fitting_again_without_the_row(shape):
    rng = np.random.default_rng(0)
    inputs, wanted, importance = rng.normal(size=shape), rng.normal(size=(shape[0], 2)), rng.uniform(1, 3, shape[0])
    found = list(ridge.dense_ridges(inputs, wanted, importance))[5]
    centred = inputs - np.average(inputs, axis=0, weights=importance)
    reference = Ridge(ridge._PENALTIES[5] * np.mean(importance * np.sum(centred**2, 1)))
    np.testing.assert_allclose(
        inputs @ found.weights + found.bias, reference.fit(inputs, wanted, importance).predict(inputs)
    )
    for row in range(3):
        others = (np.delete(values, row, 0) for values in (inputs, wanted, importance))
        np.testing.assert_allclose(found.held_out[row], reference.fit(*others).predict(inputs[row, None])[0])


def test_the_sparse_ridge_solves_the_product_that_it_never_forms():
    rows, features = (
        scipy.sparse.random_array(shape, density=0.3, rng=0, dtype=np.float32).tocsr() for shape in ((40, 20), (20, 25))
    )
    wanted = np.random.default_rng(0).normal(size=(40, 3))
    found = ridge.sparse_ridge(rows, features, wanted, np.ones(40), 0)
    reference = Ridge(ridge._SPARSE_PENALTY, fit_intercept=False).fit(
        (rows @ features).toarray(), wanted - wanted.mean(0)
    )
    np.testing.assert_allclose(found.weights, reference.coef_.T, atol=0.02)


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
    np.add.at(sums, np.repeat(np.arange(len(texts)), documents.word_counts), terms.word_scores(WEIGHTS))
    np.testing.assert_allclose(sums, terms.scores(WEIGHTS), atol=1e-4)


def test_a_new_form_of_a_known_word_counts_by_its_letters_and_a_strange_word_for_nothing():
    known, form, strange = (
        terms := NGRAMS.terms(spelled(["waiter", "waiters", "qqq"]))
    ).by_document @ terms.features.toarray()
    assert known @ form > 0.4
    assert not strange.any()
