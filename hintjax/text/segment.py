"""Finds the words and sentences of a text, as offsets into the unchanged string."""

import dataclasses
import itertools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from jaxtyping import Int

from hintjax.errors import InputError
from hintjax.text.cleaning import clean, stream_safe
from hintjax.text.pieces import Pieces
from hintjax.text.sentences import EMOTICON, starts_by_line, starts_in_cleaned

ROW_LENGTH = 64
"""The slots in one row of a batch. A longer sentence continues as further sentences."""

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200c\u200d]*+"
_UNSPACED_RUN = rf"[[{UNSPACED}]&&[\p{{L}}\p{{N}}]][[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}]*+"
_WORDS = (
    r"[a-zA-Z]++(?=[ ,.])"  # the commonest case of the next lines, tried first for speed
    r"|(?:[cdjlmnstCDJLMNST]|[qQ]u)['’](?=\p{L}{3})"  # an elided article, so that l'hôpital counts as hôpital
    rf"|{_RUN}(?:(?:['’]|(?<=\d)[.,/:](?=\d)){_RUN})*+"  # didn't, 3.5, 9/10
    rf"|{_UNSPACED_RUN}"
    r"|\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})"  # a flag, for which \X would count all those before it
    r"|(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X"
    r"|[!?！？؟]++"
)
_WORD = regex.compile(f"({_WORDS})", regex.V1)
_WORD_OR_FACE = regex.compile(f"({_WORDS}|(?=[:;=<^-]){EMOTICON})", regex.V1)
_IS_UNSPACED = regex.compile(_UNSPACED_RUN, regex.V1)
_BREAK = regex.compile(r"</?(?:br|p|div|li|hr) ?/?>", regex.I)
_MARKUP = regex.compile(r"</?(?:b|i|u|em|strong|span|ul|ol) ?/?>|&(?:amp|lt|gt|quot|nbsp|#\d{1,6});|[\ud800-\udfff]")


@dataclasses.dataclass(frozen=True)
class Reading:
    """How much of a document is read (`read_*`: the rest is skipped) and may be given (`max_*`: more is refused).

    Under `text_rules` 1, which release 0.1.0's models keep, only common markup is blanked. Under 2 the text is cleaned.
    """

    read_sentences: int | None = None
    read_words: int | None = None
    max_words: int = 100_000
    max_sentences: int = 8_000
    text_rules: int = 1


class CleanedSpans(NamedTuple):
    """The cleaned text, and where the words and sentences stand in it."""

    text: str
    words: Int[np.ndarray, "words 2"]
    sentences: Int[np.ndarray, "sentences 2"]


@dataclasses.dataclass(frozen=True)
class Segments:
    """The words that are read, their offsets, and how they fall into sentences. `unread` counts the other words.

    The spans index the text as given. A word is spelled as it was read: `café`, where its span holds `caf&eacute;`.
    `clause_starts` and `clause_spans` are None until `cut_clauses` has made them.
    """

    words: list[str]
    word_spans: Int[np.ndarray, "words 2"]
    sentence_spans: Int[np.ndarray, "sentences 2"]
    sentence_lengths: Int[np.ndarray, " sentences"]
    unread: int
    pieces: Pieces | None = None
    cleaned: CleanedSpans | None = None
    clause_starts: Int[np.ndarray, " clause_edges"] | None = None
    clause_spans: Int[np.ndarray, "clauses 2"] | None = None

    @property
    def mention_spans(self) -> Int[np.ndarray, "clauses 4"]:
        """Where each clause starts and ends, and then its sentence. Without cuts, a sentence is one clause."""
        if self.clause_starts is None or self.clause_spans is None:
            return np.hstack([self.sentence_spans, self.sentence_spans])
        sentence = np.searchsorted(np.cumsum(self.sentence_lengths), self.clause_starts[:-1], "right")
        return np.hstack([self.clause_spans, self.sentence_spans[sentence]])


def normalise(word: str) -> str:
    """The form under which a word is counted: lower case, composed, with one kind of apostrophe."""
    if word[0] in "!?！？؟":
        word = word[0]
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", stream_safe(word))
    return word.replace("İ", "i").replace("’", "'").replace("\u00ad", "").lower()


