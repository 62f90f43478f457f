"""What each topic costs, for whom, and how sure that is. docs/figures.md says what the figures mean."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import sparse

from hintjax.analysis.groups import SMALL, Grouping, folded, grouping
from hintjax.analysis.intervals import means, p_values, significant
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Group, TopicEstimates
from hintjax.analysis.sides import pushes, tones
from hintjax.data.targets.metrics import share

_OUTPUTS, _OUTPUTS_IN_GROUPS = 100, 12  # past these, `impact` has only the outputs that the topic moves most
_LARGEST, _LARGEST_IN_GROUPS = 20, 3


class Effects(NamedTuple):
    """What one topic does to each document that mentions it.

    Attributes:
        tone: 1 where the document's praise of it outweighs its criticism, -1 for the reverse, 0 for neither.
        outputs: The outputs that `impact` has, from the one that the topic moves most.
        impact: How far the prediction falls when the topic's contributions are taken out.
        gain_and_cost: How far the outcome falls without the praise, and without the criticism. It has no columns
            where outcomes have no order.
    """

    documents: Int[np.ndarray, " mentioning"]
    tone: Int[np.ndarray, " mentioning"]
    outputs: Int[np.ndarray, " kept"]
    impact: Float[np.ndarray, "mentioning kept"]
    gain_and_cost: Float[np.ndarray, "mentioning sides"]


def estimates(mentions: Mentions, topic_ids: Sequence[int], by: Sequence[str] = ()) -> dict[int, TopicEstimates]:
    """Each topic's figures over all documents, labelled or not, and in each group of each `by`."""
    groupings = {name: folded(grouping(mentions.columns, name)) for name in by}
    if not topic_ids:
        return {}
    found = effects(mentions, topic_ids)
    everyone = np.ones((len(mentions), 1), bool)
    topics = [cast(TopicEstimates, whole) for (whole,) in _figures(mentions, found, everyone)]
    if len(mentions.target.names) > _OUTPUTS_IN_GROUPS:
        largest = slice(_LARGEST_IN_GROUPS)
        found = [one._replace(outputs=one.outputs[largest], impact=one.impact[:, largest]) for one in found]
    for topic in topics:
        topic["by"] = {}
    for name, groups in groupings.items():
        for topic, records in zip(topics, _groups(mentions, found, groups), strict=True):
            topic["by"][name] = records
    return dict(zip(topic_ids, topics, strict=True))


def effects(mentions: Mentions, topic_ids: Sequence[int]) -> list[Effects]:
    tone = tones(mentions)
    toned_push = np.abs(tone) * pushes(mentions) if mentions.target.better else tone
    return [_effects(mentions, np.flatnonzero(mentions.topic == topic), tone, toned_push) for topic in topic_ids]


def _effects(
    mentions: Mentions, own: Int[np.ndarray, " own"], tone: Int[np.ndarray, " sentences"], toned_push: np.ndarray
) -> Effects:
    target = mentions.target
    documents, place = np.unique(mentions.document[own], return_inverse=True)
    scores = mentions.scores[documents].astype(np.float64)
    predictions = target.link(scores)

    def fall(taken: np.ndarray) -> np.ndarray:
        left = scores.copy()
        np.subtract.at(left, place[taken], mentions.contribution[own[taken]])
        return predictions - target.link(left)

    impact = fall(np.ones(len(own), bool))
    outputs = np.argsort(-np.abs(impact.sum(0)), kind="stable")
    if len(outputs) > _OUTPUTS:
        outputs = outputs[:_LARGEST]
    sides = np.zeros((len(documents), 0))
    if target.better:
        sides = np.stack([fall(tone[own] == side) @ np.array(target.better) for side in (1, -1)], -1)
    net = np.bincount(place, toned_push[own], len(documents))
    return Effects(documents, np.sign(net).astype(np.int64), outputs, impact[:, outputs], sides)


def _groups(mentions: Mentions, found: list[Effects], groups: Grouping) -> list[list[Group]]:
    """For each topic, a record for each group. All of these are one family of comparisons."""
    sizes = groups.members.sum(0)
    counts = np.array([groups.members[one.documents].sum(0) for one in found])
    differs = significant(p_values(counts, sizes[None], counts.sum(1, keepdims=True), len(mentions)))
    topics = []
    for figures, flags in zip(_figures(mentions, found, groups.members), differs.tolist(), strict=True):
        records = []
        for value, size, own, flag in zip(groups.values, sizes.tolist(), figures, flags, strict=True):
            records.append({"value": value, "documents": size, **own, "differs": flag, "small": size < SMALL})
        topics.append(cast(list[Group], records))
    return topics


def _figures(
    mentions: Mentions, found: list[Effects], members: Bool[np.ndarray, "documents groups"]
) -> list[list[dict[str, Any]]]:
    """For each topic and group, the estimates by their names."""
    names, table = mentions.target.names, _table(found, len(mentions))
    topics: list[list[dict[str, Any]]] = [[] for _ in found]
    for number, size in enumerate(members.sum(0).tolist()):
        columns = iter(means(table[np.flatnonzero(members[:, number])]))
        for one, records in zip(found, topics, strict=True):
            tone = one.tone[members[one.documents, number]]
            impact = {output: next(columns) for output in one.outputs.tolist()}
            record: dict[str, Any] = {"reach": share(len(tone), size)}
            record["impact"] = {names[output]: impact[output] for output in sorted(impact)}
            if mentions.target.better:
                record["praised"] = share(int(np.sum(tone > 0)), size)
                record["criticised"] = share(int(np.sum(tone < 0)), size)
                record["gain"], record["cost"] = next(columns), next(columns)
            records.append(record)

    return topics


def _table(found: list[Effects], documents: int) -> sparse.csr_array:
    """A row for each document. Each topic has a column for each impact, then one for its gain and one for its cost."""
    blocks = []
    for one in found:
        values = np.hstack([one.impact, one.gain_and_cost])
        rows, columns = np.nonzero(values)
        shape = documents, values.shape[1]
        blocks.append(sparse.coo_array((values[rows, columns], (one.documents[rows], columns)), shape))
    return sparse.hstack(blocks, format="csr")
