"""What a column's name says about its role."""

import functools
import re
import unicodedata
from typing import Literal

_TEXT_WORDS = (
    "text|review|comment|body|content|sentence|document|message|tweet|feedback|article|abstract|description"
    "|utterance|question|response|answer|post|narrative|complaint|verbatim|phrase|sms|opinion|remark"
    "|texte|texto|testo|tekst|kommentar|commentaire|comentario|comentário|avis|reseña|текст|отзыв|文本|评论|本文"
)
_LABEL_WORDS = (
    "label|class|classification|target|sentiment|category|categories|polarity|topic|intent|tag|rating|star|score"
    "|klasse|kategorie|classe|catégorie|clase|categoría|categoria|etiqueta|метка|класс|标签|类别|ラベル"
)

# Each role's patterns, the surest first. They match a whole name in the form that `name_key` gives.
TEXT = (re.compile("text"), re.compile(rf"(?:\w+ )?(?:{_TEXT_WORDS})s?(?: ?(?:text|body))?"))
LABEL = (
    re.compile("labels?"),
    re.compile("class|target|y|gold|(?:gold|true|class) label"),
    re.compile(rf"(?!predicted )(?:\w+ )?(?:{_LABEL_WORDS})s?(?: (?:name|text|id|index))?"),
)
RATING = (
    re.compile("(?:overall |star |review |user )?ratings?|stars?"),
    re.compile(r"(?:\w+ )?(?:rating|star|score|nps|csat|satisfaction|overall|note|bewertung|sterne|puan|评分)s?"),
)
NPS = (re.compile(r".*\b(?:nps|ltr|recommend\w*|\w*empfehl\w*|recom+[ae]nd\w+)\b.*"),)
TAGS = (
    re.compile("tags?"),
    re.compile("labels"),
    re.compile(r"(?:\w+ )?(?:tags?|labels|topics|categories|aspects|themes|codes|reasons|issues)"),
)
# Names that are no sign of a role alone, but settle which of several columns has it.
REPLY = (
    re.compile(
        r".*\b(?:repl(?:y|ies|ied)|antwort|r[ée]ponse|respuesta)\b.*"
        r"|.*\b(?:owner|developer|dev|manage\w+|company|business|host|hotel|agent|seller|staff|support|our)\b.*"
        r"\b(?:response|answer|comment|message|note)s?\b.*|(?:response|answer) (?:from|by) .*"
    ),
)
VAGUE_TEXT = (re.compile(r"(?:\w+ )?(?:description|abstract|question|response|answer)s?(?: text)?"),)
BESIDE_TEXT = (re.compile(r".*\b(?:title|subject|headline|summary|name|author|address|location|route|date|time)"),)
OUTCOME = (
    re.compile(r".*\b(?:mood|verdict|outcome|satisf\w*|recommend\w*|liked?|spam|emotion|tone|would|nps|csat)\b.*"),
    re.compile(r"(?:[a-z]|var|col|column|field) ?[\d ]*|\d+"),  # v1, Q2: as good as no name
)
GROUP = (
    re.compile(
        r"(?:\w+ )*(?:cabin|seat|region|country|state|city|town|location|branch|store|shop|site|hotel|restaurant"
        r"|airline|route|brand|product|gender|sex|age|language|channel|device|platform|source|version|user|name"
        r"|travell?er|segment|plan|year|quarter|month|week|day|split)(?: (?:type|class|group|flown))?"
    ),
)
# Headings that ask for praise alone, or for criticism alone: as a whole name, and as words of a question.
_PROS = re.compile(
    r"(?:review )?(?:pros|like[ds]|positives?|strengths|vorteile|lob|avantages|ventajas|pregi|pluspunten|плюсы"
    r"|достоинства|优点)(?: (?:review|text|comments?|feedback))?"
)
_CONS = re.compile(
    r"(?:review )?(?:cons|dislike[ds]|negatives?|weaknesses|suggestions?|improvements?|advice(?: to \w+)?|nachteile"
    r"|kritik|inconvénients|desventajas|contras|difetti|minpunten|минусы|недостатки|缺点)"
    r"(?: (?:review|text|comments?|feedback))?"
)
ONE_SIDE = _PROS, _CONS
_PLEASED = r"(?:liked?|good|well|best|enjoy\w*|loved?|gut|gefallen|gefiel|aimé|plu|gust[aó]\w*|piaciuto|gostou)"
_DISPLEASED = re.compile(
    rf"\b(?:(?:not|n t|\w+n t|less|least|nicht|weniger|pas|moins|no|menos|non|meno|não) (?:\w+ ){{0,2}}?{_PLEASED}"
    rf"|{_PLEASED} (?:\w+ )?(?:least|menos|meno)|disliked?|improv\w*|better|worst|wrong|bad|disappoint\w*|frustrat\w*"
    r"|verbesser\w*|besser|amélior\w*|mejorar\w*|migliorar\w*|melhorar\w*|verbeter\w*|beter)\b"
)
_NO_LEANING = re.compile(
    r"\b(?:would (?:you )?like|d like|how (?:good|well|did you like|do you like)|was \w+ \w+ like)\b"
)
_ASKING = re.compile(
    r"(?:q ?\d+\w?|what|why|how|please|tell us|describe|anything|is there|comments? (?:on|about)|warum|pourquoi)\b"
)
WHO_OR_WHERE = re.compile(
    r"\b(?:names?|e ?mail|address|phone|title|occupation|nom|nombre)\b|^(?:q ?\d+ )?(?:where|who)\b"
)
ID = (re.compile("id"), re.compile(r"(?:\w+ ){1,2}id|uid|uuid|guid|idx|docid|identifier|id \w+"))


