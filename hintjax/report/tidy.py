"""Topics, groups, mentions and predictions as flat records, which a spreadsheet or `pandas.DataFrame` takes as is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hintjax.analysis.explanations import key_sentence
from hintjax.analysis.mentions import TONES, Mentions
from hintjax.analysis.questions import QUESTION
from hintjax.analysis.records import Group, Topic
from hintjax.data import Label
from hintjax.data.targets import Target
from hintjax.text.cleaning import readable, with_tags

Flat = dict[str, Any]
"""One row. Its columns depend on the user's classes and table, so no type can list them."""

_ESTIMATES = ("reach", "praised", "criticised", "gain", "cost", "gain_each", "cost_each")
_NOT_COLUMNS = (
    "impact",
    "by",
    "by_question",
    "general",
    "mixed",
    "costliest",
    "corrections",
    "subtopics",
    "examples_by_tone",
)


def both_levels(topics: Sequence[Topic]) -> list[tuple[Topic, Topic | None]]:
    """Each topic and then its sub-topics, with the topic that each is under."""
    return [pair for topic in topics for pair in ((topic, None), *((one, topic) for one in topic.get("subtopics", ())))]


def topic_records(topics: Sequence[Topic], subtopics: bool = False) -> list[Flat]:
    """One for each topic, or each sub-topic. An estimate is three columns: `cost`, `cost_ci_low`, `cost_ci_high`."""
    return [named | {"documents": one["documents"], **_estimates(one)} for one, named in _level(topics, subtopics)]


def group_records(topics: Sequence[Topic], subtopics: bool = False, by: Sequence[str] = ()) -> list[Flat]:
    """One for each topic, or each sub-topic, and group. `documents` is the size of the group.

    The open questions are groups too, unless `by` names only others.
    """
    records = []
    for topic, named in _level(topics, subtopics):
        for name, groups in _groups(topic, by):
            for group in groups:
                flags = {"differs": group["differs"], "small": group["small"]}
                where = {"by": name, "value": group["value"], "documents": group["documents"]}
                records.append({**named, **where, **_estimates(group), **flags})
    return records


def mention_records(topics: Sequence[Topic], mentions: Mentions) -> Iterator[Flat]:
    """One for each clause that has a topic, with its document's id, label and other columns.

    `first` is 1 on a document's first mention of each topic, so that its sum counts documents. `contribution` is
    toward the best outcome, or where outcomes have no order, toward the one that the clause favours most.
    """
    target, named = mentions.target, {topic["topic"]: _named(topic) for topic in topics}
    subtopics = {one["topic"]: one["name"] for one, parent in both_levels(topics) if parent}
    questions, seen = dict(enumerate(mentions.questions)), set()
    labels = list(map(_label, target.decode(mentions.labels)))
    predicted = list(map(_label, target.decode(target.decide(mentions.predictions))))
    for number in np.flatnonzero(np.isin(mentions.topic, list(named))).tolist():
        document, topic = int(mentions.document[number]), int(mentions.topic[number])
        record = {"id": mentions.ids[document], **named[topic], "subtopic": subtopics.get(mentions.subtopic[number])}
        if mentions.has_tone:
            record["tone"] = TONES[mentions.tone[number]]
        if mentions.texts is not None:
            text = mentions.texts[document]
            for field, spans in (("clause", mentions.spans), ("sentence", mentions.sentence_spans)):
                record[field] = readable(text[slice(*with_tags(text, *spans[number]))])
        record |= {"question": questions.get(mentions.question[number]), "first": int((document, topic) not in seen)}
        seen.add((document, topic))
        if target.names:
            output = np.argmax(target.better or mentions.contribution[number])
            record |= {"toward": target.names[output], "contribution": float(mentions.contribution[number, output])}
            record |= {"label": labels[document], "predicted": predicted[document]}
        for name, cells in mentions.columns.items():
            record[_apart(name, record)] = cells[document]
        yield record


