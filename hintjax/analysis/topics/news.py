"""What has changed since training: the topics that rose or fell, and subjects that no topic has."""

import dataclasses
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.analysis.intervals import p_values, significant
from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.analysis.records import Candidate, Change, News, Topic
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.coder import Coder
from hintjax.analysis.topics.headings import head_topics
from hintjax.analysis.topics.quotations import quotations, typicality
from hintjax.data.targets.metrics import share
from hintjax.text.vectors import nearest, unit

_SEARCHED, _COMPARED = 4_000, 30_000  # new sentences, and training's
_NEIGHBOURS = 3
_NEWER = 0.03  # how much nearer a sentence must be to other new ones than to training's
_TOGETHER, _MEMBER = 0.35, 0.5  # cosines: among a group's sentences, and with its centre
_LEAST_DOCUMENTS, _LEAST_RISE, _CHANCE = 3, 4, 0.001
_MOST_CANDIDATES, _EXAMPLES = 10, 5


def whats_new(coder: Coder, trained: Analysis, mentions: Mentions) -> News:
    """Compares new rows with the training table.

    A workdir of release 0.1.0 has no sentences to compare with, so it gives changes and no candidates.
    """
    topics, training = trained.topics or [], trained.mentions
    return {
        "documents": len(mentions),
        "without_topic": float(np.sum(mentions.topic == NO_TOPIC) / max(len(mentions.topic), 1)),
        "changes": _changes(topics, mentions, len(training) if training else trained.metrics["train"]["documents"]),
        "candidates": _candidates(coder, topics, mentions, training) if training else [],
    }


def _changes(topics: list[Topic], mentions: Mentions, trained_on: int) -> list[Change]:
    before = np.array([topic["documents"] for topic in topics])
    now = np.array([_documents(mentions, mentions.topic == topic["topic"]) for topic in topics])
    differs = significant(p_values(now, np.array(len(mentions)), now + before, len(mentions) + trained_on))
    rise = now / len(mentions) - before / trained_on
    changes: list[Change] = []
    for place in np.argsort(-np.abs(rise), kind="stable"):
        way: Literal["rose", "fell"] = "rose" if rise[place] > 0 else "fell"
        changes.append(
            Change(
                topic=topics[place]["topic"],
                name=topics[place]["name"],
                before=share(int(before[place]), trained_on),
                now=share(int(now[place]), len(mentions)),
                change=way if differs[place] else "same",
            )
        )
    return changes


def _candidates(coder: Coder, topics: list[Topic], mentions: Mentions, training: Mentions) -> list[Candidate]:
    """Groups of like sentences, in several documents, that training had far fewer of."""
    vectors, known = unit(mentions.trained.vectors), unit(training.trained.vectors)
    group = np.full(len(vectors), NO_TOPIC)
    found = 0
    for seeds in _novel_groups(mentions, vectors, known):
        centre = unit(vectors[seeds].sum(0))
        own = (vectors @ centre >= _MEMBER) & (group == NO_TOPIC)
        now, before = _documents(mentions, own), _documents(training, known @ centre >= _MEMBER)
        chance = p_values(np.array(now), np.array(len(mentions)), np.array(now + before), len(mentions) + len(training))
        rose = now / len(mentions) >= _LEAST_RISE * before / len(training) and chance < _CHANCE
        if rose and now >= _LEAST_DOCUMENTS and own[seeds].mean() > 0.5 and found < _MOST_CANDIDATES:
            group[own], found = found, found + 1
    if not found:
        return []
    taken = [topic["name"] for topic in topics]
    candidates = []
    for heading in head_topics(
        coder, dataclasses.replace(mentions, topic=group, subtopic=np.full_like(group, NO_TOPIC)), range(found), taken
    ):
        members = np.flatnonzero(group == heading["topic"])
        examples = quotations(mentions, members, typicality(mentions, members), _EXAMPLES)
        name = heading["name"] or f"New topic {heading['topic'] + 1}"
        listed = "; ".join(example.replace(";", ",").replace("；", "，") for example in examples)
        candidates.append(
            Candidate(
                name=name,
                words=heading["words"],
                documents=_documents(mentions, group == heading["topic"]),
                sentences=len(members),
                examples=examples,
                add=f"{name}: {listed}",
            )
        )
    return sorted(candidates, key=lambda candidate: -candidate["documents"])


def _novel_groups(
    mentions: Mentions, vectors: Float[np.ndarray, "sentences width"], known: Float[np.ndarray, "known width"]
) -> list[Int[np.ndarray, " _group"]]:
    """Clusters, the largest first, of the sentences that have closer kin among the new rows than in training."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import

    fit = np.where(mentions.trained.topic == NO_TOPIC, -1, mentions.trained.fit)
    usable = np.flatnonzero(vectors.any(-1))
    searched = usable[np.argsort(fit[usable], kind="stable")[:_SEARCHED]]
    if min(len(searched), len(known)) < _NEIGHBOURS:
        return []
    own, known = vectors[searched], known[:: 1 + len(known) // _COMPARED]
    cosines = np.where(np.equal.outer(*[mentions.document[searched]] * 2), np.float32(0), own @ own.T)
    among_new = np.partition(cosines, -_NEIGHBOURS)[:, -_NEIGHBOURS:].mean(-1)
    among_known = np.einsum("sw,snw->s", own, known[nearest(own, known, _NEIGHBOURS)]) / _NEIGHBOURS
    novel = searched[among_new > among_known + _NEWER]
    if len(novel) < _LEAST_DOCUMENTS:
        return []
    cluster = fcluster(linkage(vectors[novel], "average", "cosine"), 1 - _TOGETHER, "distance")
    groups = [novel[cluster == number] for number in np.unique(cluster)]
    return sorted((group for group in groups if len(group) >= _LEAST_DOCUMENTS), key=len, reverse=True)


def _documents(mentions: Mentions, chosen: Bool[np.ndarray, " sentences"]) -> int:
    return len(np.unique(mentions.document[chosen]))
