"""Masks the personal details in a text that is to be passed on: addresses, long numbers, and names after a title."""

import collections
import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from typing import Any, TypeVar

import numpy as np
import phonenumbers
import regex
import stopwordsiso
from stdnum import iban, luhn

from hintjax.text.cleaning import decoded
from hintjax.text.segment import normalise

MASK = "•"
_NAME_SHARE, _OTHER_SHARE = 0.2, 0.5  # of a word's uses. A name often goes without its title; "dr visit" is no name
_Span = tuple[int, int]
_Value = TypeVar("_Value")

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_MAY_BE_ENCODED = re.compile(r"[<\x00-\x08\x1b\xadÂÃÄÅÐÑØÙâ\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\t]|&[#a-zA-Z]")
_VARIANT = regex.compile(r"[[\p{Nd}\p{Pd}\p{Zs}’−\uff01-\uff5e]--\p{ASCII}]", regex.V1)

_MAY_BE_EMAIL = re.compile(r"@|%40|at[\])]| dot ")
_EMAIL = regex.compile(
    r"[[\w.+%'\-]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]{1,64}"
    r"(?:@| @ |%40| ?[\[(]at[\])] ?| at (?=[\w-]+ dot ))"
    r"(?:(?:[\w-]{1,63}(?:\.| dot | ?[\[(]dot[\])] ?)){1,5}(?:[a-z]{2,}|[A-Z]{2,}|Com)"
    r"|(?i:gmail|hotmail|yahoo|outlook|icloud))",
    regex.V1,
)

_SHORT_TITLES = "mrs?|mx|dr|prof|rev|mme|mlle|sra?|srta|dott|dhr|mevr"
_LONG_TITLES = "mister|sir|dame|doctor|professor|nurse|captain|herrn?|frau|monsieur|madame|señora?|signora?|sayın"
_JOBS = "practitioner|specialist|nurse|doctor|manager|managers|management|leadership|analyst|engineer"  # Sr. Analyst
_MAY_BE_TITLED = re.compile(rf"[^a-z](?:{_SHORT_TITLES}|{_LONG_TITLES}|ms|miss)[. _]")
_REST = r"[\p{L}\p{M}]*+(?:['-]\p{L}[\p{L}\p{M}]++)*+"
_UNCOMMON = r"(?!(?i:\L<common>)(?![\p{L}'-]))"
_BEFORE_SURNAME = r"(?:\p{Lu}(?:\. ?| )){0,3}(?:(?:v[ao]n|de[rn]?|d[aiu]|l[ae]|[ae]l|bin)[ -]){0,2}"
_NAME = rf"{_BEFORE_SURNAME}{_UNCOMMON}\p{{Lu}}{_REST}"
_NO_ARTICLE = r"(?<!\b(?i:the|an?|my|our) )"
_TITLED = (  # the name is only looked at, since it may hold a further title
    rf"{_NO_ARTICLE}(?:(?:Mrs?|Ms|Dr)[. _]+|Miss )"
    rf"(?=(?P<name>{_BEFORE_SURNAME}\p{{Lu}}\p{{Ll}}{_REST}(?:[ _]{_NAME}){{0,2}}))",
    rf"(?:(?:(?i:{_SHORT_TITLES})|[Mm]s|MS(?=\.? \p{{Lu}}{{3}}))[. _]+|(?:(?i:{_LONG_TITLES})|Miss)[ _]+)"
    rf"(?=(?P<name>{_NAME}(?:[ _]{_NAME}){{0,2}}))",
    rf"{_NO_ARTICLE}(?:[Mm]rs?|[Dd]r)[. _]+"
    rf"(?=(?P<name>{_UNCOMMON}\p{{Ll}}{_REST}(?: {_UNCOMMON}\p{{L}}{_REST}(?<!ed|ly|ing))?))",
)

