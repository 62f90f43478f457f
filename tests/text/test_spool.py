import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hintjax.text.spool import Spool

VALUES = np.random.default_rng(0).normal(size=(5000, 6)).astype(np.float32)
ROWS = st.lists(st.integers(0, 4999) | st.integers(0, 9), max_size=30).map(lambda rows: np.array(rows, int))


@given(ROWS, ROWS)
def test_a_spool_reads_and_writes_as_an_array_does(written, read):
    spool, array = Spool(*VALUES.shape), np.zeros_like(VALUES)
    spool[written] = array[written] = VALUES[written]
    np.testing.assert_array_equal(spool[read], array[read])
    np.testing.assert_array_equal(spool[::7], array[::7])


@given(ROWS)
def test_a_view_has_its_rows_and_columns_and_outlives_its_spool(rows):
    view = Spool.of(VALUES).only(rows).only(columns=slice(2, 5)).only(slice(None, None, -1))
    assert (len(view), view.width) == (len(rows), 3)
    np.testing.assert_array_equal(view[:], VALUES[rows[::-1], 2:5])


def test_a_product_takes_in_every_block():
    np.testing.assert_allclose(Spool.of(VALUES) @ np.ones((6, 1)), VALUES.sum(1, keepdims=True), atol=1e-5)
