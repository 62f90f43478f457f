"""Cuts a text into a pretrained tokenizer's pieces, and leaves out the words that a transformer has no room for."""

import functools
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Int

from hintjax.errors import InputError
from hintjax.text.pieces import Pieces
from hintjax.text.ragged import owners, starts_of
from hintjax.text.segment import CleanedSpans, Segments, blank_markup

if TYPE_CHECKING:
    import tokenizers


@functools.lru_cache(maxsize=4)
def tokenizer_of(tokenizer_json: str) -> "tokenizers.Tokenizer":
    """The tokenizer, without padding or truncation. It is cached, since a large one takes a second to build."""
    import tokenizers

    try:
        tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json)
    except Exception as error:  # the library raises plain Exception
        raise InputError(f"The model's tokenizer.json cannot be read: {error}") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
    return tokenizer


class PieceSplitter:
    """Adds pieces to segments. A whole document, or else each sentence, is cut to `positions`, marks included."""

    def __init__(self, tokenizer_json: str, positions: int, whole_documents: bool) -> None:
        self._tokenizer = tokenizer_of(tokenizer_json)
        self._marks = np.array(self._tokenizer.encode("").ids, np.int32)
        if len(self._marks) != 2:
            raise InputError("The model's tokenizer does not put two marks, such as [CLS] and [SEP], around a text.")
        self._limit, self._whole_documents = positions - 2, whole_documents

    def _encode(
        self, text: str, parts: list[list[int]]
    ) -> tuple[Int[np.ndarray, " pieces"], Int[np.ndarray, "pieces 2"]]:
        """The ids and spans of the pieces of some parts of a text. Each part is cut as if it stood alone."""
        texts = [text[start:end] for start, end in parts]
        found = self._tokenizer.encode(texts, is_pretokenized=True, add_special_tokens=False)
        part_starts = np.array([start for start, _ in parts], np.int64)[np.array(found.word_ids, np.int64)]
        return np.array(found.ids, np.int32), np.array(found.offsets, np.int64).reshape(-1, 2) + part_starts[:, None]

    def __call__(self, text: str, segments: Segments) -> Segments:
        spans = segments.cleaned or CleanedSpans(blank_markup(text), segments.word_spans, segments.sentence_spans)
        words, (sentence_start, sentence_end) = len(segments.words), spans.sentences.T
        by_sentence = not words or (segments.cleaned and not self._whole_documents)
        ids, offsets = self._encode(spans.text, spans.sentences.tolist() if by_sentence else [[0, len(spans.text)]])
        start, end = offsets.T
        sentence = np.searchsorted(sentence_start, end - 1, "right") - 1
        read = (sentence >= 0) & (start < sentence_end[sentence])
        ids, start, end, sentence = ids[read], start[read], end[read], sentence[read]

        following = np.searchsorted(spans.words[:, 1], start, "right")
        inside = end > np.append(spans.words[:, 0], len(text) + 1)[following]
        edges = starts_of(segments.sentence_lengths)
        word = np.maximum.accumulate(np.clip(following - ~inside, edges[sentence], edges[sentence + 1] - 1))

        word_sentence = owners(segments.sentence_lengths)
        sequence = np.zeros_like(word) if self._whole_documents else word_sentence[word]
        fits = np.arange(len(word)) - np.searchsorted(sequence, sequence) < self._limit
        counts = np.bincount(word[fits], minlength=words).astype(np.int32)
        keep = (counts > 0) | (np.bincount(word, minlength=words) == 0)
        lengths = np.bincount(word_sentence[keep], minlength=len(sentence_start)).astype(np.int32)
        clause_starts, clause_spans = segments.clause_starts, segments.clause_spans
        if clause_starts is not None and clause_spans is not None:
            edges = starts_of(keep)[clause_starts]
            clause_starts, clause_spans = np.unique(edges), clause_spans[np.diff(edges) > 0]
        return Segments(
            words=[form for form, kept in zip(segments.words, keep.tolist(), strict=True) if kept],
            word_spans=segments.word_spans[keep],
            sentence_spans=segments.sentence_spans[lengths > 0],
            sentence_lengths=lengths[lengths > 0],
            unread=segments.unread + int(np.sum(~keep)),
            pieces=Pieces(ids[fits], inside[fits], counts[keep], self._marks),
            clause_starts=clause_starts,
            clause_spans=clause_spans,
        )
