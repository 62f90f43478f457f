"""Words that are nobody's opinion: non-answers, and passages that many documents share around their own words."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hintjax.data.columns.names import side_of
from hintjax.data.records import Answer
from hintjax.data.wording import counted, quoted
from hintjax.text.masking import masked

Span = tuple[int, int]

# Both lists are model-written. They match a whole answer in the form that `_plain` gives.
_NOTHING = re.compile(
    r"(?:(?:no|absolutely|there ?i?s|not sure) )?(?:nothing|none|nil|no|nope|not really|no (?:change|suggestion)s?"
    r"|(?:i )?(?:cant|cannot|can not) think of (?:any(?:thing)?|one))"
    r"(?: (?:really|much|else|more|in particular|specific|so far|yet|for me|comes to mind"
    r"|(?:that )?i c(?:an|ould) think of|at th(?:e|is) (?:moment|time)))*"
    r"|(?:gar )?nichts|nix|keine?|rien(?: du tout)?|aucune?|nada|ningun[oa]|niente|nulla|nessun[oa]|nenhuma?"
    r"|niets|niks|geen|nic|yok|hicbir sey|ничего|无|没有|なし|特になし|없음|없습니다"
)
_NO_ANSWER = re.compile(
    r"(?:no )?(?:n ?a|yes|null|nan|blank|test|x+|[a-z]|asdf\w*|unreadable|not applicable|does not apply|ditto"
    r"|no (?:(?:further|other|more|additional) )?(?:comments?|answer|opinion|idea|remarks?|feedback|reason)"
    r"|nothing (?:(?:else|more|further|much) )?to (?:add|say|report|mention|comment(?: on)?|note)|nothing further"
    r"|(?:i ?a?m |really )*(?:not sure|unsure)|(?:i )?(?:do ?no?t|cant|cannot) (?:know|say|remember)|idk|dunno|dk"
    r"|(?:i )?(?:prefer not|do ?no?t (?:wish|want)) to (?:say|answer|comment)|(?:because )?it ?i?s true|(?:the )?truth"
    r"|(?:please )?(?:see|as|same as) (?:above|before|below|previous(?: answer| comment)?)|same)(?: thanks| thank you)?"
    r"|nein|k ?a|keine (?:angabe|ahnung|anmerkung|kommentare)(?:en)?|kein kommentar|nichts hinzuzufugen|siehe oben|s o"
    r"|weiss (?:ich )?nicht|non|r ?a ?s|nsp|neant|rien a (?:ajouter|signaler|dire)|(?:pas de|sans|aucun) commentaires?"
    r"|je ne sais pas|voir ci dessus|idem|sin comentarios?|ningun comentario|no (?:lo )?se|no aplica|ns nc|ver arriba"
    r"|nada (?:mas )?que (?:anadir|agregar|decir|comentar)|nessun commento|non (?:lo )?so|vedi sopra"
    r"|n(?:iente|ulla) da (?:aggiungere|dire|segnalare)|nao(?: sei)?|sem comentarios?|nada a (?:declarar|acrescentar)"
    r"|nee|n ?v ?t|geen (?:commentaar|opmerkingen|idee|mening)|weet (?:ik )?niet|zie boven|nie(?: wiem)?|brak(?: uwag)?"
    r"|hayır|yorum yok|bilmiyorum|нет|не знаю|без комментариев|不知道|同上|特にありません|わからない|모름"
)
_LINE = re.compile(r"[^\r\n|]+")
_BRACKETED = re.compile(r"^\s*(?:\([^()]+\)|\[[^][]+\])|(?:\([^()]+\)|\[[^][]+\])\s*$")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?。])\s+")
_MOST_SENTENCES = 6
_LONG = 14  # words, which people do not happen to write alike
_LEAST_DOCUMENTS, _LEAST_SHARE = 5, 0.02
_LEAST_SHARE_OF_SHORT_LINES = 0.1  # a title such as "Great hotel" is common too


class SetAside(NamedTuple):
    """Where a table's texts hold no opinion.

    Attributes:
        spans: For each text, the spans of characters, in order and apart.
        sentences: For the user: how many there are of each kind, with an example.
    """

    spans: list[list[Span]]
    sentences: list[str]


def shared_passages(texts: Sequence[str], answers: Sequence[Sequence[Answer]] = ()) -> list[str]:
    """What many documents have word for word beside words of their own, in lower case, for `set_aside`.

    A passage is a line, a part between bars, an opening or closing bracket, or a long run of opening or closing
    sentences. What people also give as their whole answer is an opinion, however common.
    """
    bodies = [text[start:end] for text, own in _with_answers(texts, answers) for _, start, end in own]
    pieces = [{_key(body[start:end]): (start, end) for start, end in _passages(body)} for body in bodies]
    counts = collections.Counter(itertools.chain.from_iterable(pieces))
    common = {key for key, count in counts.items() if count >= _least(key, sum(map(bool, texts)))}
    beside_own = collections.Counter[str]()
    for body, own in zip(bodies, pieces, strict=True):
        found = common & own.keys()
        if found and _plain(_without(body, [own[key] for key in found])):
            beside_own.update(found)
    alone = collections.Counter(map(_key, bodies))
    return sorted(key for key in common if beside_own[key] > counts[key] / 2 and alone[key] <= counts[key] / 10)


def set_aside(texts: Sequence[str], answers: Sequence[Sequence[Answer]] = (), shared: Iterable[str] = ()) -> SetAside:
    """The non-answers, and the `shared` passages. `answers` has each row's `Row.answers`, if there are any."""
    known, spans = set(shared), []
    non_answers, passages, with_passages = collections.Counter[str](), collections.Counter[str](), 0
    for text, own in _with_answers(texts, answers):
        found: list[Span] = []
        has_passage = False
        for question, start, end in own:
            body = text[start:end]
            inside = [(a, b) for a, b in _passages(body) if _key(body[a:b]) in known] if known else []
            passages.update(body[a:b].strip() for a, b in inside)
            has_passage |= bool(inside)
            rest = _without(body, inside).strip()
            if rest and _is_non_answer(rest, question):
                non_answers[rest] += 1
                inside = [(0, len(body))]
            found += [(start + a, start + b) for a, b in inside]
        with_passages += has_passage
        spans.append(_merged(found))
    sentences = []
    if non_answers:
        what = f"{counted(non_answers.total(), 'non-answer')}, such as {_example(non_answers)}"
        sentences.append(f"Set aside {what}. Those people still count in the score.")
    if passages:
        what = f"text that many share word for word, such as {_example(passages)}"
        sentences.append(f"In {counted(with_passages, 'document')}, set aside {what}.")
    return SetAside(spans, sentences)


