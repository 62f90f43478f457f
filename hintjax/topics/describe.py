"""The topics of a corpus: how common each is, in which classes, and which way it pushes."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
from jaxtyping import Float

from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.families.protocol import NO_TOPIC
from hintjax.predictor import TrainedModel
from hintjax.results import Heading, Topic, TopicHealth
from hintjax.topics.groups import LEAST
from hintjax.topics.mentions import Mentions, find_mentions
from hintjax.topics.quotations import quotations, typicality
from hintjax.topics.scholar import ScholarTally
from hintjax.topics.statistics import estimates
from hintjax.topics.stored import stored_mentions

_log = logging.getLogger(__name__)

_EXAMPLES, _EXAMPLES_A_CLASS = 5, 3
_USED_SHARE = 0.002


def check_topics(model: TrainedModel) -> None:
    if not model.family.has_topics:
        raise InputError(f"A {model.name} model has no topics. HINT and Scholar do.")


def describe(
    model: TrainedModel, mentions: Mentions, by: Sequence[str] = (), headings: Sequence[Heading] | None = None
) -> list[Topic]:
    """A record for each of the model's topics, or of `headings`, measured on `mentions`."""
    if headings is None:
        headings = model.topics
    if headings is None:
        from hintjax.topics.headings import trained_headings  # scikit-learn is slow to import

        headings = trained_headings(model, mentions)
    counter = _Counter(model, mentions)
    found = estimates(mentions, [heading["topic"] for heading in headings], by)
    return [cast(Topic, counter.record(heading) | found[heading["topic"]]) for heading in headings]


def trained_topics(model: TrainedModel) -> list[Topic] | None:
    """The stored topics, measured again if they have a small group's figures, which release 0.2.0 stored."""
    topics = model.topics
    by = topics[0].get("by", {}) if topics else {}
    has_small = any(group["documents"] < LEAST for groups in by.values() for group in groups)
    return describe(model, mentions, list(by)) if has_small and (mentions := stored_mentions(model)) else topics


def describe_topics(
    model: TrainedModel, rows: Iterable[Row], columns: Sequence[str] = (), by: Sequence[str] = ()
) -> list[Topic]:
    """The model's topics, measured on `rows`, whose cells have these `columns`."""
    check_topics(model)
    if model.family.has_sentence_topics:
        mentions = find_mentions(model, rows, columns)
        note_unlabelled(model, model.target.labelled(mentions.labels).tolist())
        return describe(model, mentions, by)
    tally, labelled = ScholarTally(model), []
    for chunk in model.chunks(rows):
        labels = model.target.encode([model.known_label(row.label) for row in chunk.rows])
        tally.add(chunk.documents, labels)
        labelled += model.target.labelled(labels).tolist()
    if not labelled:
        raise InputError("There are no documents to find the topics of.")
    note_unlabelled(model, labelled)
    return renamed(tally.topics(), model.topics) if model.topics else tally.topics()


def renamed(topics: Sequence[Topic], headings: Sequence[Heading]) -> list[Topic]:
    """Those of `topics` that have a heading, under its name."""
    names = {heading["topic"]: heading["name"] for heading in headings}
    return [topic | {"name": names[topic["topic"]]} for topic in topics if topic["topic"] in names]


def health(model: TrainedModel, mentions: Mentions) -> TopicHealth:
    """How many topics hold over 0.2% of the sentences, how decided the mixtures are, and whether they collapsed."""
    topics, placed = len(model.family.topic_centres()), mentions.trained.topic != NO_TOPIC
    sizes = np.bincount(mentions.trained.topic[placed], minlength=topics)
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


def note_unlabelled(model: TrainedModel, labelled: list[bool]) -> None:
    if model.target.names and not all(labelled):
        message = "%d of %d rows have no label that the model knows. Where one is needed, its prediction stands in."
        _log.info(message, labelled.count(False), len(labelled))


class _Counter:
    """Counts one topic at a time. A document is in the outputs of its label, or failing that of its prediction."""

    def __init__(self, model: TrainedModel, mentions: Mentions) -> None:
        target = mentions.target
        self._model, self._mentions = model, mentions
        self._most = model.config.report.examples or _EXAMPLES  # with 0, only new rows have any text to quote
        self._members = np.ones(mentions.predictions.shape)
        if target.in_shares and target.names:
            given, predicted = target.matrix(mentions.labels), target.matrix(target.decide(mentions.predictions))
            self._members = np.where(target.labelled(mentions.labels)[:, None], given, predicted).astype(np.float64)
        self._documents = self._members.sum(0)
        self._sentences = np.bincount(mentions.document, minlength=len(mentions)) @ self._members

    def record(self, heading: Heading) -> dict[str, Any]:
        mentions = self._mentions
        own = np.flatnonzero(mentions.topic == heading["topic"])
        documents = np.unique(mentions.document[own])
        members, contribution = self._members[mentions.document[own]], mentions.contribution[own]
        typical = typicality(mentions, own)
        return {
            "topic": heading["topic"],
            "name": heading["name"],
            "general": heading.get("general", False),
            "words": heading["words"],
            "share": len(own) / max(len(mentions.topic), 1),
            "share_by_class": self._ratio(members.sum(0), self._sentences),
            "documents": len(documents),
            "reach_by_class": self._ratio(self._members[documents].sum(0), self._documents),
            "contribution": self._ratio(contribution.sum(0), len(documents)),
            "drive_by_class": self._ratio((contribution * members).sum(0), self._documents),
            "examples": quotations(mentions, own, typical, min(_EXAMPLES, self._most)),
            "examples_by_class": self._examples_by_output(own, typical, (members > 0) & (contribution > 0)),
            **({"paper_words": heading["paper_words"]} if "paper_words" in heading else {}),
            "paper_score": heading["paper_score"],
        }

    def _ratio(self, values: Float[np.ndarray, " outputs"], totals: np.ndarray | int) -> dict[str, float]:
        return self._mentions.target.by_output((values / np.maximum(totals, 1))[None])[0]

    def _examples_by_output(self, own: np.ndarray, typical: np.ndarray, pushes: np.ndarray) -> dict[str, list[str]]:
        """For each output, typical sentences of its documents that speak for it, there and by themselves."""
        target, count = self._mentions.target, min(_EXAMPLES_A_CLASS, self._most)
        if not (target.names and len(own)):
            return {name: [] for name in target.names}
        alone = self._model.link(self._mentions.trained.scores[own])
        usual = 1 / len(target.names) if target.has_one_class else np.array(target.prior)
        support = (alone - usual) / (1 if target.in_shares else 2 * target.spread)
        speaks = pushes & (support > 0)
        return {
            name: quotations(self._mentions, own[chosen], (typical + support[:, output] / 2)[chosen], count)
            for output, (name, chosen) in enumerate(zip(target.names, speaks.T, strict=True))
        }
