"""Changes a trained model's topics. Edits are a mapping after the assignment, so no prediction moves."""

import collections
import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.predictor import TrainedModel
from hintjax.publish import refresh
from hintjax.text.masking import MASK
from hintjax.topic_map import EDITS, Edits
from hintjax.topics.codebook import Codebook, Entry, read_codebook, split_examples
from hintjax.topics.describe import check_topics
from hintjax.topics.draft import Draft

__all__ = ["edit", "read_codebook"]


def edit(
    model: TrainedModel,
    *,
    rename: Mapping[int, str] | None = None,
    merge: Sequence[Sequence[int]] | Sequence[int] = (),
    split: Sequence[int] | int = (),
    hide: Sequence[int] | int = (),
    add: Mapping[str, Sequence[str]] | None = None,
    codebook: Codebook | None = None,
    undo: bool = False,
) -> list[str]:
    """Changes `model.results`, wholly or not at all, and says what changed. One call is one step for `undo`.

    The order is codebook, merge, split, rename, hide, add.

    Args:
        merge: Groups of ids, or one group. The first of each keeps its id and name.
        add: Examples by name. Under the name of a topic, they draw sentences like them into it.
    """
    check_topics(model)
    if model.topics is None:
        raise InputError("This run has not finished, so it has no topics to edit. Finish it first.")
    groups, split, hide = _groups(merge), _several(split), _several(hide)
    asked = bool(rename or groups or split or hide or add or codebook is not None)
    if asked == bool(undo):
        raise InputError(
            "Undo goes by itself. Make the other edits after it."
            if undo
            else "Say what to change: rename, merge, split, hide, add, a codebook, or undo."
        )
    edits = _edits(model)
    if undo:
        if not edits["steps"]:
            raise InputError("There is nothing to undo: the topics are as training left them.")
        said = [f"Undone: {line}" for line in edits["steps"].pop()["said"]]
    else:
        draft = Draft(model, edits)
        if codebook is not None:
            _follow(draft, [_unmasked(draft, entry) for entry in read_codebook(codebook)])
        for group in groups:
            draft.merge(group)
        for topic in split:
            draft.split(topic)
        draft.rename(rename or {})
        for topic in hide:
            draft.hide(topic)
        for name, examples in (add or {}).items():
            draft.add(name, split_examples(examples))
        if (step := draft.step()) is None:
            return ["Nothing changed: the topics are already so."]
        edits["steps"].append(step)
        edits["next_id"], said = draft.next_id, step["said"]
    _keep(model, edits)
    return said


def _edits(model: TrainedModel) -> Edits:
    if EDITS in model.results:
        return model.results[EDITS].json()
    topics = model.topics or []
    return {"trained": topics, "steps": [], "next_id": len(topics)}


def _keep(model: TrainedModel, edits: Edits) -> None:
    edited = copy.copy(model)
    edited.family, edited.results = model.family, model.results | {EDITS: Blob.of_json(edits)}
    refresh(edited)
    model.results.update(edited.results)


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


def _follow(draft: Draft, entries: list[Entry]) -> None:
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
        elif astray := _astray(draft, topic, given):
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


def _astray(draft: Draft, topic: int, examples: list[str]) -> list[str]:
    """The examples that the user wrote and that the model would put in another topic."""
    model = draft.model
    records = [*(model.topics or ()), *_edits(model)["trained"]]
    quotes = [_letters(quote) for one in records if draft.successor(one["topic"]) == topic for quote in one["examples"]]
    written = [example for example in examples if not any(_letters(example) in quote for quote in quotes)]
    if not written or not model.family.has_sentence_topics:
        return written
    return [example for example, found in zip(written, draft.topics_of(written), strict=True) if topic not in found]


def _letters(text: str) -> str:
    """What a spreadsheet leaves alone, even one that saves in an older encoding."""
    return re.sub(r"[\W_]", "", text).casefold()
