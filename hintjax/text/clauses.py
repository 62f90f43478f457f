"""Cuts sentences into clauses, so that "Lovely crew, awful food" can have two topics and two tones."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np
import regex
from jaxtyping import Int

from hintjax.text.ragged import starts_of
from hintjax.text.segment import UNSPACED, CleanedSpans, Segments, blank_markup, normalise


class _Language(NamedTuple):
    """Words like "but", words like "and", and the other words that say nothing by themselves."""

    contrasts: frozenset[str]
    links: frozenset[str]
    light: frozenset[str]


def _language(contrasts: str, links: str, light: str) -> _Language:
    """Returns the three lists as sets. The conjunctions are light words too."""
    return _Language(*(frozenset(words.split()) for words in (contrasts, links, f"{contrasts} {links} {light}")))


_LANGUAGES = (
    _language(
        "but however although though whereas except",
        "and plus",
        "the a an this that these those it its it's they them their there he she his her i i'm me my we us our you "
        "your which who is are was were be been am has have had do does did will would of in on at to for with from "
        "by as or so if when then also all both very really quite too just most more extremely always well half",
    ),
    _language(
        "mais cependant pourtant toutefois sauf",
        "et",
        "le la les l' un une des de du d' à au en dans pour avec ce c' c'est il elle je j' nous on qui que est sont "
        "était très trop mon ma mes notre",
    ),
    _language(
        "pero aunque sino",
        "y",
        "el la los las lo un una de del a al en con por para que se es son era fue está estaba muy más mas",
    ),
    _language(
        "mas porém embora contudo",
        "e",
        "o a os as um uma de do da em na com por para que é são era foi está estava muito mais",
    ),
    _language(
        "ma però tuttavia",
        "e ed",
        "il lo la i gli le l' un una di del della a al in con per che è sono era molto più troppo",
    ),
    _language(
        "aber jedoch allerdings obwohl sondern",
        "und",
        "der die das den dem ein eine es ich wir ist sind war waren in im mit zu für von auch sehr",
    ),
    _language("maar echter hoewel", "en", "de het een ik we is zijn was waren in met van voor te ook erg heel zeer"),
    _language("men fast", "och og", "en ett et det den jag jeg vi är er var på med til till som mycket meget veldig"),
    _language("ale jednak chociaż", "i oraz", "w na z do to się jest był była było że bardzo"),
    _language("ama fakat ancak lakin", "ve", "bir bu da de için ile çok gayet daha"),
    _language("tapi tetapi namun", "dan", "yang di ke ini itu saya dengan untuk sangat"),
    _language("nhưng", "và", "là của tôi này thì rất"),
    _language("но однако хотя зато але проте", "и а і", "в на с к я мы это что был была было очень дуже"),
    _language("αλλά όμως", "και", "ο η το τα σε με είναι ήταν πολύ"),
    _language("لكن ولكن لكنه لكنها اما ولی", "و", "في من على هذا كان جدا از به است خیلی"),
    _language("אבל אך אולם", "", "של את עם זה היה מאוד"),
    _language("लेकिन मगर परंतु किंतु", "और", "है हैं था थी का की के में से बहुत"),
    _language("但 但是 不过 不過 可是 然而 只是", "而且 并且 另外", "的 了 是 很 也 都 还 我 非常"),
    _language("しかし ただし", "そして", "は が を に の で と も です でした ます とても"),
    _language("하지만 그러나 그런데 근데", "그리고", "너무 정말 아주"),
    _language("แต่", "และ", "ที่ มาก ครับ ค่ะ"),
)
_NOT_A_CONTRAST_AFTER = frozenset({"nothing", "anything", "everything", "all", "cannot", "even", "as"})
_SEMICOLON = regex.compile(r"[;；؛]")
_PAUSE = regex.compile(r"[,，、､،፣—―…：|•]|: |\.\.|--|\s[-–]|[-–]\s")
_SPACE_AS_PAUSE = regex.compile(rf"[{UNSPACED}]\s+[{UNSPACED}]")
_LOOSE_END = regex.compile(r"(?r)[\s,，、､،፣;；؛:：|•\-–—―]*+\Z")
_OPENING = regex.compile(r"(?r)[^\s,，、､،፣;；؛:：|•\-–—―….]*+\Z")

# The full words that must stand on each side of a cut. At a mere pause, one word alone is an item of a list.
_AT_CONTRAST, _AT_PAUSE = 1, 2


class _Place(NamedTuple):
    """A word before which a cut may fall. `is_link` is true at a bare "and"."""

    word: int
    needs: int
    is_link: bool = False


def cut_clauses(text: str, segments: Segments) -> Segments:
    """Returns `segments` with its `clause_starts` and `clause_spans`. Every sentence starts a clause."""
    read = segments.cleaned or CleanedSpans(blank_markup(text), segments.word_spans, segments.sentence_spans)
    words, spans = [normalise(word) for word in segments.words], read.words.tolist()
    language = max(_LANGUAGES, key=lambda language: sum(map(language.light.__contains__, words)))
    is_full = [word not in language.light and word[0] not in "!?！？؟" for word in words]
    full_before = starts_of(np.array(is_full, bool)).tolist()
    starts = []
    for first, last in itertools.pairwise(starts_of(segments.sentence_lengths).tolist()):
        places = (_place(read.text, spans, words, word, language) for word in range(first + 1, last))
        starts += _cuts(first, last, list(filter(None, places)), full_before)
    edges = np.array([*starts, len(words)], np.int64)
    return dataclasses.replace(segments, clause_starts=edges, clause_spans=_spans(text, segments, edges))


def _place(text: str, spans: list[list[int]], words: list[str], word: int, language: _Language) -> _Place | None:
    """Returns the place before this word, or None if nothing there could end a clause."""
    before, after = words[word - 1], words[word]
    start, end = spans[word - 1][1], spans[word][0]
    gap = text[start:end]
    if gap == " " and before.isascii() and after not in language.contrasts and after not in language.links:  # for speed
        return None
    if _SEMICOLON.search(gap) or (after in language.contrasts and (gap != " " or before not in _NOT_A_CONTRAST_AFTER)):
        return _Place(word, _AT_CONTRAST)
    if before[-1].isdigit() and after[0].isdigit():  # 9 - 5; May 3, 2020
        return None
    if _PAUSE.search(gap) or _SPACE_AS_PAUSE.fullmatch(text, start - 1, end + 1):
        return _Place(word, _AT_PAUSE)
    return _Place(word, _AT_PAUSE, is_link=True) if after in language.links or gap == " & " else None


def _cuts(first: int, last: int, places: list[_Place], full_before: list[int]) -> list[int]:
    """Returns the first word of each clause of the sentence from `first` to `last`."""

    def full(start: int, end: int) -> int:
        return full_before[end] - full_before[start]

    def joins_a_pair(start: int, place: _Place, end: int) -> bool:
        """Whether this is the "and" of "clean and quiet rooms", where a lone word belongs with what follows."""
        is_between_full_words = full(start, place.word) == 1 == full(place.word, min(place.word + 2, last))
        return place.is_link and is_between_full_words and full(place.word, end) > 1

    edges = [first, *(place.word for place in places), last]
    places = [place for at, place in enumerate(places) if not joins_a_pair(edges[at], place, edges[at + 2])]
    starts = [first]
    for at, place in enumerate(places):
        end = next((later.word for later in places[at + 1 :] if later.needs <= place.needs), last)
        if min(full(starts[-1], place.word), full(place.word, end)) >= place.needs:
            starts.append(place.word)
    return starts


def _spans(text: str, segments: Segments, edges: Int[np.ndarray, " clause_edges"]) -> Int[np.ndarray, "clauses 2"]:
    """Returns each clause's offsets in the text. The commas and spaces between two clauses belong to neither."""
    sentence = np.searchsorted(starts_of(segments.sentence_lengths), edges[:-1], "right") - 1
    spans = segments.sentence_spans[sentence]
    for clause in np.flatnonzero(np.diff(sentence) == 0) + 1:
        gap_start, gap_end = int(segments.word_spans[edges[clause] - 1, 1]), int(segments.word_spans[edges[clause], 0])
        gap = text[gap_start:gap_end]
        if "&" in gap or "<" in gap:  # markup must not be cut in two
            spans[clause - 1, 1], spans[clause, 0] = gap_start, gap_end
            continue
        opening = len(gap) - len(_OPENING.findall(gap)[0])
        spans[clause - 1, 1] = gap_start + opening - len(_LOOSE_END.findall(gap[:opening])[0])
        spans[clause, 0] = gap_start + opening
    return spans
