"""The topics of a corpus: how common each is, in which classes, and which way it pushes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
from jaxtyping import Float

from hintjax.analysis.estimates import estimates
from hintjax.analysis.groups import usual_groupings
from hintjax.analysis.intervals import corrected
from hintjax.analysis.mentions import CRITICISM, NO_TOPIC, PRAISE, TONES, Mentions
from hintjax.analysis.questions import split_by_question
from hintjax.analysis.records import Correction, Heading, Topic, TopicHealth
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.coder import Link
from hintjax.analysis.topics.quotations import quotations, typicality
from hintjax.analysis.topics.steps import parents_of

_EXAMPLES, _EXAMPLES_A_CLASS = 5, 3
_SURE = 0.5  # what being sure of its topic, or of its tone, adds to a quotation's cosine with the others
_USED_SHARE = 0.002


def describe(
    analysis: Analysis, headings: Sequence[Heading], link: Link, by: Sequence[str] = (), trained: Mentions | None = None
) -> Analysis:
    """The analysis with a record for each of `headings`, measured on its mentions and in the groups of each `by`.

    Without mentions there is nothing to measure, so its topics are only given the headings' names. For new rows,
    the `trained` table says what a mention costs if too few of them have a score.
    """
    if (mentions := analysis.mentions) is None:
        names = {heading["topic"]: heading["name"] for heading in headings}
        kept = [topic for topic in analysis.topics or () if topic["topic"] in names]
        return dataclasses.replace(analysis, topics=[topic | {"name": names[topic["topic"]]} for topic in kept])
    counter = _Counter(mentions, link, analysis.most_examples or _EXAMPLES)  # with 0, only new rows have text to quote
    found = estimates(mentions, headings, by or usual_groupings(mentions.columns), trained)

    def record(heading: Heading) -> Topic:
        subtopics = {"subtopics": list(map(record, heading.get("subtopics", ())))}
        return cast(Topic, counter.record(heading) | found[heading["topic"]] | subtopics)

    corrections, parents = analysis.edits.get("corrections", {}) if analysis.edits else {}, parents_of(headings)
    for topic, own in found.items():
        _correct(own, corrections.get(str(parents.get(topic, topic)), {}))

    topics = list(map(record, headings))
    split_by_question(topics, mentions, trained)
    return dataclasses.replace(analysis, topics=topics, by=by, trained=trained)


def _correct(figures: Any, corrections: Mapping[str, Correction]) -> None:
    """Makes the shares, in every group too, what the person who checked would have counted."""
    if corrections := {name: one for name, one in corrections.items() if name in figures}:
        for own in (figures, *(group for groups in figures["by"].values() for group in groups)):
            own |= {name: corrected(own[name], one) for name, one in corrections.items()}
        figures["corrections"] = corrections


def health(mentions: Mentions, topics: int) -> TopicHealth:
    """How many topics hold over 0.2% of the sentences, how decided the mixtures are, and whether they collapsed."""
    placed = mentions.topic != NO_TOPIC
    sizes = np.bincount(mentions.topic[placed], minlength=topics)
    used = int(np.sum(sizes > min(_USED_SHARE, 0.1 / topics) * len(placed)))
    largest_z = float(mentions.trained.largest_z[placed].sum() / max(placed.sum(), 1))
    flat = topics > 1 and largest_z < min(3 / topics, (1 + 1 / topics) / 2)
    few = used < min(topics, sizes.sum() / 10) / 4
    return {
        "topics": topics,
        "used": used,
        "mean_largest_z": largest_z,
        "collapsed": bool(flat or few),
        "without_topic": float(np.sum(~placed) / max(len(placed), 1)),
    }


class _Counter:
    """Counts one topic at a time. A document is in the outputs of its label, or failing that of its prediction."""

    def __init__(self, mentions: Mentions, link: Link, most_examples: int) -> None:
        target = mentions.target
        self._mentions, self._link, self._most = mentions, link, most_examples
        self._members = np.ones(mentions.predictions.shape)
        if target.in_shares and target.names:
            given, predicted = target.matrix(mentions.labels), target.matrix(target.decide(mentions.predictions))
            self._members = np.where(target.labelled(mentions.labels)[:, None], given, predicted).astype(np.float64)
        self._documents = self._members.sum(0)
        self._sentences = np.bincount(mentions.document, minlength=len(mentions)) @ self._members

    def record(self, heading: Heading) -> dict[str, Any]:
        mentions = self._mentions
        own = mentions.of(heading["topic"])
        documents = np.unique(mentions.document[own])
        members, contribution = self._members[mentions.document[own]], mentions.contribution[own]
        typical = typicality(mentions, own) + _SURE * mentions.chance_of(heading["topic"])[own]
        return {
            "topic": heading["topic"],
            "name": heading["name"],
            "general": heading.get("general", False),
            **({"mixed": True} if heading.get("mixed") else {}),
            "words": heading["words"],
            "share": len(own) / max(len(mentions.topic), 1),
            "share_by_class": self._ratio(members.sum(0), self._sentences),
            "documents": len(documents),
            "reach_by_class": self._ratio(self._members[documents].sum(0), self._documents),
            "contribution": self._ratio(contribution.sum(0), len(documents)),
            "drive_by_class": self._ratio((contribution * members).sum(0), self._documents),
            "examples": quotations(mentions, own, typical, min(_EXAMPLES, self._most)),
            "examples_by_class": self._examples_by_output(own, typical, (members > 0) & (contribution > 0)),
            **({"examples_by_tone": self._examples_by_tone(own, typical)} if mentions.has_tone else {}),
            **({"paper_words": heading["paper_words"]} if "paper_words" in heading else {}),
            "paper_score": heading["paper_score"],
        }

    def _ratio(self, values: Float[np.ndarray, " outputs"], totals: np.ndarray | int) -> dict[str, float]:
        return self._mentions.target.by_output((values / np.maximum(totals, 1))[None])[0]

    def _examples_by_tone(self, own: np.ndarray, typical: np.ndarray) -> dict[str, list[str]]:
        """The surest and most typical criticism, and praise."""
        mentions, found = self._mentions, {}
        for tone in (CRITICISM, PRAISE):
            chosen = mentions.tone[own] == tone
            merit = typical + _SURE * mentions.tones[own, tone]
            found[TONES[tone]] = quotations(mentions, own[chosen], merit[chosen], min(_EXAMPLES_A_CLASS, self._most))
        return found

    def _examples_by_output(self, own: np.ndarray, typical: np.ndarray, pushes: np.ndarray) -> dict[str, list[str]]:
        """For each output, typical sentences of its documents that speak for it, there and by themselves."""
        target, count = self._mentions.target, min(_EXAMPLES_A_CLASS, self._most)
        if not (target.names and len(own)):
            return {name: [] for name in target.names}
        alone = self._link(self._mentions.trained.scores[own])
        usual = 1 / len(target.names) if target.has_one_class else np.array(target.prior)
        support = (alone - usual) / (1 if target.in_shares else 2 * target.spread)
        speaks = pushes & (support > 0)
        return {
            name: quotations(self._mentions, own[chosen], (typical + support[:, output] / 2)[chosen], count)
            for output, (name, chosen) in enumerate(zip(target.names, speaks.T, strict=True))
        }
