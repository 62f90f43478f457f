"""Changes a trained model's topics. Edits are a mapping after the assignment, so no prediction moves."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.describe import describe
from hintjax.analysis.topics.edit import gather, reshape
from hintjax.analysis.topics.edit.draft import Draft
from hintjax.analysis.topics.edit.reshape import Named
from hintjax.analysis.topics.learn.lessons import taught, with_random_sample
from hintjax.analysis.topics.steps import Edits, at_both_levels, current_headings, with_names
from hintjax.api.edit.checks import take_checks
from hintjax.api.edit.codebook import Entry, follow, read_codebook
from hintjax.api.edit.sheets import Source, parts_of
from hintjax.errors import InputError
from hintjax.report.checks import what_checks_changed
from hintjax.workdir import storage
from hintjax.workdir.results import Fitted


@dataclasses.dataclass(frozen=True)
class Changes:
    """One step for `undo`. The order is codebook, merge, split, move, rename, hide, add, checked.

    Attributes:
        merge: Groups of topics, or one group. The first of each keeps its id and name.
        add: Examples by name. Under the name of a topic, they draw clauses like them into it.
        move: The new topic of each sub-topic.
        checked: Rows of text, topic and tone.
    """

    rename: Mapping[Named, str] | None = None
    merge: Sequence[Sequence[Named]] | Sequence[Named] = ()
    split: Sequence[Named] | Named = ()
    hide: Sequence[Named] | Named = ()
    add: Mapping[str, Sequence[str]] | None = None
    codebook: Source | Sequence[Entry] | None = None
    undo: bool = False
    move: Mapping[Named, Named] | None = None
    checked: Source | None = None


def edit(fitted: Fitted, changes: Changes) -> tuple[Fitted, list[str]]:
    """The same model with its analysis under these changes, and what changed, in words."""
    fitted.model.check_topics()
    analysis = fitted.analysis
    if analysis.topics is None:
        raise InputError("This run has not finished, so it has no topics to edit. Finish it first.")
    by_id = _groups(changes.merge) or _several(changes.split) or _several(changes.hide) or changes.move
    asked = by_id or changes.rename or changes.add or changes.codebook is not None or changes.checked is not None
    if asked and changes.undo:
        raise InputError("Undo goes by itself. Make the other edits after it.")
    if not (asked or changes.undo):
        raise InputError("Say what to change: rename, merge, split, move, hide, add, a codebook, checks, or undo.")
    draft = Draft(analysis, fitted.model.coder)
    steps = draft.edits["steps"]
    if changes.undo:
        if not steps:
            raise InputError("There is nothing to undo: the topics are as training left them.")
        said = [f"Undone: {line}" for line in steps[-1]["said"]]
        return under(fitted, draft.edits | {"steps": steps[:-1]}, relearn="checks" in steps[-1]), said
    _apply(draft, changes, analysis)
    if (step := draft.step()) is None:
        return fitted, ["Nothing changed: the topics are already so."]
    edits = draft.edits | {"steps": [*steps, step], "next_id": draft.next_id}
    said = [*step["said"], *draft.offers]
    if not (draft.checks or draft.rules or draft.changed):
        return _renamed(fitted, edits), said
    if not draft.checks:
        return under(fitted, edits), said
    before = draft.mentions("checked")
    edited = under(fitted, with_random_sample(edits, before), relearn=True)
    return edited, [*said, *what_checks_changed(before, edited.analysis, draft.checks)]


def edit_workdir(path: Path, changes: Changes) -> tuple[Fitted, list[str]]:
    """As `edit`, and saved, wholly or not at all."""
    said: list[str] = []

    def change(fitted: Fitted) -> Analysis:
        edited, said[:] = edit(fitted, changes)
        return edited.analysis

    return storage.revise(path, change), said


def under(fitted: Fitted, edits: Edits, relearn: bool = False) -> Fitted:
    """With its clauses sorted and its topics measured under these edits. `relearn` is for when the checks differ."""
    analysis, coder = fitted.analysis, fitted.model.coder
    if (mentions := analysis.mentions) is not None and coder:
        edits, mentions = taught(coder.topics, edits, mentions, relearn)
        analysis = dataclasses.replace(analysis, table=mentions)
    analysis = dataclasses.replace(analysis, topics=edits["trained"], edits=edits, old_report=None)
    return Fitted(fitted.model, describe(analysis, current_headings(edits), fitted.model.link))


def _renamed(fitted: Fitted, edits: Edits) -> Fitted:
    """No clause has moved, so nothing is measured again."""
    names = {heading["topic"]: heading["name"] for heading in at_both_levels(current_headings(edits))}
    topics = with_names(fitted.analysis.topics or (), names)
    return Fitted(fitted.model, dataclasses.replace(fitted.analysis, topics=topics, edits=edits, old_report=None))


def _apply(draft: Draft, changes: Changes, analysis: Analysis) -> None:
    if (codebook := changes.codebook) is not None:
        is_read = isinstance(codebook, list) and codebook and all(isinstance(entry, Entry) for entry in codebook)
        follow(draft, codebook if is_read else read_codebook(codebook), analysis.topics or ())  # type: ignore[arg-type]
    for group in _groups(changes.merge):
        reshape.merge(draft, group)
    for topic in _several(changes.split):
        reshape.split(draft, topic)
    for subtopic, topic in (changes.move or {}).items():
        reshape.move(draft, subtopic, topic)
    reshape.rename(draft, changes.rename or {})
    for topic in _several(changes.hide):
        reshape.hide(draft, topic)
    for name, examples in (changes.add or {}).items():
        gather.add(draft, gather.Theme(name, parts_of(examples)))
    if changes.checked is not None:
        take_checks(draft, changes.checked)


def _several(ids: Any) -> list[Any]:
    if ids is None:
        return []
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]


def _groups(merge: Any) -> list[list[Any]]:
    groups = _several(merge)
    is_flat = any(isinstance(group, str) or not isinstance(group, Iterable) for group in groups)
    return [groups] if is_flat else [list(group) for group in groups]