def coding_columns(topics: Sequence[Topic], mentions: Mentions) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each document: its topics, its sub-topics, and for each topic the tones that it has."""
    names = {one["topic"]: one["name"] for one, _ in both_levels(topics)}
    said: list[dict[int, dict[str, None]]] = [{} for _ in range(len(mentions))]
    for document, topic, subtopic, tone in zip(
        *(own.tolist() for own in (mentions.document, mentions.topic, mentions.subtopic, mentions.tone)), strict=True
    ):
        for one in filter(names.__contains__, (topic, subtopic)):
            said[document].setdefault(one, {})[("praise", "criticism", "mentioned")[tone]] = None
    tops, rows = [topic["topic"] for topic in topics], []
    for own in said:
        lists = ["; ".join(names[one] for one in own if (one in tops) == is_top) for is_top in (True, False)]
        tones = (sorted(own.get(topic, {}).keys() - {"mentioned"}) or own.get(topic, ()) for topic in tops)
        rows.append([*lists, *map(" and ".join, tones)])
    return ["Topics", "Sub-topics", *(f"Topic: {names[topic]}" for topic in tops)], rows


def codebook_records(topics: Sequence[Topic], by: Sequence[str] = ()) -> list[Flat]:
    """A row for each topic and sub-topic, with the estimates last. A sub-topic has its topic's name in `parent`.

    A field with a value for each class has a column for each. Each question and each group of `by` has a column of
    its reach, as in `reach_cabin=Economy`.
    """
    records = []
    for topic, parent in both_levels(topics):
        record: Flat = {"topic": topic["topic"], "name": topic["name"], "parent": parent and parent["name"]}
        fields: Mapping[str, Any] = topic
        for field, value in fields.items():
            if field in (*_ESTIMATES, *_NOT_COLUMNS):
                continue
            for name, part in value.items() if isinstance(value, dict) else [(None, value)]:
                column = field if name is None else f"{field.removesuffix('_by_class')}_{name}"
                between = "\n" if field.startswith("examples") else ", "
                record[column] = between.join(map(str, part)) if isinstance(part, list) else part
        record |= {"general": topic.get("general", False), **_estimates(topic)}
        for name, groups in _groups(topic, [*by, QUESTION]):
            record |= {f"reach_{name}={group['value']}": group["reach"]["value"] for group in groups}
        records.append({column: _rounded(value) for column, value in record.items()})
    return records


def as_table(records: Sequence[Flat]) -> tuple[list[str], list[list[Any]]]:
    """A header of every column that any of these topics' records has, and the rows."""
    header = list(dict.fromkeys(column for record in records for column in record)) or ["topic", "name", "examples"]
    return header, [[record.get(column) for column in header] for record in records]


def prediction_header(target: Target, columns: Sequence[str]) -> list[str]:
    """The input's columns, and then those of `prediction_cells`."""
    blank = {**target.outcomes(np.array([target.prior]))[0], "warnings": []}
    added = prediction_cells(blank, {})
    return [*(_apart(name, added) for name in columns), *added]


def prediction_cells(record: Mapping[str, Any], names: Mapping[int, str]) -> Flat:
    """From a prediction or an explanation. `names` has the topics' names by their ids."""
    cells: Flat = {}
    for field in ("label", "labels", "rating"):
        if field in record:
            cells[f"predicted_{field}"] = _rounded(_label(record[field]))
    cells |= {f"p_{name}": _rounded(value) for name, value in record.get("probabilities", {}).items()}
    predicts = bool(cells)
    cells["main_topic"] = names.get(record.get("main_topic", -1), record.get("main_topic"))
    if predicts:
        explained: Any = record
        cells["key_sentence"] = key_sentence(explained) if "sentences" in record else ""
    else:
        raised = [group["topic"] for group in record.get("topics", ()) if group["topic"] is not None]
        cells["topics"] = "; ".join(str(names.get(topic, topic)) for topic in raised)
    return cells | {"warnings": " ".join(record["warnings"])}


def _named(topic: Topic) -> Flat:
    return {"topic": topic["topic"], "name": topic["name"], "general": topic.get("general", False)}


def _level(topics: Sequence[Topic], subtopics: bool) -> list[tuple[Topic, Flat]]:
    """The topics or the sub-topics, each with the columns that name it."""
    if not subtopics:
        return [(topic, _named(topic)) for topic in topics]
    pairs = [(one, parent) for one, parent in both_levels(topics) if parent]
    return [(one, _named(one) | {"parent": parent["name"], "parent_topic": parent["topic"]}) for one, parent in pairs]


def _groups(topic: Topic, by: Sequence[str]) -> list[tuple[str, list[Group]]]:
    every = [*topic.get("by", {}).items(), (QUESTION, topic.get("by_question", []))]
    return [(name, groups) for name, groups in every if name in by or not by]


def _estimates(figures: Topic | Group) -> Flat:
    fields: Mapping[str, Any] = figures
    named = {name: fields[name] for name in _ESTIMATES if name in fields}
    named |= {f"impact_{output}": estimate for output, estimate in fields.get("impact", {}).items()}
    flat: Flat = {}
    for name, estimate in named.items():
        flat |= {name: estimate["value"], f"{name}_ci_low": estimate["low"], f"{name}_ci_high": estimate["high"]}
    return flat | ({"costliest": fields["costliest"]} if "costliest" in fields else {})


def _apart(name: str, added: Flat) -> str:
    return f"input_{name}" if name in added else name


def _label(label: Label | list[str]) -> str | float | None:
    """Tags are joined as `train` reads them."""
    return ";".join(label) if isinstance(label, list | tuple) else label


def _rounded(value: Any) -> Any:
    return round(value, 6) + 0.0 if isinstance(value, float) else value
