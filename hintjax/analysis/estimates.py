"""What each topic costs, for whom, and how sure that is. docs/figures.md says what the figures mean."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import sparse

from hintjax.analysis.costs import Costs, costs_of, mention_matrix
from hintjax.analysis.groups import SMALL, Grouping, folded, grouping
from hintjax.analysis.intervals import means, p_values, significant
from hintjax.analysis.mentions import CRITICISM, PRAISE, Mentions
from hintjax.analysis.records import Group, Heading, TopicEstimates
from hintjax.analysis.topics.steps import finest
from hintjax.data.targets.metrics import share

_OUTPUTS, _OUTPUTS_IN_GROUPS = 100, 12  # past these, `impact` has only the outputs that the topic moves most
_LARGEST, _LARGEST_IN_GROUPS = 20, 3
_AMOUNTS = ("cost", "gain", "cost_each", "gain_each")


class Effects(NamedTuple):
    """What one topic does in each document that raises it.

    Attributes:
        criticised: Whether one of the document's mentions of it is a criticism. It may be `praised` too.
        outputs: The outputs that `impact` has, from the one that the topic moves most.
        impact: How far the prediction falls when the topic's contributions are taken out.
    """

    documents: Int[np.ndarray, " raising"]
    criticised: Bool[np.ndarray, " raising"]
    praised: Bool[np.ndarray, " raising"]
    outputs: Int[np.ndarray, " kept"]
    impact: Float[np.ndarray, "raising kept"]


class _Level(NamedTuple):
    """Topics that are compared with one another. `causes` are those in the regression, in the order of `matrix`.

    `mixed` has the places, among those, of the catch-alls.
    """

    effects: dict[int, Effects]
    causes: list[int]
    mixed: list[int]
    matrix: Float[np.ndarray, "documents columns"]
    costs: Costs | None


def estimates(
    mentions: Mentions, headings: Sequence[Heading], by: Sequence[str] = (), trained: Mentions | None = None
) -> dict[int, TopicEstimates]:
    """The figures of each topic and sub-topic by its id, over all documents and in each group of each `by`.

    Where too few of these documents have a score, what a mention costs is taken from the `trained` table.
    """
    groupings = {name: folded(grouping(mentions.columns, name)) for name in by}
    found: dict[int, TopicEstimates] = {}
    for level, shown in levels(headings):
        causes = [heading["topic"] for heading in level if not heading.get("general")]
        mixed = [causes.index(heading["topic"]) for heading in level if heading.get("mixed")]
        matrix, costs = mention_matrix(mentions, causes), costs_of(mentions, causes, trained)
        own = {heading["topic"]: effects(mentions, heading["topic"]) for heading in shown}
        found |= _of_level(mentions, _Level(own, causes, mixed, matrix, costs), groupings)
    return found


def levels(headings: Sequence[Heading]) -> list[tuple[list[Heading], list[Heading]]]:
    """For the topics and then for the sub-topics, if any: all that share out the mentions, and that level's own."""
    subtopics = [one for heading in headings for one in heading.get("subtopics", ())]
    return [(every, own) for every, own in ((list(headings), list(headings)), (finest(headings), subtopics)) if own]


def effects(mentions: Mentions, topic: int) -> Effects:
    target, own = mentions.target, mentions.of(topic)
    documents, place = np.unique(mentions.document[own], return_inverse=True)
    scores = mentions.scores[documents].astype(np.float64)
    left = scores.copy()
    np.subtract.at(left, place, mentions.contribution[own])
    impact = target.link(scores) - target.link(left)
    outputs = np.argsort(-np.abs(impact.sum(0)), kind="stable")
    if len(outputs) > _OUTPUTS:
        outputs = outputs[:_LARGEST]
    criticised, praised = (
        np.bincount(place[mentions.tone[own] == tone], minlength=len(documents)) > 0 for tone in (CRITICISM, PRAISE)
    )
    return Effects(documents, criticised, praised, outputs, impact[:, outputs])


