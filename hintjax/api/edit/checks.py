"""Clauses for a person to check, and their answers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hintjax.analysis.mentions import NO_TOPIC, TONES
from hintjax.analysis.topics.edit.draft import Draft
from hintjax.analysis.topics.learn.answers import CodedRow, answers_in
from hintjax.analysis.topics.learn.draw import to_check
from hintjax.analysis.topics.steps import Check, standing_checks
from hintjax.api.edit.sheets import Layout, Source, name_of, parts_of, records_of, text_of
from hintjax.data.wording import counted, quoted
from hintjax.errors import InputError
from hintjax.report.checks import NONE, SHEET, check_records
from hintjax.report.sharing import shown_topics
from hintjax.text.masking import MASK
from hintjax.workdir.results import Fitted

MOST_CHECKS = 20_000

_LAYOUT = Layout(
    "table of checks",
    SHEET,
    ("text", "topic", "tone"),
    ("text", "topic"),
    "It needs the columns text and topic, and may have tone. `hintjax check` writes one to fill in.",
)
_TONES = {
    "positive": "praise",
    "negative": "criticism",
    "complaint": "criticism",
    "neutral": "neither",
    NONE: "neither",
}
_KEY = re.compile(r"k[0-9a-f]{16}")


def check(fitted: Fitted, count: int = 100) -> list[dict[str, Any]]:
    """Up to `count` clauses that nobody has checked, masked, each with the topic and the tone that it has now."""
    fitted.model.check_topics()
    analysis = fitted.analysis
    if (mentions := analysis.mentions) is None or mentions.texts is None:
        cause = "was trained with report.examples=0" if mentions is not None else "does not hold its table's clauses"
        raise InputError(
            f"This model {cause}, so there is no text to check. Give `edit --checked` rows that you coded."
        )
    if not 0 < count <= MOST_CHECKS:
        raise InputError(f"Ask for 1 to {MOST_CHECKS:,} clauses, not {count:,}.")
    chosen = to_check(mentions, standing_checks(analysis.edits["steps"]) if analysis.edits else {}, count)
    if not len(chosen):
        raise InputError("Every clause has been checked already.")
    return check_records(mentions, chosen, shown_topics(analysis, "none"))


def take_checks(draft: Draft, source: Source) -> None:
    """Adds to the draft the answers that are new."""
    mentions, name = draft.mentions("checked"), name_of(source, _LAYOUT)
    rows, blank = _coded_rows(draft, source)
    if not rows:
        raise InputError(f"{name} has no answers. Give each row a topic, or {NONE}.")
    found = answers_in(rows, draft.coder, draft.topic_map, mentions)
    if not found.checks:
        raise InputError(f"No text in {name} has any words.")
    standing = draft.topic_map.checks
    draft.checks = [one for one in found.checks if _is_news(one, standing.get(one["key"]))]
    if not draft.checks:
        return
    draft.said.append(f"Took your answers for {counted(len(draft.checks), 'clause')}.")
    for count, why in (
        (blank, "Passed over {}: no answer was given."),
        (found.wordless, "Passed over {}: the text has no words."),
        (found.crowded, "In {}, more topics are named than there are clauses. A clause counts under the likeliest."),
    ):
        draft.said += [why.format(counted(count, "row"))] if count else []


def _is_news(check: Check, earlier: Check | None) -> bool:
    if earlier is None:
        return True
    return check["topics"] not in ([], earlier["topics"]) or check["tones"] not in ([], earlier["tones"])


def _coded_rows(draft: Draft, source: Source) -> tuple[list[CodedRow], int]:
    """Rows of one text are one, since a team may keep a row for each topic. Also counts those with no answer."""
    rows: dict[object, CodedRow] = {}
    blank = 0
    for place, cells in records_of(source, _LAYOUT):
        text, topics, tones = text_of(cells["text"]), _topics(draft, cells["topic"], place), _tones(cells, place)
        if not (topics or tones):
            blank += bool(text)
            continue
        key = int(cell[1:], 16) if _KEY.fullmatch(cell := text_of(cells.get("key"))) else None
        earlier = rows.get((key, text), CodedRow(text, [], [], key))
        topics = [*earlier.topics, *(topic for topic in topics if topic not in earlier.topics)]
        topics = [topic for topic in topics if topic != [NO_TOPIC]] or topics
        topics = [topic for topic in topics if not any(set(other) < set(topic) for other in topics)]
        rows[key, text] = earlier._replace(topics=topics, tones=sorted({*earlier.tones, *tones}))
        if len(rows) > MOST_CHECKS:
            raise InputError(f"{name_of(source, _LAYOUT)} has over {MOST_CHECKS:,} coded texts. Give fewer.")
    return list(rows.values()), blank


def _topics(draft: Draft, cell: Any, place: str) -> list[list[int]]:
    """For each topic that the cell names, its finest topics. A name may itself hold a semicolon."""
    whole = "" if isinstance(cell, list | tuple) else text_of(cell)
    names: Sequence[str] = [whole] if whole and draft.named(whole) is not None else parts_of(cell)
    found = []
    for name in dict.fromkeys(names):
        number = re.fullmatch(rf"#?(\d+)|.*{MASK}.* \((\d+)\)", name) if draft.named(name) is None else None
        if draft.named(name) is None and name.casefold() in (NONE, "no topic"):
            found.append([NO_TOPIC])
            continue
        try:
            found.append(draft.leaves(draft.known(int(number[1] or number[2]) if number else name)))
        except InputError as error:
            raise InputError(
                f"{place}: {error} Write one of those, or {NONE}; a new topic must be added first."
            ) from None
    return found


def _tones(cells: Mapping[str, Any], place: str) -> list[int]:
    names = [_TONES.get(name.casefold(), name.casefold()) for name in parts_of(cells.get("tone"))]
    if unknown := [name for name in names if name not in TONES]:
        raise InputError(f"{place}: the tone is {quoted(unknown[0])}. Write {', '.join(TONES)}, or nothing.")
    return list(map(TONES.index, names))
