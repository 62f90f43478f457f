import jax
import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from hintjax.data.targets import Classes
from hintjax.model.baselines import linear, masks
from hintjax.model.baselines.han import BiGru
from hintjax.model.baselines.readers import Cnn
from hintjax.model.batching.packing import pack
from tests.models import documents_of, random_documents


class Settings:
    filters = 2


def test_the_cnn_equals_a_plain_convolution_of_each_document():
    nested = [[document[0]] for document in random_documents(5)]
    batch, vectors = pack(documents_of(nested)), np.random.default_rng(0).normal(size=(30, 4)).astype(np.float32)
    inputs = (vectors[batch.words], batch.slot_word, batch)
    variables = Cnn(Settings).init(jax.random.key(0), *inputs)
    for (words,), found in zip(nested, Cnn(Settings).apply(variables, *inputs).features, strict=True):
        expected = []
        for width in (3, 4, 5):
            padded = np.pad(vectors[words], ((width // 2, (width - 1) // 2), (0, 0)))
            kernel = variables["params"][f"kernel_{width}"]
            windows = [np.einsum("wd,wdf->f", padded[at : at + width], kernel) for at in range(len(words))]
            expected += np.maximum(np.max(windows, 0), 0).tolist()
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_gru_follows_its_equations_and_forgets_at_a_boundary():
    vectors = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    inputs = (vectors, np.arange(4)[:, None], np.array([[0], [0], [1], [1]]))
    params = BiGru(2).init(jax.random.key(0), *inputs)["params"]
    state = np.zeros(2)
    for vector in vectors[2:]:
        x, h = vector @ params["forward_input"]["kernel"], state @ params["forward_recurrent"]
        reset, update = np.split(1 / (1 + np.exp(-(x + h)[:4])), 2)
        state = (1 - update) * state + update * np.tanh(x[4:] + reset * h[4:])
    np.testing.assert_allclose(BiGru(2).apply({"params": params}, *inputs)[3, 0, :2], state, atol=1e-6)


def test_the_masks_penalties_are_the_divergences_that_they_claim():
    keep = np.float32([0.1, 0.5, 0.8])
    logit = np.log(keep / (1 - keep))
    np.testing.assert_allclose(masks.bernoulli_kl(logit), stats.entropy([keep, 1 - keep], [[0.5], [0.5]]), atol=1e-6)
    kept = stats.norm(0.8 * 1.5, 0.2)
    integral = kept.expect(lambda z: kept.logpdf(z) - stats.norm.logpdf(z))
    assert float(masks.gaussian_kl(logit[2], 1.5**2)) == pytest.approx(integral, rel=1e-4)


def test_l2x_keeps_the_best_words_of_each_sequence():
    kept = masks.top_words(np.float32([1, 3, 2, 2, 0, 9]), np.array([0, 0, 0, 0, 1, 2]), 2)
    assert kept.tolist() == [0, 1, 1, 0, 1, 1]


def test_vmask_samples_zeros_and_ones_in_training_and_uses_their_mean_at_inference():
    mask, slots = masks.WordMask("vmask", 1), np.zeros(4000, int)
    inputs = (np.ones((1, 1), np.float32), slots, np.ones((4000, 1), np.float32), slots, 1)
    variables = mask.init(jax.random.key(0), *inputs, False)
    sampled = mask.apply(variables, *inputs, True, rngs={"noise": jax.random.key(1)}).inputs
    assert set(np.round(sampled, 5).ravel().tolist()) == {0, 1}
    assert float(sampled.mean()) == pytest.approx(float(mask.apply(variables, *inputs, False).inputs[0, 0]), abs=0.02)


@pytest.mark.filterwarnings("error")
def test_the_linear_model_learns_a_class_from_each_row_and_passes_on_no_warning():
    documents, labels = documents_of([[[word, word + 1]] for word in range(2, 62, 2)]), np.arange(30)
    variables = linear.fit(documents, labels, Classes(tuple(map(str, labels)), ()), False, 0)
    assert linear.scores(variables, documents).argmax(1).tolist() == labels.tolist()


def test_the_linear_model_equals_scikit_learns_own_pipeline():
    nested = [[[word + 1 for word in document[0]]] for document in random_documents(40)] * 2  # every pair repeats
    labels, documents = np.arange(80) % 40 % 3, documents_of(nested)
    features = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(
        [" ".join(f"w{word}" for word in words) for (words,) in nested]
    )
    variables = linear.fit(documents, labels, Classes(("a", "b", "c"), ()), False, 0)
    scores = linear.scores(variables, documents)
    np.testing.assert_allclose(scores, LinearSVC().fit(features, labels).decision_function(features), atol=1e-3)
    parts = np.add.reduceat(linear.contributions(variables, documents), documents.sentence_starts[:-1])
    np.testing.assert_allclose(parts + variables["params"]["bias"], scores, atol=1e-5)
