import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.model.batching.batches import TrainingBatches, inference_batches
from hintjax.model.batching.packing import pack
from hintjax.text.documents import Documents
from tests.models import documents_of


def unpack(batch):
    """The nested lists that a one-device batch holds."""
    words, owners = batch.words[batch.slot_word].T, batch.slot_sentence.T
    return [
        [words[owners == sentence].tolist() for sentence in np.flatnonzero(batch.sentence_document == document)]
        for document in np.flatnonzero(batch.labels >= 0)
    ]


def review_like(count):
    """Heavy-tailed lengths of documents and sentences, and words from Zipf's law."""
    rng = np.random.default_rng(0)
    counts = rng.lognormal(2.2, 0.7, count).astype(int) + 1
    lengths = [np.clip(rng.lognormal(2.7, 0.7, n).astype(np.int32), 1, 64) for n in counts]
    return Documents.join([np.minimum(rng.zipf(1.3, n.sum()), 9999) + 1 for n in lengths], lengths)


@given(st.lists(st.lists(st.lists(st.integers(1, 500), min_size=1, max_size=64), max_size=6), max_size=6))
def test_packing_keeps_every_sentence_whole_and_in_one_row(nested):
    batch = pack(documents_of(nested))
    assert unpack(batch) == nested
    for sentence in range(sum(map(len, nested))):
        positions, rows = np.nonzero(batch.slot_sentence == sentence)
        assert len(set(rows)) == 1
        assert np.ptp(positions) == len(positions) - 1


def test_an_epoch_has_each_document_once_little_padding_and_few_shapes():
    documents = review_like(2005)
    batches = TrainingBatches(documents, np.arange(2005), batch_size=32, seed=0)
    epoch = [batches.batch(step) for step in range(batches.steps_per_epoch)]
    assert [int((batch.labels >= 0).sum()) for batch in epoch] == [32] * 62 + [21]
    assert sorted(np.concatenate([batch.labels[batch.labels >= 0] for batch in epoch])) == list(range(2005))
    assert len(documents.tokens) / sum(batch.slot_word.size for batch in epoch) > 0.85
    assert len({tuple(array.shape for array in batch[:5]) for batch in epoch}) <= 3


@pytest.mark.parametrize("devices", [2, 3, 40])
def test_a_steps_documents_depend_on_the_seed_and_the_step_alone(devices):
    documents, labels = review_like(100), np.arange(100)

    def chosen(step, seed=0, devices=1):
        found = TrainingBatches(documents, labels, 32, seed, devices).batch(step).labels
        return sorted(found[found >= 0])

    for step in (0, 3, 9):
        assert chosen(step, devices=devices) == chosen(step)
    assert chosen(0) != chosen(0, seed=1)
    assert chosen(0) != chosen(4)


def test_a_host_packs_only_its_own_devices_share():
    batches = TrainingBatches(review_like(100), np.arange(100), 32, 0, devices=4)
    for whole, own in zip(batches.batch(1)[:5], batches.batch(1, range(2, 4))[:5], strict=True):
        np.testing.assert_array_equal(whole[2:], own)


@pytest.mark.parametrize("devices", [1, 3])
def test_inference_takes_each_document_once_and_in_order(devices):
    documents = review_like(300)
    batches = list(inference_batches(documents, devices))
    layouts = [layout for _, group in batches for layout in group]
    assert sum(len(layout.documents) for layout in layouts) == 300
    np.testing.assert_array_equal(np.concatenate([layout.documents.tokens for layout in layouts]), documents.tokens)
    assert len({tuple(array.shape for array in batch[:5]) for batch, _ in batches}) <= 2
