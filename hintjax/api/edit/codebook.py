"""Reads a codebook, as `topics --out` writes it or a team keeps it, and makes the topics as it has them."""

import collections
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from hintjax.analysis.records import Topic
from hintjax.analysis.topics.edit import gather, reshape
from hintjax.analysis.topics.edit.draft import Draft
from hintjax.analysis.topics.edit.gather import Theme
from hintjax.analysis.topics.steps import at_both_levels
from hintjax.api.edit.sheets import Layout, Source, name_of, parts_of, records_of, text_of
from hintjax.data.wording import counted, quoted
from hintjax.errors import InputError
from hintjax.text.masking import MASK

MOST_THEMES = 500

_LAYOUT = Layout(
    "codebook",
    "Codebook",
    ("name", "examples", "description", "parent", "topic"),
    ("name",),
    "A codebook has the column name, and may have description, examples, parent and, for a topic that exists, topic.",
)
_DESCRIPTIONS = ("description", "definition")


class Entry(NamedTuple):
    """One row, whose description is among its `examples`. `place` names it in an error.

    `topic` is None for a new topic, and `parent` where the codebook has no such column.
    """

    topic: int | None
    name: str
    examples: list[str]
    parent: str | None
    place: str


def read_codebook(codebook: Source, *, keep_ids: bool = True) -> list[Entry]:
    """Without `keep_ids`, as for a new model, every row is a new topic."""
    entries = filter(None, (_entry(cells, place) for place, cells in records_of(codebook, _LAYOUT)))
    found, source = [one if keep_ids else one._replace(topic=None) for one in entries], name_of(codebook, _LAYOUT)
    if not found:
        raise InputError(f"{source} lists no topics. {_LAYOUT.advice}")
    if len(names := {entry.name.casefold() for entry in found}) > MOST_THEMES:
        raise InputError(f"{source} lists {counted(len(names), 'topic')}, and at most {MOST_THEMES} fit.")
    under = {entry.name.casefold(): entry.parent for entry in found if entry.parent}
    for entry in found:
        if entry.parent and (above := under.get(entry.parent.casefold())):
            raise InputError(
                f"{entry.place}: {quoted(entry.parent)} is itself under {quoted(above)}, and there are two levels. "
                f"Give {quoted(above)} as this row's parent."
            )
    return _told_apart(found)


def follow(draft: Draft, entries: Sequence[Entry], topics: Sequence[Topic]) -> None:
    """A topic that the codebook leaves out stays, unless it gives no id at all. `topics` have today's quotations."""
    by_name: dict[str, list[Entry]] = collections.defaultdict(list)
    for entry in entries:
        entry = _unmasked(draft, entry)
        by_name[entry.name.casefold()].append(entry)
    themes = [
        Theme(rows[0].name, [line for row in rows for line in row.examples], rows[0].parent or "")
        for rows in by_name.values()
    ]
    if len(themes) > 1 and all(entry.topic is None for entry in entries):
        gather.replace(draft, themes)
        return
    before = {draft.headings[topic]["name"].casefold(): topic for topic in draft.tops}
    _join_and_rename(draft, by_name)
    for theme, rows in zip(themes, by_name.values(), strict=True):
        if draft.named(theme.parent) is None and (renamed := before.get(theme.parent.casefold())) is not None:
            theme = theme._replace(parent=draft.headings.get(draft.successor(renamed), {"name": ""})["name"])
        topic = draft.named(theme.name) if rows[0].topic is None else draft.successor(rows[0].topic)
        if topic is None:
            gather.add(draft, theme)
            continue
        if rows[0].parent is not None and len(rows) == 1 and topic in draft.headings:
            _refile(draft, topic, theme.parent)
        if astray := _astray(draft, topic, list(theme.examples), topics):
            gather.add(draft, theme._replace(examples=astray))


