import numpy as np
import pytest

from hintjax.analysis.topics.coding import NONE, VERDICT, Coding, fit_coding

AXES = np.eye(64, dtype=np.float32)
TONE = AXES[-1]


def near(axes, tone=0.0):
    """Axes 0 and 1 are topics, 2 is verdicts, and the others are subjects that the codebook lacks."""
    noise = np.random.default_rng(len(axes)).normal(0, 0.05, (len(axes), 64))
    return (AXES[axes] + noise + tone * TONE).astype(np.float32)


def fitted(corpus):
    return fit_coding(corpus, [near([0] * 3, tone=-1), near([1] * 4, tone=1)], near([2] * 5), TONE)


@pytest.mark.parametrize("axes", [[0, 1, 2, 3, 4] * 40, [0] * 200, [0], []])
def test_clauses_get_their_topic_whatever_their_tone_and_the_corpus(axes):
    found = fitted(near(axes)).probabilities(near([0, 1, 2, 3, 9], tone=1))
    assert found.argmax(1).tolist()[:3] == [0, 1, VERDICT % 4]
    assert (found[3:, :VERDICT].sum(1) < 0.5).all()
    np.testing.assert_allclose(found.sum(1), 1, rtol=1e-5)


def test_a_subject_that_the_codebook_lacks_gets_no_topic():
    corpus = near([0, 1, 2, 3, 4] * 40)
    assert (fitted(corpus).probabilities(corpus)[3::5, NONE] > 0.5).all()


def test_centres_move_toward_the_corpus():
    corpus = near([0, 1] * 50) + 0.7 * AXES[[5, 6] * 50]
    centres = fitted(corpus).centres
    assert centres[0, 5] - centres[1, 5] > 0.1 and centres[1, 6] - centres[0, 6] > 0.1


def test_stored_arrays_code_a_new_row_alike(tmp_path):
    corpus = near([0, 1, 2, 3] * 5)
    coding = fitted(corpus)
    np.savez(tmp_path / "coding.npz", **coding._asdict())
    with np.load(tmp_path / "coding.npz") as arrays:
        np.testing.assert_allclose(
            Coding(**arrays).probabilities(corpus[:1]), coding.probabilities(corpus)[:1], atol=1e-5
        )
