"""Keeps the user's topics, edits and checks when a workdir is trained again."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.analysis.records import Topic
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.edit import gather
from hintjax.analysis.topics.edit.draft import Draft
from hintjax.analysis.topics.news import whats_new
from hintjax.analysis.topics.quotations import typicality
from hintjax.analysis.topics.steps import (
    Check,
    Edits,
    at_both_levels,
    current_headings,
    no_edits,
    random_checks,
    standing_checks,
    with_names,
)
from hintjax.api.edit.changes import under
from hintjax.data import Row
from hintjax.data.splits import text_key
from hintjax.data.wording import counted, quoted
from hintjax.errors import InputError
from hintjax.families.protocol import HasSentenceTopics, LendsTopics
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.workdir import storage
from hintjax.workdir.manifest import is_workdir, read_manifest
from hintjax.workdir.results import EDITS, Fitted

KEEPS = "keeps_topics.json"
"""A model's file that says that it took its topics over, so that a run that is resumed still does."""

_log = logging.getLogger(__name__)
_TRIED, _SAME_ROWS, _UNLIKE = 100, 0.2, 0.5  # documents, and the shares of them that are known or unfamiliar
_EXAMPLES, _HIDDEN = 24, 0.8
_ADVICE = "Add --new_topics to give them up, or choose another --workdir."


def earlier_run(path: Path | None, is_same_run: bool) -> Fitted | None:
    """The finished model that a run in `path` replaces, or with `is_same_run` trains further.

    If that is damaged, only its edits are worth stopping for.
    """
    if path is None or not is_workdir(path):
        return None
    try:
        manifest = read_manifest(path)
    except InputError:
        return None
    try:
        earlier: Fitted | None = storage.open_workdir(path, being_replaced=True) if manifest["finished"] else None
        earlier = earlier and _as_far_as_whole(earlier)
    except InputError as error:
        if EDITS in manifest["results"] and not is_same_run:
            raise InputError(f"The edits to the topics in {path} cannot be read. {error} {_ADVICE}") from error
        return None
    if is_same_run and earlier and (added := earlier.results.metrics.get("added")):
        raise InputError(
            f"Going on with this run would leave out the {counted(added, 'row')} that `add` appended. Put all the rows "
            "in one file, and train on that with --overwrite, which keeps the topics."
        )
    return earlier


def _as_far_as_whole(earlier: Fitted) -> Fitted | None:
    """Edits can be kept without the table that they were made on."""
    try:
        return earlier if earlier.analysis.topics else None
    except InputError:
        if (edits := earlier.results.edits) is None:
            return None
        topics = cast(list[Topic], current_headings(edits))
        return Fitted(earlier.model, Analysis(earlier.model.target, topics=topics, edits=edits))


def with_earlier_topics(model: TrainedModel, rows: Sequence[Row], earlier: Fitted | None) -> TrainedModel:
    """A model that has learned nothing yet, with the files by which it keeps the earlier one's topics.

    Topics that nobody has edited are kept only under the same settings. Edits are kept, or the run is refused.
    """
    if earlier is None:
        return model
    is_edited, old = bool(earlier.analysis.edits and earlier.analysis.edits["steps"]), earlier.model
    lent = old.family.lent_topics(model.family) if isinstance(old.family, LendsTopics) else None
    if not is_edited and (lent is None or old.config.seed != model.config.seed):
        return model
    if obstacle := _obstacle(model, rows, earlier):
        if is_edited:
            raise InputError(f"This workdir's topics were edited or checked, and cannot be kept: {obstacle}. {_ADVICE}")
        _log.info("The topics are found anew, since %s.", obstacle)
        return model
    _log.info("Keeping the topics%s. --new_topics finds them anew.", ", with your edits and checks" * is_edited)
    return dataclasses.replace(model, files=model.files | (lent or {}) | {KEEPS: Blob.of_json(True)})


def with_earlier_edits(fitted: Fitted, earlier: Fitted | None, is_same_run: bool) -> Fitted:
    """The finished model under the earlier one's names, edits and checks, if it is to keep them.

    `is_same_run` is for a finished run that was trained further.
    """
    if earlier is None:
        return fitted
    _say_what_is_gone(fitted, earlier)
    files, coder, old = fitted.model.files, fitted.model.coder, earlier.model.coder
    if not (is_same_run or KEEPS in files) or fitted.analysis.topics is None:
        return fitted
    is_edited = bool(earlier.analysis.edits and earlier.analysis.edits["steps"])
    if (is_same_run and is_edited) or (coder and old and np.array_equal(coder.topics.trained, old.topics.trained)):
        return _exactly(fitted, earlier)
    return _by_examples(fitted, earlier) if is_edited else fitted