def _entry(cells: Mapping[str, Any], place: str) -> Entry | None:
    """None for an empty row."""
    topic, name, parent = (" ".join(text_of(cells.get(column)).split()) for column in ("topic", "name", "parent"))
    examples = [*filter(None, (text_of(cells.get(one)) for one in _DESCRIPTIONS)), *parts_of(cells.get("examples"))]
    if not (topic or name or examples):
        return None
    if not name:
        raise InputError(f"{place} has no name. Give it one, or delete the row.")
    if topic and not re.fullmatch(r"\d{1,9}([.,]0*)?", topic):
        raise InputError(f"{place}: the topic is {quoted(topic)}. Give a topic's number, or nothing for a new topic.")
    parent = "" if parent.casefold() == name.casefold() else parent
    number = int(re.split("[.,]", topic)[0]) if topic else None
    return Entry(number, name, examples, parent if "parent" in cells else None, place)


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """New themes of one name under several parents, as "Other" or "Price" often is, each say whose they are."""
    parents = collections.defaultdict(set)
    for entry in entries:
        parents[entry.name.casefold()].add((entry.parent or "").casefold())
    return [
        entry._replace(name=f"{entry.name} ({entry.parent})")
        if entry.topic is None and entry.parent and len(parents[entry.name.casefold()]) > 1
        else entry
        for entry in entries
    ]


def _unmasked(draft: Draft, entry: Entry) -> Entry:
    """What `topics --out` masked in a topic's row is no change that the user made."""
    if entry.topic not in draft.headings:
        return entry
    name = draft.headings[entry.topic]["name"] if 2 * MASK in entry.name else entry.name
    examples = [example for example in entry.examples if 2 * MASK not in example]
    return entry._replace(
        name=name, examples=examples, parent=None if 2 * MASK in (entry.parent or "") else entry.parent
    )


def _join_and_rename(draft: Draft, by_name: Mapping[str, list[Entry]]) -> None:
    """Rows that were given one name are merged."""
    owners = _owners(draft, (entry for rows in by_name.values() for entry in rows))
    names: dict[reshape.Named, str] = {}
    for key, rows in by_name.items():
        ids = [topic for topic, name in owners.items() if name == key and topic in draft.headings]
        if ids and (unlisted := draft.named(key)) is not None and unlisted not in owners:
            ids.insert(0, unlisted)
        if len(ids) > 1 and any(draft.headings[topic]["name"] != rows[0].name for topic in ids):
            reshape.merge(draft, ids)
        names |= {ids[0]: rows[0].name} if ids else {}
    reshape.rename(draft, names)


def _owners(draft: Draft, entries: Iterable[Entry]) -> dict[int, str]:
    """The name that the codebook gives to each topic. It may still list those that it merged when it was last read."""
    owners: dict[int, str] = {}
    for entry in entries:
        if entry.topic is None:
            continue
        topic = draft.successor(entry.topic)
        try:
            topic = draft.known(topic if topic in draft.headings else entry.topic)
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from None
        if owners.setdefault(topic, entry.name.casefold()) != entry.name.casefold():
            raise InputError(
                f"{entry.place}: an earlier row gives topic {topic} another name. Give both rows one name, or write "
                "the codebook again with `hintjax topics --out`."
            )
    return owners


def _refile(draft: Draft, topic: int, parent: str) -> None:
    """Under the parent that its row names, which may be new. With none, it is a topic."""
    if parent and draft.named(parent) is None:
        draft.said.append(f"Put {draft.title(topic)} under the new topic {quoted(parent)}.")
        draft.file(draft.leaves(topic), draft.new(parent), is_new=True)
    elif parent or topic in draft.parents:
        reshape.move(draft, topic, parent or topic)


def _astray(draft: Draft, topic: int, examples: list[str], topics: Sequence[Topic]) -> list[str]:
    """The examples that the user wrote and that the model would put in another topic."""
    records = cast(list[Topic], list(at_both_levels([*topics, *draft.edits["trained"]])))
    quotes = [_letters(quote) for one in records if draft.successor(one["topic"]) == topic for quote in one["examples"]]
    written = [example for example in examples if not any(_letters(example) in quote for quote in quotes)]
    if not draft.can_sort or not any(draft.coder.segment(text).words for text in written):
        return written
    codes, texts = draft.coder.place(written)
    coded = draft.topic_map.code(codes)
    at_home = set(texts[(coded.topic == topic) | (coded.subtopic == topic)].tolist())
    return [example for number, example in enumerate(written) if number not in at_home]


def _letters(text: str) -> str:
    """What a spreadsheet leaves alone, even one that saves in an older encoding."""
    return re.sub(r"[\W_]", "", text).casefold()
