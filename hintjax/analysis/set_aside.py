"""Words that are nobody's opinion: non-answers, and passages that many documents share around their own words."""

import collections
import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hintjax.data.records import Row
from hintjax.data.wording import counted, quoted
from hintjax.text.headings import side_of
from hintjax.text.masking import masked
from hintjax.text.passages import Span, passage_spans, shared_passages, without

# The lists are model-written. They match text in the form that `_plain` gives.
_NONE = (
    r"(?:(?:no|absolutely|honestly|probably|there ?(?:i|wa)?s|not sure) )?(?:nothing|nowt|none|nil|nope"
    r"|not really|no (?:change|suggestion)s?|(?:i )?(?:cant|cannot|can not) think of (?:any(?:thing)?|one)"
    r"|(?:gar )?nichts|nix|rien|nada|niente|nulla|niets|niks|hicbir sey|ничего)"
)
_NOTHING = re.compile(
    rf"(?:{_NONE}|no)(?: (?:really|much|else|more|in particular|specific|so far|yet|for me|comes to mind|at all|du tout"
    r"|(?:that )?i c(?:an|ould) think of|at th(?:e|is) (?:moment|time)))*"
    r"|keine?|aucune?|ningun[oa]|nessun[oa]|nenhuma?|geen|nic|yok|无|没有|なし|特になし|없음|없습니다"
)
# Under a question that takes a side, these say the same.
_LITTLE = re.compile(
    r"not (?:a thing|(?:very )?much|a lot|a great deal)|(?:very )?little"
    r"|no (?:real |major )?(?:pro|con|positive|negative|downside|complaint|issue|problem|improvement)s?(?: so far)?"
)
_OPENS_WITH_NOTHING = re.compile(
    rf"(?:{_NONE}|{_LITTLE.pattern}) (?:all|every\w+|it|its|they|s?he|you|i|that|as|keep|thanks?|very|great|excellent"
    r"|perfect|needed|better|to (?:add|improve|change)|alles|tout|todo|tutto)\b"
    r"|(?:i )?(?:really |honestly )?(?:cant|cannot|dont|do not) (?:really )?think (?:of|there ?i?s|there was) any"
)
_EXCEPTION = re.compile(r"\b(?:but|except|apart|other than|(?:al)?though|however|only|maybe|perhaps|aber|mais|pero)\b")
_NO_FAULT = re.compile(
    r"\b(?:c(?:an|an ?no|ould ?no?)t|nothing|not a thing|do ?no?t (?:think|feel))(?: (?!not\b)\w+){0,7}? "
    r"(?:(?:do|done|be|been) (?:any )?better|be improved|improve(?: on| it| anything| perfect|$))"
    r"|\bc(?:an|an ?no|ould ?no?)t (?:find (?:any )?)?fault"
    r"|^no(?:thing)? (?:(?:need(?:ed|s)? (?:for )?|to )improve|improvements? (?:needed|required|necessary))"
    r"|^no (?:real |major )?(?:con|negative|downside|complaint|fault)s?$"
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


class SetAside(NamedTuple):
    """Where a table's texts hold no opinion.

    Attributes:
        spans: For each text, the spans of characters, in order and apart.
        sentences: For the user: how many there are of each kind, with an example.
    """

    spans: list[list[Span]]
    sentences: list[str]


def passages_of(rows: Sequence[Row]) -> list[str]:
    """The `shared_passages` of the rows' answers."""
    return shared_passages([row.text[start:end] for row in rows for _, start, end in row.parts])


def set_aside(rows: Sequence[Row], shared: Collection[str] = ()) -> SetAside:
    """The non-answers, and the `shared` passages."""
    known, spans = set(shared), []
    non_answers, passages, with_passages = collections.Counter[str](), collections.Counter[str](), 0
    for row in rows:
        found: list[Span] = []
        has_passage = False
        for question, start, end in row.parts:
            body = row.text[start:end]
            inside = passage_spans(body, known)
            passages.update(body[a:b].strip(" |") for a, b in inside)
            has_passage |= bool(inside)
            rest = without(body, inside).strip()
            if rest and _is_non_answer(rest, question):
                non_answers[rest] += 1
                inside = [(0, len(body))]
            found += [(start + a, start + b) for a, b in inside]
        with_passages += has_passage
        spans.append(found)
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
    plain = _plain(answer)
    return bool(_NOTHING.fullmatch(plain) or _LITTLE.fullmatch(plain))


def opens_with_nothing(answer: str) -> bool:
    """Whether an answer is like "Nothing, it was all good", and unlike "Nothing works" or "Nothing but the noise"."""
    opening, plain = re.split(r"[.,;!\n]| [-–—]", answer.strip(), maxsplit=1)[0], _plain(answer)
    return (says_nothing(opening) or bool(_OPENS_WITH_NOTHING.match(plain))) and not _EXCEPTION.search(plain)


def finds_no_fault(clause: str) -> bool:
    """Whether a clause is like "I don't think you could do better", which is praise in the words of a complaint."""
    return "why" not in (plain := _plain(clause)).split() and _NO_FAULT.search(plain) is not None


def _is_non_answer(answer: str, question: str) -> bool:
    if len(answer) > 80:
        return False
    if _NOTHING.fullmatch(_plain(answer)):
        return not side_of(question)
    if plain := _plain(answer):
        return _NO_ANSWER.fullmatch(plain) is not None
    return re.fullmatch(r"[-\s.,?/\\_–—…*]+", answer) is not None  # a smiley is an opinion


def _plain(text: str) -> str:
    """The words alone, in lower case, without apostrophes or Latin accents."""
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’´`]", "", unicodedata.normalize("NFD", text[:2_000].casefold()))
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text)))


def _example(found: collections.Counter[str]) -> str:
    """The one that accounts for the most characters."""
    return quoted(masked(max(found, key=lambda text: found[text] * len(text))))
