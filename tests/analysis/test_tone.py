import numpy as np
import pytest

from hintjax.analysis.scale import class_places, document_tones, good_end
from hintjax.analysis.tone import Tone, fit_tone, written_clauses

WRITTEN = np.arange(300) % 3


def vectors_of(tones, seed, shift=0.0):
    """Each tone has 16 of the 64 axes. `shift` moves a whole corpus along the others, as its trade does."""
    vectors = np.random.default_rng(seed).normal(size=(len(tones), 64)) + 1.5 * np.eye(4).repeat(16, axis=1)[tones]
    return (vectors + shift * (np.arange(64) >= 48)).astype(np.float32)


@pytest.mark.parametrize(
    ("count", "shares"), [(900, [0.4, 0.3, 0.3]), (20, [0.4, 0.3, 0.3]), (900, [0.97, 0.03, 0]), (900, [0, 0, 1])]
)
def test_tone_is_found_whatever_the_corpus_holds(count, shares):
    tones = np.random.default_rng(0).choice(3, count, p=shares)
    vectors, document = vectors_of(tones, 1, shift=0.5), np.arange(count) // 2
    found = fit_tone(vectors_of(WRITTEN, 2), WRITTEN, vectors, document).probabilities(vectors, document)
    np.testing.assert_allclose(found.sum(1), 1, rtol=1e-5)
    assert np.mean(found.argmax(1) == tones) >= 0.9


def test_a_clause_leans_toward_the_rest_of_its_own_document_only():
    tone, vectors = Tone(np.eye(3), np.zeros(3), np.array(0.25)), np.array([[0.0, 0, 0], [0, 8, 0], [0, 0, 0]])
    found = tone.probabilities(vectors, np.array([0, 0, 1]))
    np.testing.assert_allclose(found[[0, 2]], [np.array([1, np.e, 1]) / (2 + np.e), [1 / 3] * 3], rtol=1e-6)


def test_the_written_clauses_are_distinct_and_balanced():
    (english, tones), (every, _) = written_clauses(False), written_clauses(True)
    assert len(set(every)) == len(every) > len(english) >= 600 and all(every)
    assert np.bincount(tones).min() > len(tones) / 4


def test_a_document_without_clauses_has_no_tone():
    found = document_tones(np.eye(3), np.array([0, 0, 2]), 3)
    np.testing.assert_array_equal(found, [[0.5, 0.5, 0], [np.nan] * 3, [0, 0, 1]])


def drawn(labels, *by_class):
    random = np.random.default_rng(0)
    return np.array([random.dirichlet(5 * np.array(by_class[label])) for label in labels])


LABELS = np.arange(200) % 2
ANGRY, GLAD, FACTUAL = (0.1, 0.7, 0.2), (0.7, 0.1, 0.2), (0.1, 0.1, 0.8)


def test_the_good_end_is_where_the_praise_is():
    tones, scores = drawn(LABELS, ANGRY, GLAD), np.where(np.arange(200) < 9, np.nan, LABELS)
    assert (good_end(tones, scores), good_end(tones, -scores)) == ("high", "low")
    assert good_end(tones, np.random.default_rng(0).permutation(scores)) == "unclear"
    assert good_end(drawn(LABELS, FACTUAL, FACTUAL), scores) == "none"


@pytest.mark.parametrize(
    ("by_class", "places"),
    [((GLAD, ANGRY), (1, 0)), ((ANGRY, GLAD), (0, 1)), ((ANGRY, FACTUAL), None), ((GLAD, GLAD), None)],
)
def test_classes_have_an_order_only_if_both_tones_show_it(by_class, places):
    assert class_places(drawn(LABELS, *by_class), LABELS, 2) == places
