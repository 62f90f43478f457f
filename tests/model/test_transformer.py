import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.batching.packing import NOWHERE, pack
from hintjax.config import recipe, update
from hintjax.features import pretrained
from hintjax.features.reading import TextReader
from hintjax.model import Transformer
from hintjax.model.transformer import word_means
from hintjax.text.vocabulary import Vocabulary
from tests.tiny_bert import POSITIONS


def encode(name, texts, kind="bert"):
    reader = TextReader(update(recipe(), {"model.name": kind}), pretrained.describe(str(name)))
    return Vocabulary(("", "")).encode_all(map(reader, texts))


def test_hidden_states_match_the_reference_implementation_on_real_weights(minilm):
    torch = pytest.importorskip("torch", reason="needs PyTorch: make reference")
    transformers = pytest.importorskip("transformers", reason="needs transformers: make reference")
    texts = ["Unbelievably good, isn't it? Dr. Müller thinks so!", "Bad.", "(The naïve 3.5-star café) " * 12]
    batch, settings = pack(encode(minilm, texts).merged()), pretrained.describe(minilm).settings
    table, params = pretrained.read_weights(minilm, settings)
    ids = batch.pieces.ids[batch.pieces.slot_id]
    states = np.asarray(jax.jit(Transformer(settings).apply)({"params": params}, table[ids], batch.pieces))
    tokenizer, reference = (
        transformers.AutoTokenizer.from_pretrained(minilm),
        transformers.BertModel.from_pretrained(minilm),
    )
    for number, text in enumerate(texts):
        inputs, own = tokenizer(text, return_tensors="pt"), batch.pieces.sentence == number
        assert ids[own].tolist() == inputs["input_ids"][0].tolist()
        with torch.no_grad():
            np.testing.assert_allclose(states[own], reference.eval()(**inputs).last_hidden_state[0], atol=1e-4)


def test_pieces_are_pooled_into_words_without_the_punctuation(tiny_bert):
    batch = pack(encode(tiny_bert, ["Good, the waiter!"]))
    assert (batch.pieces.word[0, :8] != NOWHERE).tolist() == [0, 1, 0, 1, 1, 1, 1, 0]
    assert word_means(np.float32(batch.pieces.position), batch)[:4, 0].tolist() == [1, 3, 4.5, 6]


@given(st.text(st.characters() | st.sampled_from(" .\nab,"), max_size=200), st.sampled_from(["bert", "hint"]))
def test_any_text_gives_sequences_that_fit(tiny_bert, text, kind):
    documents = encode(tiny_bert, [text, text * 3], kind)
    assert len(documents.pieces.counts) == len(documents.tokens)
    assert documents.pieces.counts.sum() == len(documents.pieces.ids)
    assert pack(documents.merged() if kind == "bert" else documents).pieces.position.max() < POSITIONS
