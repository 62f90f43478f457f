"""What a column's name says about its role."""

import re

from hintjax.text.headings import name_key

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
QUESTION = (re.compile("question(?: text)?|frage|pregunta|domanda|pergunta|vraag"),)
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
WHO_OR_WHERE = re.compile(
    r"\b(?:names?|e ?mail|address|phone|title|occupation|nom|nombre)\b|^(?:q ?\d+ )?(?:where|who)\b"
)
ID = (re.compile("id"), re.compile(r"(?:\w+ ){1,2}id|uid|uuid|guid|idx|docid|identifier|id \w+"))


def has_role(name: str, role: tuple[re.Pattern[str], ...]) -> bool:
    return len(name) < 60 and any(pattern.fullmatch(name_key(name)) for pattern in role)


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
