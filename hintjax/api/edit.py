"""Changes a trained model's topics. Edits are a mapping after the assignment, so no prediction moves."""

import collections
import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.describe import describe
from hintjax.analysis.topics.draft import Draft
from hintjax.analysis.topics.rules import Edits, current_headings
from hintjax.api.codebook import Codebook, Entry, read_codebook, split_examples
from hintjax.errors import InputError
from hintjax.text.masking import MASK
from hintjax.workdir import storage
from hintjax.workdir.results import Fitted


@dataclasses.dataclass(frozen=True)
class Changes:
    """One step for `undo`. The order is codebook, merge, split, rename, hide, add.

    Attributes:
        merge: Groups of ids, or one group. The first of each keeps its id and name.
        add: Examples by name. Under the name of a topic, they draw sentences like them into it.
    """

    rename: Mapping[int, str] | None = None
    merge: Sequence[Sequence[int]] | Sequence[int] = ()
    split: Sequence[int] | int = ()
    hide: Sequence[int] | int = ()
    add: Mapping[str, Sequence[str]] | None = None
    codebook: Codebook | None = None
    undo: bool = False


def edit(fitted: Fitted, changes: Changes) -> tuple[Fitted, list[str]]:
    """The same model with its analysis under these changes, and what changed, in words."""
    fitted.model.check_topics()
    analysis = fitted.analysis
    if analysis.topics is None:
        raise InputError("This run has not finished, so it has no topics to edit. Finish it first.")
    by_id = _groups(changes.merge) or _several(changes.split) or _several(changes.hide)
    asked = bool(by_id or changes.rename or changes.add or changes.codebook is not None)
    if asked and changes.undo:
        raise InputError("Undo goes by itself. Make the other edits after it.")
    if not (asked or changes.undo):
        raise InputError("Say what to change: rename, merge, split, hide, add, a codebook, or undo.")
    draft = Draft(analysis, fitted.model.coder)
    steps = draft.edits["steps"]
    if changes.undo:
        if not steps:
            raise InputError("There is nothing to undo: the topics are as training left them.")
        said = [f"Undone: {line}" for line in steps[-1]["said"]]
        return _under(fitted, draft.edits | {"steps": steps[:-1]}), said
    _apply(draft, changes, analysis)
    if (step := draft.step()) is None:
        return fitted, ["Nothing changed: the topics are already so."]
    return _under(fitted, draft.edits | {"steps": [*steps, step], "next_id": draft.next_id}), step["said"]


def edit_workdir(path: Path, changes: Changes) -> tuple[Fitted, list[str]]:
    """As `edit`, and saved, wholly or not at all."""
    said: list[str] = []

    def change(fitted: Fitted) -> Analysis:
        edited, said[:] = edit(fitted, changes)
        return edited.analysis

    return storage.revise(path, change), said


def _apply(draft: Draft, changes: Changes, analysis: Analysis) -> None:
    if changes.codebook is not None:
        _follow(draft, [_unmasked(draft, entry) for entry in read_codebook(changes.codebook)], analysis)
    for group in _groups(changes.merge):
        draft.merge(group)
    for topic in _several(changes.split):
        draft.split(topic)
    draft.rename(changes.rename or {})
    for topic in _several(changes.hide):
        draft.hide(topic)
    for name, examples in (changes.add or {}).items():
        draft.add(name, split_examples(examples))


def _under(fitted: Fitted, edits: Edits) -> Fitted:
    """With its sentences sorted and its topics measured under these edits."""
    analysis = dataclasses.replace(fitted.analysis, topics=edits["trained"], edits=edits, old_report=None)
    if (mentions := analysis.mentions) is not None and (topic_map := fitted.model.topic_map(edits)):
        analysis = dataclasses.replace(analysis, table=mentions.recoded(topic_map.code(mentions.trained)))
    return Fitted(fitted.model, describe(analysis, current_headings(edits), fitted.model.link))


def _several(ids: Any) -> list[Any]:
    if ids is None:
        return []
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]


def _groups(merge: Any) -> list[list[Any]]:
    groups = _several(merge)
    is_flat = any(isinstance(group, str) or not isinstance(group, Iterable) for group in groups)
    return [groups] if is_flat else [list(group) for group in groups]


def _unmasked(draft: Draft, entry: Entry) -> Entry:
    """What `topics --out` masked in a topic's row is no change that the user made."""
    if entry.topic not in draft.headings:
        return entry
    name = draft.headings[entry.topic]["name"] if 2 * MASK in entry.name else entry.name
    return entry._replace(name=name, examples=[example for example in entry.examples if 2 * MASK not in example])


def _follow(draft: Draft, entries: list[Entry], analysis: Analysis) -> None:
    """Makes the topics as the codebook has them. A topic that it leaves out stays, unless it gives no id at all."""
    by_name: dict[str, list[Entry]] = collections.defaultdict(list)
    for entry in entries:
        by_name[entry.name.casefold()].append(entry)
    examples = {rows[0].name: [line for row in rows for line in row.examples] for rows in by_name.values()}
    if len(examples) > 1 and all(entry.topic is None for entry in entries):
        draft.replace(examples)
        return
    owners = _owners(draft, entries)
    names: dict[int, str] = {}
    for rows in by_name.values():
        ids = [topic for topic, name in owners.items() if name == rows[0].name.casefold()]
        if ids and (unlisted := draft.named(rows[0].name)) is not None and unlisted not in owners:
            ids.insert(0, unlisted)
        if len(ids) > 1 and any(draft.headings[topic]["name"] != rows[0].name for topic in ids):
            draft.merge(ids)
        names |= {ids[0]: rows[0].name} if ids else {}
    draft.rename(names)
    for name, given in examples.items():
        topic = draft.named(name)
        if topic is None:
            draft.add(name, given)
        elif astray := _astray(draft, topic, given, analysis):
            draft.add(name, astray)


def _owners(draft: Draft, entries: list[Entry]) -> dict[int, str]:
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


def _astray(draft: Draft, topic: int, examples: list[str], analysis: Analysis) -> list[str]:
    """The examples that the user wrote and that the model would put in another topic."""
    records = [*(analysis.topics or ()), *draft.edits["trained"]]
    quotes = [_letters(quote) for one in records if draft.successor(one["topic"]) == topic for quote in one["examples"]]
    written = [example for example in examples if not any(_letters(example) in quote for quote in quotes)]
    if not written or not draft.can_sort:
        return written
    return [example for example, found in zip(written, draft.topics_of(written), strict=True) if topic not in found]


def _letters(text: str) -> str:
    """What a spreadsheet leaves alone, even one that saves in an older encoding."""
    return re.sub(r"[\W_]", "", text).casefold()