_DIGIT = re.compile(r"[0-9]")
_PLACE_OR_ACCOUNT = regex.compile(
    r"\b\d{1,5}[a-zA-Z]?,? (?:\p{Lu}[\p{L}'.]+ ){1,3}"
    r"(?:(?i:street|road|avenue|lane|crescent)|St|Rd|Ave|Drive|Blvd|Boulevard|Terrace|Gardens|Close|Court|Way)\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b"  # a British postcode
    r"|\d(?<=(?i:sort code|(?:account|acct|card|policy|member(?:ship)?) (?:number|no|#|ending))"
    r"(?: is| in)?[.:# ]{0,3}\d)(?:[ -]?\d){3,}"
)
_LONG_NUMBER = re.compile(r"(?:\b0\d{1,4} ?/ ?(?=\d{3})|\d[ .()-]{0,3})(?:\d[ .()-]{0,3}){2,}\d")
_LEAST_DIGITS = 7
_CARD = re.compile(r"(?<!\d)(?:[3-6]\d|2[2-7])\d\d(?:[\s,./-]?\d{3,6}){3}(?!\d)")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b", re.IGNORECASE)
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
_UNITS = (
    r"\p{Sc}|(?i:eur|euros?|usd|gbp|chf|inr|idr|rp|rs|tl|kr|dollars|pounds|yen|won|miles|points|avios|km)\b|[元円원]"
)
_FIGURE = regex.compile(
    "|".join(
        [
            *(
                rf"(?<!\d{s}?)(?:{_DAY}{s}{_DAY}{s}(?:{_YEAR}|\d\d)|{_YEAR}{s}{_DAY}{s}{_DAY})(?!{s}?\d)"
                for s in ("[.]", "/", "-", " ")
            ),
            r"(?<![\d.])\d+[.:]\d\d?(?!\.?\d)",  # a decimal, or a time of day
            rf"(?<!\p{{L}})(?:{_UNITS}) ?[1-9]\d{{0,8}}(?:[.,]\d+)*(?:(?: \d{{3}})+(?![ -]?\d))?(?!\d)",
            rf"(?<!\d[ .-]?)[1-9]\d{{0,8}}(?:[ .,-]\d{{2,4}}){{0,2}} ?(?:{_UNITS})(?! ?\d)",
            r"(?:\b[A-Z]{1,3}|\b(?i:flights?|flt) #?)\d{1,4}(?!\d)",
            r"\b7\d7-\d{1,3}(?![ -]?\d{3})",  # an aircraft
        ]
    )
)
_WHOLE_FIGURE = re.compile(
    rf"(?:{_DAY} )?{_YEAR}(?:[ .()-]+(?:{_YEAR}|{_DAY}))*|{_YEAR}[01]\d[0-3]\d"
    r"|[1-9]\d{0,2}(?:[ .]?\d{3})?[ .]?000|[1-9](?:[ .]\d{3}){2}"
    r"|\d{1,4}[05] ?- ?(?:[1-9]\d{1,3}0|0\d[03]0)"  # a range
    r"|(?:(?:10|[1-9])[ .()-]+)+(?:10|[1-9])"  # ratings
)


def masked(text: str) -> str:
    """The text with a `MASK` for each character of each personal detail, so that every offset into it still holds.

    >>> masked("Mrs Example paid £1,250 on 12/03/2024. Ring 020 7946 0958.")
    'Mrs ••••••• paid £1,250 on 12/03/2024. Ring ••• •••• ••••.'
    """
    spans = list(_details(text))
    if _MAY_BE_ENCODED.search(text):  # markup can hide a detail, as in `a&#64;b.com`, and hold one, as a link does
        meant = decoded(text)
        spans += meant.spans_as_given(np.array(list(_details(meant.text)), np.int64).reshape(-1, 2)).tolist()
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = re.sub(r"\S", MASK, text[start:end])
    return "".join(characters)


