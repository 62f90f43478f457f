"""A text as its writer meant it, with the way back to the text as it was given."""

import dataclasses
import html
import html.entities
import itertools
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import regex
from jaxtyping import Int

_BLOCKS = (
    "br|p|div|li|ul|ol|dl|dt|dd|hr|h[1-6]|table|thead|tbody|tr|td|th|blockquote|pre|center|section|article|header"
    "|footer|html|head|title|body"
)
_INLINE = "a|b|i|u|s|em|strong|span|font|img|small|big|sub|sup|code|mark|strike|del|ins|abbr|q|wbr|meta|link|o:p"
# A known name, and attributes with values, so that "a <b and c> d" stays text.
_ATTRIBUTES = r"""(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)(?:\s++[\w:-]++(?!\s*=))*+)*+\s*+/?"""
_TAG = re.compile(
    rf"<(?:/?(?:(?P<block>{_BLOCKS})|{_INLINE}){_ATTRIBUTES}>|!--[^<]*?-->|!doctype[^<>]*>"
    r"|(?P<code>style|script)\b[^<>]*+>[^<]*+</(?P=code)>)",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"<(?P<block>br) ?/?>", re.IGNORECASE)
_OPENING = regex.compile(r"(?r)(?:<(?!/|br\b)[^<>]{1,200}> ?)+", regex.IGNORECASE)  # read backward
_CLOSING = re.compile(r"(?: ?<[^<>]{1,200}>){1,9}(?=\s*$)|(?: ?</[^<>]{1,20}>)+")
_REFERENCE = re.compile(r"&(?:amp;)*+(?:#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]\w{1,30};|(?<=;))")
_INVISIBLE = regex.compile(
    r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]+"
    # A joiner is part of an emoji, and of the spelling of Persian and of India's languages.
    r"|(?<![\p{Extended_Pictographic}\p{Emoji_Modifier}\p{M}\p{Arabic}\u0900-\u0dff])[\u200c\u200d]+"
)
_MARKED = regex.compile(r"\P{M}?\p{M}+|[\u1100-\u11ff]{2,3}")
_MOST_MARKS = 30  # on one letter: the bound of Unicode's stream-safe form
_MARK_RUN = regex.compile(r"[\p{M}\uff9e\uff9f]{256}")
_APOSTROPHE = re.compile(r"[`´′＇](?<=\w.)(?=\w)")
_ODD_SPACE = re.compile(r"[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\xa0\u2000-\u200a\u202f\u205f\ud800-\udfff]")
_SPACES = re.compile(r"  +")
_DOMAIN = r"\.(?:com|org|net|gov|edu|io|co\.uk)\b"
_MAY_LINK = re.compile(rf"://|www\.|@|{_DOMAIN}")
_PATH = r"""[^\s<>"\u3000-\u9fff\uff00-\uffef]*[\w/=#](?<![\u3000-\u9fff])"""
_LINK = re.compile(
    rf"(?:(?i:https?|ftp)://|\bwww\.){_PATH}"
    rf"|(?<![\w.+-])(?:(?P<address>[\w.+-]++@[\w-]++(?:\.[a-z]{{2,}})+)|[\w-]++(?:\.[\w-]++){{0,3}}?{_DOMAIN}(?:/{_PATH})?)",
    re.ASCII,
)
_LINE_END = re.compile(r"(?<![\r\n])(?:\r\n|\r|\n)(?= *[\w\"'(])")
_GOES_ON = re.compile(r"(?:,|\b(?:the|an|and|or|but|of|to|with|not|very|my|our|their|was|is|a))$")