def _obstacle(model: TrainedModel, rows: Sequence[Row], earlier: Fitted) -> str | None:
    old, table = earlier.model, earlier.analysis.mentions
    if not isinstance(model.family, HasSentenceTopics) or old.coder is None:
        return f"a {(old if old.coder is None else model).name} model gives clauses no topics"
    if model.config.model.topics not in (None, old.config.model.topics) and old.config.recipe == model.config.recipe:
        return f"model.topics asks for {model.config.model.topics}"
    tried = [row.text for row in rows[:: -(-len(rows) // _TRIED)]]
    known = {*old.trained_on.tolist(), *map(text_key, (table and table.texts) or ())}
    if np.mean([text_key(text) in known for text in tried]) >= _SAME_ROWS:
        return None
    unlike = old.family.unfamiliar(old.encode(map(old.reader, tried)))
    return "these texts are about other things" if np.mean(list(map(bool, unlike))) > _UNLIKE else None


def _say_what_is_gone(fitted: Fitted, earlier: Fitted) -> None:
    old, new, added = earlier.analysis.mentions, fitted.analysis.mentions, earlier.results.metrics.get("added", 0)
    if added and old is not None and new is not None:
        lacking = ~np.isin(old.trained.key, new.trained.key) & (old.document >= len(old) - added)
        if gone := len(np.unique(old.document[lacking])):
            rows = counted(gone, "row")
            _log.warning("This table lacks %s that `add` had appended. To count them, add their file again.", rows)


def _exactly(fitted: Fitted, earlier: Fitted) -> Fitted:
    """The ids are the same, so the edits apply as they are."""
    old, mentions = earlier.analysis, fitted.analysis.mentions
    edits = old.edits or no_edits(old.topics or [])
    names = {topic["topic"]: topic["name"] for topic in at_both_levels(edits["trained"])}
    kept = under(fitted, edits | {"trained": with_names(fitted.analysis.topics or (), names)})
    if mentions is not None and mentions.texts is not None and earlier.model.coder and old.mentions is not None:
        is_new = ~np.isin(mentions.trained.key, old.mentions.trained.key)
        for one in whats_new(earlier.model.coder, old, mentions)["candidates"] if is_new.any() else ():
            documents, example = counted(one["documents"], "document"), quoted(one["examples"][0])
            _log.info(
                "A new subject that you could add: %s, in %s, such as %s.", quoted(one["name"]), documents, example
            )
    return kept if old.edits else Fitted(kept.model, dataclasses.replace(kept.analysis, edits=None))


def _by_examples(fitted: Fitted, earlier: Fitted) -> Fitted:
    """Under another encoder, the earlier topics are a codebook, whose examples are their own clauses."""
    old, draft = earlier.analysis, Draft(fitted.analysis, fitted.model.coder)
    assert old.edits is not None
    themes, topics = {}, cast(list[Topic], old.topics)
    for topic in topics:
        for leaf in topic.get("subtopics") or [topic]:
            examples = _examples(old.mentions, leaf["topic"]) or [*leaf.get("examples", ()), *leaf["words"]]
            themes[leaf["topic"]] = gather.Theme(leaf["name"], examples, topic["name"] if leaf is not topic else "")
    hidden = _hidden(old.mentions)
    gather.replace(draft, [*themes.values(), *hidden], floor=_floor(old.mentions))
    if hidden:
        draft.pour([draft.known(theme.name) for theme in hidden], NO_TOPIC)
    for topic in topics:
        draft.headings[draft.known(topic["name"])] |= {kind: True for kind in ("general", "mixed") if topic.get(kind)}  # type: ignore[typeddict-item]
    heirs = {leaf: draft.leaves(draft.known(theme.name)) for leaf, theme in themes.items()} | {NO_TOPIC: [NO_TOPIC]}
    draft.checks = [_inherited(check, heirs) for check in standing_checks(old.edits["steps"]).values()]
    draft.said = [f"Kept the {counted(len(topics), 'topic')} of the model from before, by their examples."]
    _log.info("%s Their ids are new, and some clauses will have moved.", draft.said[0])
    step = draft.step()
    assert step is not None
    step["random"] = list(random_checks(old.edits["steps"]).items())
    return under(fitted, Edits(trained=draft.edits["trained"], steps=[step], next_id=draft.next_id), relearn=True)


def _examples(table: Mentions | None, topic: int, own: np.ndarray | None = None) -> list[str]:
    """Clauses from all over the more typical half of a topic's."""
    if table is None or table.texts is None:
        return []
    own = table.of(topic) if own is None else own
    typical = own[np.argsort(-typicality(table, own), kind="stable")[: max(len(own) // 2, _EXAMPLES)]]
    return list(map(table.clause, typical[:: max(len(typical) // _EXAMPLES, 1)][:_EXAMPLES].tolist()))


def _hidden(table: Mentions | None) -> list[gather.Theme]:
    """The trained topics that the user left out must not flow into the others."""
    if table is None or table.texts is None:
        return []
    trained, themes = np.where(table.trained.set_aside, NO_TOPIC, table.trained.topic), []
    for topic in np.unique(trained[trained != NO_TOPIC]).tolist():
        own = np.flatnonzero(trained == topic)
        if np.mean(table.topic[own] == NO_TOPIC) > _HIDDEN:
            themes.append(gather.Theme(f"\N{EMPTY SET} {topic}", _examples(table, topic, own)))
    return themes


def _floor(table: Mentions | None) -> float | None:
    """Where every sentence had a topic, every one gets one."""
    return 0.0 if table is None or (table.trained.topic != NO_TOPIC).all() else None


def _inherited(check: Check, heirs: Mapping[int, list[int]]) -> Check:
    """Without what the earlier encoder saw in it."""
    topics = sorted({heir for topic in check["topics"] for heir in heirs[topic]})
    return Check(key=check["key"], topics=topics, tones=check["tones"])