def segment(text: str, reading: Reading = Reading(), place: str = "the text", breaks: Sequence[int] = ()) -> Segments:
    """Splits `text`. Every sentence has from 1 to `ROW_LENGTH` words, and none runs across the offsets `breaks`.

    `place` names the text in an error.
    """
    if reading.text_rules < 2:
        plain = blank_markup(text)
        return _segment(plain, _WORD, sorted({*starts_by_line(plain), *breaks}), reading, place)
    cleaned = clean(text)
    if breaks and cleaned.origins is not None:
        breaks = np.searchsorted(cleaned.origins[:, 0], breaks).tolist()
    found = _segment(cleaned.text, _WORD_OR_FACE, sorted({*starts_in_cleaned(cleaned.text), *breaks}), reading, place)
    return dataclasses.replace(
        found,
        word_spans=cleaned.spans_as_given(found.word_spans),
        sentence_spans=cleaned.spans_as_given(found.sentence_spans),
        cleaned=CleanedSpans(cleaned.text, found.word_spans, found.sentence_spans),
    )


def _segment(plain: str, word_pattern: regex.Pattern, cuts: list[int], reading: Reading, place: str) -> Segments:
    words, spans = _words(plain, word_pattern)
    _check_limit(len(words), reading.max_words, "words", place)
    firsts: list[int] = []
    counts: list[int] = []
    bounds: list[tuple[int, int]] = []
    word_cuts = np.searchsorted(spans[:, 0], cuts).tolist()
    for (start, end), (first, last) in zip(itertools.pairwise(cuts), itertools.pairwise(word_cuts), strict=True):
        if first == last:
            continue
        # A word that straddles a cut stays with the sentence in which it starts.
        start, end = max(start, bounds[-1][1] if bounds else 0), max(end, int(spans[last - 1, 1]))
        read_to = min(last, first + reading.read_words) if reading.read_words else last
        pieces = -((first - read_to) // ROW_LENGTH)
        edges = [first + (read_to - first) * piece // pieces for piece in range(pieces + 1)]
        for low, high in itertools.pairwise(edges):
            stop = end if high == read_to else int(spans[high, 0])
            firsts.append(low)
            counts.append(high - low)
            bounds.append(_trim(plain, start, stop))
            start = stop
    kept = slice(reading.read_sentences)
    firsts, counts, bounds = firsts[kept], counts[kept], bounds[kept]
    _check_limit(len(counts), reading.max_sentences, "sentences", place)
    unread = len(words) - sum(counts)
    if unread:
        read = [word for first, count in zip(firsts, counts, strict=True) for word in range(first, first + count)]
        words, spans = [words[word] for word in read], spans[read]
    return Segments(words, spans, np.array(bounds, np.int64).reshape(-1, 2), np.array(counts, np.int32), unread)


def blank_markup(text: str) -> str:
    """The text with common HTML tags and entities overwritten by white space of the same length."""
    if "<" in text:
        text = _BREAK.sub(lambda tag: "\n".ljust(len(tag[0])), text)
    if "<" in text or "&" in text or not text.isascii():
        text = _MARKUP.sub(lambda tag: " " * len(tag[0]), text)
    return text


def _words(text: str, pattern: regex.Pattern) -> tuple[list[str], Int[np.ndarray, "words 2"]]:
    parts = pattern.split(text)  # gap, word, gap, ..., gap
    if not text.isascii() and _IS_UNSPACED.search(text):
        parts = _split_unspaced(parts)
    ends = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    return parts[1::2], ends[:-1].reshape(-1, 2)


def _split_unspaced(parts: list[str]) -> list[str]:
    """Cuts runs of scripts that are written without spaces into words, with ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    result = [parts[0]]
    for run, gap in zip(parts[1::2], parts[2::2], strict=True):
        for word in WordBreaker(run, "") if _IS_UNSPACED.match(run) else [run]:
            result += [word, ""]
        result[-1] = gap
    return result


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _check_limit(count: int, limit: int, things: str, place: str) -> None:
    if count > limit:
        raise InputError(
            f"{place} has {count:,} {things}, above the limit of {limit:,}. "
            f"Split the document, or raise --config.data.max_{things}."
        )
