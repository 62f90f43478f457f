"""What a column's heading says: whether it is a question, and which tone it asks for. The lists are model-written."""

import functools
import re
import unicodedata
from typing import Literal

# Headings that ask for praise alone, or for criticism alone: as a whole name, and as words of a question.
_OF_A_REVIEW = r"(?:review |q ?\d+ )?(?:{})(?: (?:review|text|comments?|feedback|points|aspects))?"
_PROS = "pros|like[ds]|positives?|strengths|vorteile|lob|avantages|ventajas|pregi|pluspunten|плюсы|достоинства|优点"
_CONS = (
    r"cons|dislike[ds]|negatives?|weaknesses|suggestions?|improvements?|advice(?: to \w+)?|nachteile|kritik"
    r"|verbesserungsvorschläge|inconvénients|desventajas|contras|difetti|minpunten|минусы|недостатки|缺点"
)
ONE_SIDE = re.compile(_OF_A_REVIEW.format(_PROS)), re.compile(_OF_A_REVIEW.format(_CONS))
_PLEASED = (
    r"(?:like[ds]?|good|well|best|enjoy\w*|loved?|favou?rite|appreciated?|positives?|pros|strengths|satisfied|happy"
    r"|(?:keep|continue) doing|most (?:useful|helpful|valuable)|gut|gefallen|gefiel|aimé|apprécié|plu|gust[aóe]\w*"
    r"|piaciut[oa]|gostou|goed|понравилось)"
)
_DISPLEASED = re.compile(
    rf"\b(?:(?:not|\w+n t|less|least|nicht|weniger|pas|moins|no|menos|non|meno|não|не) (?:\w+ ){{0,2}}?{_PLEASED}"
    rf"|{_PLEASED} (?:\w+ )?(?:least|menos|meno)|dislike[ds]?|improve(?:ments?)?|be improved|better|worst|wrong|bad"
    r"|disappoint\w*|frustrat\w*|annoy\w*|dissatisfied|unhappy|negatives?|cons|weaknesses|missing|differently"
    r"|(?:you|we|to) change|stop doing|least (?:useful|helpful|valuable)|(?:what|which|any) (?:problems|difficulties)"
    r"|not recommend|(?:you|for) cancel\w*|verbesser\w*|besser|gestört|amélior\w*|déplu|mejorar\w*|migliorar\w*"
    r"|melhorar\w*|verbeter\w*|beter|улучшить)\b"
)
# Words that only seem to lean, and those that also invite the other side.
_NO_LEANING = re.compile(
    r"\b(?:(?:would|d) (?:you |us )?like|how (?:good|well|satisfied|happy|(?:much )?d(?:id|o) you (?:like|enjoy))"
    r"|(?:was|is) (?:\w+ ){1,3}like|gustaría|best (?:describes?|way|time)|as well|well being|to help us (?:to )?improve"
    r"|so (?:that )?we can improve)\b"
)
_OPEN_TO_BOTH = re.compile(
    r"\b(?:comments?|feedback|thoughts|experience|score|rating|why|or not|anmerkungen|remarques|comentarios)"
    r" (?:and|or|und|oder|et|ou|y|o)\b|\bor not\b|\bwhy not\b"
)
_OF_THINGS = re.compile(
    r"\b(?:what|why|things?|areas?|parts?|aspects?|room|ways?|ideas?|suggestions?|reasons?|most|least)\b"
)
_ASKING = re.compile(
    r"(?:q ?\d+\w?|what|why|how|please|tell us|describe|anything|is there|comments? (?:on|about)|warum|pourquoi)\b"
)


def name_key(name: str) -> str:
    """Makes one name of "reviewText", "Review text", "review_text" and a second "review_text (2)"."""
    name = re.sub(r" \(\d+\)$", "", unicodedata.normalize("NFKC", name[:1_000]))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def asks(name: str) -> bool:
    """Whether a heading is a question."""
    return bool(re.search("[?？¿]", name) or _ASKING.match(name_key(name)))


@functools.lru_cache(maxsize=1_000)
def side_of(name: str) -> Literal["praise", "criticism"] | None:
    """The tone that a heading asks for: criticism for "What could we do better?", None for both or neither."""
    key = name_key(name)
    if any(side.fullmatch(key) for side in ONE_SIDE):
        return "praise" if ONE_SIDE[0].fullmatch(key) else "criticism"
    if not (asks(name) or _OF_THINGS.search(key)) or _OPEN_TO_BOTH.search(key):
        return None
    rest, displeased = _DISPLEASED.subn(" ", _NO_LEANING.sub(" ", key))
    pleased = re.search(rf"\b{_PLEASED}\b", rest) is not None
    return None if pleased == bool(displeased) else "praise" if pleased else "criticism"
