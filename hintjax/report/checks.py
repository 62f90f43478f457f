"""The sheet on which a person checks clauses, and what their answers changed."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Int

from hintjax.analysis.mentions import TONES, Mentions
from hintjax.analysis.records import Topic
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.learn.agreement import LEAST_RANDOM
from hintjax.analysis.topics.learn.draw import RANDOM_SHARE
from hintjax.analysis.topics.steps import Check, at_both_levels
from hintjax.data.wording import counted
from hintjax.errors import InputError
from hintjax.report import tables
from hintjax.report.findings import agreement_in_words
from hintjax.report.sharing import shown_topics
from hintjax.report.units import Units, percent
from hintjax.text.cleaning import readable, with_tags
from hintjax.text.masking import masked

SHEET, NONE = "Check", "none"

_HOW = (
    "Each row of the sheet Check is one clause, with the topic and the tone that the model gave it.",
    "Read it, with its sentence if need be. Leave what is right, and change what is wrong.",
    f"Choose from the cell's list. Write several topics with ; between them, and {NONE} if no topic fits.",
    "A wish or a suggestion is criticism. A plain fact is neither.",
    "Work from the top. If you stop early, delete the rows that you did not read: every row left counts as confirmed.",
    "Leave the column key as it is. Save the file, and give it to hintjax edit --checked.",
)


def check_records(
    mentions: Mentions, chosen: Int[np.ndarray, " chosen"], topics: Sequence[Topic]
) -> list[dict[str, Any]]:
    """A row for each of these clauses. Its whole document is masked, since a detail may run over the clause's end."""
    assert mentions.texts is not None
    names, records = {topic["topic"]: topic["name"] for topic in topics}, []
    for number in chosen.tolist():
        text = masked(mentions.texts[mentions.document[number]])
        clause, sentence = (
            readable(text[slice(*with_tags(text, *spans[number]))])
            for spans in (mentions.spans, mentions.sentence_spans)
        )
        record = {"text": clause, "topic": names.get(mentions.topic[number], NONE)}
        record |= {"tone": TONES[mentions.tone[number]]} if mentions.has_tone else {}
        record["sentence"] = sentence
        if mentions.questions:
            record["question"] = dict(enumerate(mentions.questions)).get(mentions.question[number], "")
        records.append(record | {"key": _key(mentions, number)})
    return records


def key_of(analysis: Analysis, mention: object) -> str:
    """The `key` of a sheet's row, for the number of a mention."""
    mentions = analysis.mentions
    if mentions is None or not isinstance(mention, int) or not 0 <= mention < len(mentions.topic):
        raise InputError("There is no such clause. Open the report again.")
    return _key(mentions, mention)


def _key(mentions: Mentions, number: int) -> str:
    return f"k{int(mentions.trained.key[number]):016x}"


def standing(analysis: Analysis) -> dict[str, Any]:
    """What a person sees beside the clause that they check: their agreement, and a table of the topics' figures."""
    units, agreement = Units.of(analysis.target), analysis.agreement
    topics = [topic for topic in shown_topics(analysis, "none") if not topic.get("general")]
    topics.sort(key=lambda topic: -(topic.get("cost") or topic["reach"])["value"])
    table: list[list[Any]] = [["Topic", "Raised by", *([f"Cost, in {units.name}"] if analysis.target.better else [])]]
    for topic in topics:
        reach, cost = topic["reach"], topic.get("cost")
        table.append([topic["name"], (percent(reach["value"]), f"{percent(reach['low'])} to {percent(reach['high'])}")])
        table[-1] += [(units.figure(cost["value"]), units.interval(cost))] if cost else []
    words = agreement_in_words(agreement)
    if agreement is None or "topic" not in agreement:
        needed = math.ceil((LEAST_RANDOM - (agreement["random"] if agreement else 0)) / RANDOM_SHARE)
        words = f"After about {max(needed, 1)} more, this will say how often the model agrees with you."
    return {"checked": agreement["checks"] if agreement else 0, "agreement": words, "figures": table}


def write_checks(path: Path, records: Sequence[dict[str, Any]], topics: Sequence[Topic]) -> None:
    """A workbook has drop-down lists, and says how to fill it in."""
    header = list(records[0])
    if path.suffix.lower() != ".xlsx":
        tables.write_table(path, header, (list(record.values()) for record in records))
        return
    from hintjax.report.workbook.book import workbook

    rows = [list((one | {"sentence": _around(one)}).values()) for one in records]
    names = [
        [one["name"], topic["name"] if one is not topic else ""] for topic in topics for one in at_both_levels([topic])
    ]
    with workbook(path) as book:
        sheet = book.table(SHEET, header, rows, wraps=True)
        book.table("Topics", ["topic", "under"], [[NONE, ""], *names])
        book.table("How to check", ["What to do"], [[line] for line in _HOW], wraps=True)
        for heading, source in (("topic", f"=Topics!$A$2:$A${len(names) + 2}"), ("tone", list(TONES))):
            if heading in header:  # anything may be typed too, since a clause may have several topics
                column = header.index(heading)
                sheet.data_validation(
                    1, column, len(rows), column, {"validate": "list", "source": source, "show_error": False}
                )


def _around(record: dict[str, Any]) -> Any:
    """The sentence with its clause in bold, or nothing if it is no more than that."""
    from hintjax.report.workbook.book import Marked

    return None if record["sentence"] == record["text"] else Marked(record["sentence"], record["text"])


def what_checks_changed(before: Mentions, after: Analysis, checks: Sequence[Check]) -> list[str]:
    """How many clauses were corrected, how many others followed, and the agreement."""
    now, agreement = after.mentions, after.agreement
    assert now is not None and agreement is not None
    is_checked = np.isin(now.trained.key, np.array([check["key"] for check in checks], np.uint64))
    topic, tone = before.topic != now.topic, before.tone != now.tone

    def moves(chosen: np.ndarray) -> str:
        topics = f"the topic of {counted(int(topic[chosen].sum()), 'clause')}"
        return f"{topics} and the tone of {tone[chosen].sum():,}" if now.has_tone else topics

    said = [f"That corrects {moves(is_checked)} in this table. Learning from them changed {moves(~is_checked)} more."]
    for part in ("topic", "tone"):
        if found := agreement.get(part):
            said.append(
                "On clauses drawn at random, and without seeing your answer, the model chose your "
                f"{part} for {found['value']:.0%} ({found['low']:.0%} to {found['high']:.0%})."  # type: ignore[index]
            )
    if "topic" in agreement:
        return [*said, f"The topics' shares and their intervals now allow for those {agreement['random']:,} checks."]
    return [*said, f"To measure how often it agrees with you, check {LEAST_RANDOM} or more clauses that `check` draws."]
