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
    key = name_key(name)
    if has_role(name, ONE_SIDE):
        return "praise" if has_role(name, ONE_SIDE[:1]) else "criticism"
    if not (asks(name) or _OF_THINGS.search(key)) or _OPEN_TO_BOTH.search(key):
        return None
    rest, displeased = _DISPLEASED.subn(" ", _NO_LEANING.sub(" ", key))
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
