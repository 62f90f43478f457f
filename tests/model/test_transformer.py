import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hintjax.config import recipe
from hintjax.encoders import checkpoints
from hintjax.model.batching.packing import NOWHERE, pack
from hintjax.model.transformer import word_means
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import Vocabulary
from tests.tiny_bert import POSITIONS


def encode(name, texts, kind="bert"):
    settings, tokenizer = checkpoints.describe(str(name))
    reader = TextReader(recipe(), tokenizer, settings.positions, whole_documents=kind == "bert")
    return Vocabulary(("", "")).encode_all(map(reader, texts))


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
