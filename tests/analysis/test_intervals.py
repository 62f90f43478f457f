import numpy as np
import pytest
from scipy import sparse

from hintjax.analysis.intervals import means


@pytest.mark.parametrize(("mentions", "most"), [(5, 1), (10, 1), (50, 0.985)])
def test_the_interval_of_a_mean_holds_the_truth_where_few_documents_have_a_value(mentions, most):
    rng = np.random.default_rng(1)
    values = (rng.random((300, 400)) < mentions / 300) * (rng.gamma(1.5, 2, (300, 400)) - 1)
    found = means(sparse.csr_array(values))
    assert 0.92 < np.mean([one["low"] <= 2 * mentions / 300 <= one["high"] for one in found]) <= most
