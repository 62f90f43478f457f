import jax
import numpy as np
import pytest

from hintjax.analysis.tone import Tone
from hintjax.families.pretrained.nodes import Nodes, Reading, Shares
from hintjax.model.batching.clauses import ReadClauses
from hintjax.model.frozen.nodes import shapes


@pytest.fixture
def nodes():
    rng = np.random.default_rng(0)
    return Nodes.of({name: rng.normal(0, 0.1, (1, *shape)) for name, shape in shapes(6, 4, 2).items()})


@pytest.fixture
def read():
    rng = np.random.default_rng(1)
    mixture = rng.dirichlet(np.ones(4), 9)
    return ReadClauses(rng.normal(size=(9, 6)), rng.normal(size=(9, 3)), np.log(mixture), np.array([0, 1, 1, 9]))


def test_the_clauses_shares_add_up_to_each_documents_scores(nodes, read):
    parts = nodes.shares(read).by_tone.sum(1)
    np.testing.assert_allclose(nodes.scores(read) - nodes.bias, [parts[0], [0, 0], parts[1:].sum(0)], atol=1e-12)


def test_the_slopes_carry_a_part_from_the_mean_clauses_logits_to_its_own():
    rng = np.random.default_rng(0)
    before, moved, weights = rng.normal(size=(5, 4)), rng.normal(size=(5, 4)), rng.normal(size=(5, 2, 3))

    def by_tone(logits):
        said = np.asarray(jax.nn.softmax(logits[:, :3]))[:, :2] / (1 + np.exp(-logits[:, 3:]))
        return said[:, :, None] * weights

    slopes = Shares(before + moved, by_tone(before + moved)).slopes(moved)
    change = (by_tone(before + moved) - by_tone(before)).sum(1)
    np.testing.assert_allclose(np.einsum("cu,cuo->co", moved, slopes), change, atol=2e-3)


def test_the_nodes_start_alike_whatever_the_scale_and_prior_of_the_reported_tone():
    rng = np.random.default_rng(0)
    vectors, weights = rng.normal(size=(40, 6)), rng.normal(size=(6, 3))
    plain = Tone(weights, np.zeros(3), np.array(0.0), np.zeros(1, bool), np.zeros((2, 3)))
    softened = plain._replace(weights=weights / 3, bias=np.array([0.0, -1.0, 3.0]))
    for one, other in zip(Reading.of(vectors, plain), Reading.of(vectors, softened), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)