def _of_level(mentions: Mentions, level: _Level, groupings: dict[str, Grouping]) -> dict[int, TopicEstimates]:
    whole = _figures(mentions, level, np.ones((len(mentions), 1), bool))
    topics = {topic: cast(TopicEstimates, own | {"by": {}}) for topic, (own,) in whole.items()}
    if len(mentions.target.names) > _OUTPUTS_IN_GROUPS:
        few = slice(_LARGEST_IN_GROUPS)
        fewer = {
            n: one._replace(outputs=one.outputs[few], impact=one.impact[:, few]) for n, one in level.effects.items()
        }
        level = level._replace(effects=fewer)
    for name, groups in groupings.items():
        for topic, records in _groups(mentions, level, groups).items():
            topics[topic]["by"][name] = records
    return topics


def _groups(mentions: Mentions, level: _Level, groups: Grouping) -> dict[int, list[Group]]:
    """For each topic, a record for each group. All of these are one family of comparisons."""
    sizes, raising = groups.members.sum(0), [one.documents for one in level.effects.values()]
    counts = np.array([groups.members[documents].sum(0) for documents in raising])
    differs = significant(p_values(counts, sizes[None], np.array(list(map(len, raising)))[:, None], len(mentions)))
    topics = {}
    for (topic, figures), flags in zip(
        _figures(mentions, level, groups.members).items(), differs.tolist(), strict=True
    ):
        records = []
        for value, size, own, flag in zip(groups.values, sizes.tolist(), figures, flags, strict=True):
            records.append({"value": value, "documents": size, **own, "differs": flag, "small": size < SMALL})
        topics[topic] = cast(list[Group], records)
    return topics


def _figures(
    mentions: Mentions, level: _Level, members: Bool[np.ndarray, "documents groups"]
) -> dict[int, list[dict[str, Any]]]:
    """For each topic and group, the estimates by their names."""
    names, table = mentions.target.names, _impacts(list(level.effects.values()), len(mentions))
    topics: dict[int, list[dict[str, Any]]] = {topic: [] for topic in level.effects}
    for chosen in members.T:
        size, columns = int(chosen.sum()), iter(means(table[np.flatnonzero(chosen)]))
        amounts = _amounts(level, chosen)
        for topic, one in level.effects.items():
            inside = chosen[one.documents]
            impact = {output: next(columns) for output in one.outputs.tolist()}
            record: dict[str, Any] = {"reach": share(int(inside.sum()), size)}
            record["impact"] = {names[output]: impact[output] for output in sorted(impact)}
            if mentions.has_tone:
                record["praised"] = share(int(one.praised[inside].sum()), size)
                record["criticised"] = share(int(one.criticised[inside].sum()), size)
            if mentions.target.better:
                record |= amounts.get(topic) or _no_amounts()
            topics[topic].append(record)
    return topics


def _amounts(level: _Level, chosen: Bool[np.ndarray, " documents"]) -> dict[int, dict[str, Any]]:
    """Each cause's costs and gains among the chosen documents, and whether it is the costliest or as good as."""
    if level.costs is None:
        return {}
    costs = level.costs.over(level.matrix[chosen])
    costliest, found = costs.costliest(level.mixed), {name: getattr(costs, name) for name in _AMOUNTS}
    return {
        topic: {name: found[name][place] for name in _AMOUNTS} | {"costliest": place in costliest}
        for place, topic in enumerate(level.causes)
    }


def _no_amounts() -> dict[str, Any]:
    """General opinion is the score in words and not a cause of it, so it has no cost of its own."""
    return {name: {"value": 0.0, "low": 0.0, "high": 0.0} for name in _AMOUNTS} | {"costliest": False}


def _impacts(found: list[Effects], documents: int) -> sparse.csr_array:
    """A row for each document, and a column for each impact of each topic."""
    blocks = []
    for one in found:
        rows, columns = np.nonzero(one.impact)
        shape = documents, one.impact.shape[1]
        blocks.append(sparse.coo_array((one.impact[rows, columns], (one.documents[rows], columns)), shape))
    return sparse.hstack(blocks, format="csr")
