"""Where sentences start."""

import re

import regex
import sentencex

EMOTICON = r"(?:[:;=]'?-?(?:\)+|\(+|[DPp])|(?<!\S)(?::-?[/|]|<3|\^_?\^|-_-))(?![\w/])"

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_ENCLOSING = "\"'`()[]{}<>«»‹›„“”‘’‚「」『』（）《》〈〉【】"
_AS_SPACES = str.maketrans(dict.fromkeys(_ENCLOSING, " ") | {"'": "_"})
_QUOTE_MARK = re.compile(r"'(?:(?<!\w')|(?!\w))")
_ASIDE = re.compile(r"""[!?.]["')\]]+ ?$""")
_FACES = regex.compile(rf"(?: *(?:{EMOTICON}|[\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}\ufe0f\u200d]))++")
_NO_SPACE = regex.compile(
    r"[!?](?<=\p{L}.)[!?]*+(?=\p{L})"
    r"|\.(?<=\p{L}\p{Ll}\.)(?<!\b(?i:mrs?|ms|dr|st|vs|prof|etc|no|ph)\.)"
    r"(?=\p{L}{2}|[Ii][ '])(?!(?i:js|py|txt|pdf|exe|jpe?g|png|docx?|xlsx?|csv|zip|html?|php|net|com?|de|fr|uk|tv)\b)"
)


def starts_by_line(text: str) -> list[int]:
    """Where sentences start, followed by the text's length. A line break always ends one; a quotation is never cut."""
    starts = {0, len(text)}
    for line in _LINE.finditer(text):
        # The English rules know every script's full stop; only their list of abbreviations is English.
        found = sentencex.get_sentence_boundaries("en", line[0])
        starts.update(line.start() + sentence["start_index"] for sentence in found)
    return sorted(starts)


def starts_in_cleaned(text: str) -> list[int]:
    """As `starts_by_line`, but sentences also start inside quotes and brackets, and after a stop with no space."""
    starts = {0, len(text)} | {stop.end() for stop in _NO_SPACE.finditer(text)}
    for start in starts_by_line(_QUOTE_MARK.sub(" ", text).translate(_AS_SPACES))[1:-1]:
        if text[start - 1] in "\n\r":
            starts.add(start)
        elif not (text[start].islower() and _ASIDE.search(text, max(start - 8, 0), start)):  # "Why?" he asked
            starts.add(_settled(text, start))
    return sorted(starts)


def _settled(text: str, start: int) -> int:
    """`start`, moved so that an opening mark goes with the next sentence, and an emoticon with the one before."""
    opening = start
    while opening and text[opening - 1] in _ENCLOSING:
        opening -= 1
    if text[opening - 1] == " ":
        start = opening
    faces = _FACES.match(text, start)
    return faces.end() if faces else start