@dataclasses.dataclass(frozen=True)
class Cleaned:
    """A cleaned text, and each character's span in the text as given: `origins`, or None if nothing has moved."""

    text: str
    origins: Int[np.ndarray, "characters 2"] | None = None

    def spans_as_given(self, spans: Int[np.ndarray, "spans 2"]) -> Int[np.ndarray, "spans 2"]:
        if self.origins is None:
            return spans
        return np.stack([self.origins[spans[:, 0], 0], self.origins[spans[:, 1] - 1, 1]], axis=1)

    def replaced(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> "Cleaned":
        """The text with each match replaced, unless that would lengthen it. A replacement keeps its match's span."""
        parts: list[str] = []
        kept = np.ones(len(self.text), bool)
        stretched, stretched_to, done = [], [], 0
        for match in pattern.finditer(self.text):
            (start, end), new = match.span(), replace(match)
            if new != match[0] and len(new) <= end - start:
                parts += [self.text[done:start], new]
                kept[start + len(new) : end], done = False, end
                if new:
                    stretched.append(start + len(new) - 1)
                    stretched_to.append(end - 1)
        if not parts:
            return self
        origins = np.arange(len(kept))[:, None] + [0, 1] if self.origins is None else self.origins.copy()
        origins[stretched, 1] = origins[stretched_to, 1]
        return Cleaned("".join(parts) + self.text[done:], origins.compress(kept, axis=0))


def clean(text: str) -> Cleaned:
    """What a model reads: the readable text, with plain quote marks, unwrapped lines and one word for a link."""
    cleaned = decoded(text)
    text = cleaned.text
    if not text.isascii():
        from ftfy.fixes import uncurl_quotes

        text = uncurl_quotes(text)
    if "`" in text or not text.isascii():
        text = _APOSTROPHE.sub("'", text)
    cleaned = Cleaned(text, cleaned.origins)
    if _MAY_LINK.search(text):
        cleaned = cleaned.replaced(_LINK, lambda link: "email" if link["address"] else "link")
    if "\n" in text or "\r" in text:
        cleaned = Cleaned(_unwrapped(cleaned.text), cleaned.origins)
    return cleaned.replaced(_SPACES, lambda _: " ") if "  " in cleaned.text else cleaned


def readable(text: str) -> str:
    """A quotation as a person should see it, on one line: `caf&eacute;<br>ok` is `café ok`. It is not escaped.

    Any other tag stays, since somebody may have typed it.
    """
    return " ".join(decoded(text, _LINE_BREAK).text.split())


def with_tags(text: str, start: int, end: int) -> tuple[int, int]:
    """The span with the tags that open before it and close after it, which a model does not read."""
    if "<" not in text:
        return start, end
    opening, closing = _OPENING.match(text, 0, start), _CLOSING.match(text, end)
    return opening.start() if opening else start, closing.end() if closing else end


def stream_safe(text: str) -> str:
    """Breaks up endless runs of combining marks, which take `unicodedata.normalize` quadratic time to sort."""
    return text if len(text) < 256 or text.isascii() else _MARK_RUN.sub("\\g<0>\u034f", text)


def decoded(text: str, tags: re.Pattern[str] = _TAG) -> Cleaned:
    """The text without character references, `tags`, garbled UTF-8 and invisible characters."""
    cleaned = Cleaned(text)
    if "&" in text:
        cleaned = cleaned.replaced(_REFERENCE, _referred)
    if "<" in cleaned.text:
        cleaned = cleaned.replaced(tags, lambda tag: "\n\n" if tag["block"] else "")
    if not cleaned.text.isascii() or "\x1b" in text:
        import ftfy

        cleaned = cleaned.replaced(ftfy.fixes.ANSI_RE, lambda _: "")
        if ftfy.badness.is_bad(cleaned.text):
            cleaned = cleaned.replaced(ftfy.chardata.UTF8_DETECTOR_RE, lambda garbled: ftfy.fix_encoding(garbled[0]))
        cleaned = Cleaned(ftfy.fixes.fix_c1_controls(cleaned.text), cleaned.origins)
        cleaned = cleaned.replaced(_INVISIBLE, lambda _: "")
        cleaned = cleaned.replaced(_MARKED, lambda letter: unicodedata.normalize("NFC", letter[0][: 1 + _MOST_MARKS]))
    return cleaned if cleaned.text.isprintable() else Cleaned(_ODD_SPACE.sub(" ", cleaned.text), cleaned.origins)


def _referred(reference: re.Match[str]) -> str:
    """The character that an HTML reference means, even if it was escaped twice, as in `&amp;#39;`."""
    once = re.sub("^&(?:amp;)+", "&", reference[0])
    return html.unescape(once) if once[1:2] == "#" or once[1:] in html.entities.html5 else once


def _unwrapped(text: str) -> str:
    """The text with spaces for the line breaks that fall inside a sentence. The lines of a list stay apart."""
    edges = [(0, 0), *(line_end.span() for line_end in _LINE_END.finditer(text))]
    is_wrapped = max(map(len, text.splitlines())) <= 80
    parts = []
    for (_, start), (end, following) in itertools.pairwise(edges):
        line, opening = text[start:end].rpartition("\n")[2].strip(), text[following : following + 80].lstrip()[:3]
        is_open = line[-1:].isalnum() or line[-1:] in ",;"
        is_long = len(line) >= (20 if opening[:1].islower() else 60 if is_wrapped else len(text))
        is_item = re.match(r"\w\)|\d+\.", opening)
        joins = is_open and not is_item and (is_long or _GOES_ON.search(line[-8:]))
        parts += [text[start:end], " " * (following - end) if joins else text[end:following]]
    return "".join(parts) + text[edges[-1][1] :]
