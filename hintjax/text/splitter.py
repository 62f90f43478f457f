"""Cuts a text into a pretrained tokenizer's pieces, and leaves out the words that a transformer has no room for."""

import numpy as np

from hintjax.errors import InputError
from hintjax.text.pieces import Pieces
from hintjax.text.ragged import owners, starts_of
from hintjax.text.segment import Segments, blank_markup


class PieceSplitter:
    """`positions` is the longest sequence, marks included: a whole document, or else each sentence."""

    def __init__(self, tokenizer_json: str, positions: int, whole_documents: bool) -> None:
        import tokenizers

        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json)
        except Exception as error:  # the library raises plain Exception
            raise InputError(f"The model's tokenizer.json cannot be read: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        self._marks = np.array(self._tokenizer.encode("").ids, np.int32)
        if len(self._marks) != 2:
            raise InputError("The model's tokenizer does not put two marks, such as [CLS] and [SEP], around a text.")
        self._limit, self._whole_documents = positions - 2, whole_documents

    def __call__(self, text: str, segments: Segments) -> Segments:
        words, (sentence_start, sentence_end) = len(segments.words), segments.sentence_spans.T
        found = self._tokenizer.encode(blank_markup(text) if words else "", add_special_tokens=False)
        ids, (start, end) = np.array(found.ids, np.int32), np.array(found.offsets, np.int64).reshape(-1, 2).T
        sentence = np.searchsorted(sentence_start, end - 1, "right") - 1
        read = (sentence >= 0) & (start < sentence_end[sentence])
        ids, start, end, sentence = ids[read], start[read], end[read], sentence[read]

        following = np.searchsorted(segments.word_spans[:, 1], start, "right")
        inside = end > np.append(segments.word_spans[:, 0], len(text) + 1)[following]
        edges = starts_of(segments.sentence_lengths)
        word = np.maximum.accumulate(np.clip(following - ~inside, edges[sentence], edges[sentence + 1] - 1))

        word_sentence = owners(segments.sentence_lengths)
        sequence = np.zeros_like(word) if self._whole_documents else word_sentence[word]
        fits = np.arange(len(word)) - np.searchsorted(sequence, sequence) < self._limit
        counts = np.bincount(word[fits], minlength=words).astype(np.int32)
        keep = (counts > 0) | (np.bincount(word, minlength=words) == 0)
        lengths = np.bincount(word_sentence[keep], minlength=len(sentence_start)).astype(np.int32)
        return Segments(
            words=[form for form, kept in zip(segments.words, keep.tolist(), strict=True) if kept],
            word_spans=segments.word_spans[keep],
            sentence_spans=segments.sentence_spans[lengths > 0],
            sentence_lengths=lengths[lengths > 0],
            unread=segments.unread + int(np.sum(~keep)),
            pieces=Pieces(ids[fits], inside[fits], counts[keep], self._marks),
        )