def says_nothing(answer: str) -> bool:
    """Whether an answer is a bare "Nothing": praise under "What did you dislike?", criticism under its opposite."""
    return _NOTHING.fullmatch(_plain(answer)) is not None


def _is_non_answer(answer: str, question: str) -> bool:
    if len(answer) > 80:
        return False
    if says_nothing(answer):
        return not side_of(question)
    if plain := _plain(answer):
        return _NO_ANSWER.fullmatch(plain) is not None
    return re.fullmatch(r"[-\s.,?/\\_–—…*]+", answer) is not None  # a smiley is an opinion


def _with_answers(texts: Sequence[str], answers: Sequence[Sequence[Answer]]) -> Iterator[tuple[str, Sequence[Answer]]]:
    for text, own in zip(texts, answers or [()] * len(texts), strict=True):
        yield text, own or [("", 0, len(text))]


def _passages(body: str) -> Iterator[Span]:
    for line in _LINE.finditer(body):
        if not any(map(str.isalpha, line[0])):
            continue
        edges = [gap.end() for gap in _SENTENCE_BREAK.finditer(line[0])]
        runs = [(0, edge) for edge in edges[:_MOST_SENTENCES]]
        runs += [(edge, len(line[0])) for edge in edges[-_MOST_SENTENCES:]]
        long = [(start, end) for start, end in runs if line[0].count(" ", start, end) >= _LONG - 1]
        brackets = [bracket.span() for bracket in _BRACKETED.finditer(line[0])]
        for start, end in dict.fromkeys([(0, len(line[0])), *brackets, *long]):
            yield line.start() + start, line.start() + end


def _least(key: str, documents: int) -> float:
    """How many documents must have a passage."""
    is_marked = key.count(" ") >= _LONG / 2 or not key[0].isalnum()
    return max(_LEAST_DOCUMENTS, documents * (_LEAST_SHARE if is_marked else _LEAST_SHARE_OF_SHORT_LINES))


def _key(passage: str) -> str:
    return " ".join(passage.casefold().split())


def _plain(text: str) -> str:
    """The words alone, in lower case, without apostrophes or Latin accents."""
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’´`]", "", unicodedata.normalize("NFD", text[:2_000].casefold()))
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text)))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _without(text: str, spans: Iterable[Span]) -> str:
    edges = [0, *itertools.chain.from_iterable(_merged(spans)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _example(found: collections.Counter[str]) -> str:
    """The one that accounts for the most characters."""
    return quoted(masked(max(found, key=lambda text: found[text] * len(text))))