def masked_all(value: _Value) -> _Value:
    """A copy of nested dictionaries, lists and tuples with each string masked. Those that become alike are numbered."""
    seen: collections.Counter[str] = collections.Counter()

    @functools.cache
    def alias(text: str) -> str:
        shown = masked(text)
        seen[shown] += shown != text
        return f"{shown} ({seen[shown]})" if shown != text and seen[shown] > 1 else shown

    def copied(part: Any) -> Any:
        if isinstance(part, str):
            return alias(part)
        if isinstance(part, dict):
            return {copied(key): copied(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return getattr(part, "_make", type(part))(map(copied, part))
        return part

    return copied(value)


def private_words(texts: Sequence[str]) -> set[str]:
    """The words, as a vocabulary spells them, that these texts often use within a personal detail."""
    spellings: list[str] = []
    for text in texts:
        if (shown := masked(text)) != text:
            spellings += [word[0] for word in _WORD.finditer(text) if shown[word.start()] == MASK]
    hidden = collections.Counter(normalise(word) for word in spellings if len(word) > 2 or not word.isdigit())
    if not hidden:
        return set()
    uses: collections.Counter[str] = collections.Counter()
    for spelling, count in collections.Counter(chunk for text in texts for chunk in text.split()).items():
        uses.update(dict.fromkeys(map(normalise, _WORD.findall(spelling)), count))
    names = {normalise(word) for word in spellings if word.istitle()}
    least = {word: uses[word] * (_NAME_SHARE if word in names else _OTHER_SHARE) for word in hidden}
    return {word for word, count in hidden.items() if count >= least[word]}


def masked_words(phrase: str, private: Set[str]) -> str:
    """A word or a name that stands without its sentence, with a `MASK` for each character of its `private_words`."""
    return _WORD.sub(lambda word: MASK * len(word[0]) if normalise(word[0]) in private else word[0], masked(phrase))


def _details(text: str) -> Iterator[_Span]:
    """Each search comes after a quick test, which most texts fail."""
    if not text.isascii():
        text = _VARIANT.sub(lambda found: _in_ascii(found[0]), text)
    if _MAY_BE_EMAIL.search(text):
        yield from (found.span() for found in _EMAIL.finditer(text))
    if _MAY_BE_TITLED.search(f" {text.lower()}"):
        yield from _names(text)
    if _DIGIT.search(text):
        yield from (found.span() for found in _PLACE_OR_ACCOUNT.finditer(text))
        if any(map(_is_long, _LONG_NUMBER.findall(text))) or _CARD.search(text):
            yield from _numbers(text)


def _in_ascii(character: str) -> str:
    kind = unicodedata.category(character)
    if kind == "Nd":
        return str(unicodedata.decimal(character))
    return (
        {"Pd": "-", "Zs": " "}.get(kind)
        or {"’": "'", "−": "-"}.get(character)
        or unicodedata.normalize("NFKC", character)
    )


@functools.cache
def _titled() -> regex.Pattern[str]:
    common = stopwordsiso.stopwords("en") | set(_JOBS.split("|"))
    return regex.compile(rf"(?<![\p{{L}}'])(?:{'|'.join(_TITLED)})", common=common)


def _names(text: str) -> Iterator[_Span]:
    """Those after a title, and wherever else the text uses them."""
    names: set[str] = set()
    for found in _titled().finditer(text):
        yield found.span("name")
        names.update(word for word in _WORD.findall(found["name"]) if word.istitle() and len(word) > 2)
    if names:
        yield from (word.span() for word in _WORD.finditer(text) if word[0] in names)


def _numbers(text: str) -> Iterator[_Span]:
    """Those that a library knows, and every other long one that is no date, price, flight or rating.

    A phone number without its country's code cannot be checked, nor can most account numbers.
    """
    for phone in phonenumbers.PhoneNumberMatcher(text, None, phonenumbers.Leniency.POSSIBLE) if "+" in text else ():
        yield phone.start, phone.end
    yield from (card.span() for card in _CARD.finditer(text) if luhn.is_valid(re.sub(r"\D", "", card[0])))
    for account in _IBAN.finditer(text):
        start = account.start()
        ends = [part.end() for part in _WORD.finditer(text, *account.span())]  # a short word may follow it
        yield from ((start, end) for end in ends if iban.is_valid(text[start:end], check_country=False))
    for number in _LONG_NUMBER.finditer(_FIGURE.sub(lambda figure: "_" * len(figure[0]), text)):
        if _is_long(number[0]) and not _WHOLE_FIGURE.fullmatch(number[0]):
            yield number.span()


def _is_long(number: str) -> bool:
    return sum(map(str.isdigit, number)) >= _LEAST_DIGITS