def name_key(name: str) -> str:
    """Makes one name of "reviewText", "Review text", "review_text" and a second "review_text (2)"."""
    name = re.sub(r" \(\d+\)$", "", unicodedata.normalize("NFKC", name[:1_000]))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def has_role(name: str, role: tuple[re.Pattern[str], ...]) -> bool:
    return len(name) < 60 and any(pattern.fullmatch(name_key(name)) for pattern in role)


def asks(name: str) -> bool:
    """Whether a heading is a question."""
    return bool(re.search("[?？¿]", name) or _ASKING.match(name_key(name)))


@functools.lru_cache(maxsize=1_000)
def side_of(name: str) -> Literal["praise", "criticism"] | None:
    """The tone that a heading asks for: criticism for "cons" or "What could we do better?". None for both."""
    if has_role(name, ONE_SIDE):
        return "praise" if has_role(name, (_PROS,)) else "criticism"
    rest, displeased = _DISPLEASED.subn(" ", _NO_LEANING.sub(" ", name_key(name)))
    pleased = re.search(rf"\b{_PLEASED}\b", rest) is not None
    return None if pleased == bool(displeased) else "praise" if pleased else "criticism"


def is_known(name: str, given: tuple[str, ...]) -> bool:
    """Whether a cell is the usual name of some role, or one that the user gave. "Good review." is neither."""
    name = name.strip()
    if any(name.casefold() == other.strip().casefold() for other in given if not other.isdigit()):
        return True
    return not name.endswith((".", "!", ":")) and has_role(name, TEXT + LABEL + TAGS[:1] + ID)


def is_positional(name: str) -> bool:
    return re.fullmatch(r"column \d+", name) is not None


def distinct_names(names: list[str]) -> tuple[str, ...]:
    """Names a nameless column "column 3", and the second of two alike "text (2)"."""
    result: dict[str, None] = {}
    for position, written in enumerate(names, 1):
        name = first = written.strip() or f"column {position}"
        copy = 1
        while name in result:
            copy += 1
            name = f"{first} ({copy})"
        result[name] = None
    return tuple(result)
