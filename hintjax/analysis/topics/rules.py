"""From the trained topics to the ones that the user sees. The graph keeps the trained ones, so no score moves."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict, cast

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.mentions import NO_TOPIC, SentenceTopics
from hintjax.analysis.records import Heading, Topic
from hintjax.text.vectors import unit

LEVELS = 127
"""A stored vector's components are whole multiples of one in this many."""


class Rule(TypedDict):
    """Moves sentences from the topics `sources` to the nearest of `targets`.

    Attributes:
        centres: A vector for each target, in `LEVELS`. Without them, all go to the one target.
        floor: A sentence whose cosine with that centre is less stays where it is.
        contest: So does one that is nearer to the centre of the topic that it has.
    """

    sources: list[int]
    targets: list[int]
    centres: NotRequired[list[list[int]]]
    floor: NotRequired[float]
    contest: NotRequired[bool]


class Step(TypedDict):
    """One call of `edit`: its rules, the topics that there are after it, and what it told the user."""

    rules: list[Rule]
    topics: list[Heading]
    said: list[str]


class Edits(TypedDict):
    """edits.json. `trained` is topics.json as training wrote it, and `next_id` is above every id in use so far."""

    trained: list[Topic]
    steps: list[Step]
    next_id: int


def current_headings(edits: Edits) -> Sequence[Heading]:
    return edits["steps"][-1]["topics"] if edits["steps"] else edits["trained"]


def heading_of(topic: Heading) -> Heading:
    """A copy of the fields that are the same on any rows."""
    own = {key: value for key, value in topic.items() if key in Heading.__annotations__}
    return cast(Heading, {"general": False} | own)


def coarse(vectors: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n width"]:
    """Unit vectors as they are stored. Rules go by these, so a stored sentence and a new copy of it land alike."""
    return (np.rint(vectors.astype(np.float32) * LEVELS) / LEVELS).astype(np.float16)


@dataclasses.dataclass(frozen=True)
class TopicMap:
    """Attributes:
    trained: The trained topics' unit vectors.
    rules: The user's edits, in order.
    general: The topics that hold general opinion.
    """

    trained: Float[np.ndarray, "topics width"]
    rules: Sequence[Rule] = ()
    general: frozenset[int] = frozenset()

    @classmethod
    def of(
        cls, trained: Float[np.ndarray, "topics width"], topics: Sequence[Heading] | None, edits: Edits | None
    ) -> "TopicMap":
        rules = [rule for step in edits["steps"] for rule in step["rules"]] if edits else []
        return cls(trained, rules, frozenset(topic["topic"] for topic in topics or () if topic.get("general")))

    def assign(self, sentences: SentenceTopics) -> Int[np.ndarray, " sentences"]:
        """Each sentence's topic, or `NO_TOPIC`."""
        if not self.rules:
            return sentences.topic
        topic, vectors = sentences.topic.copy(), unit(coarse(sentences.vectors))
        fit = np.where(topic == NO_TOPIC, -1, np.einsum("sw,sw->s", vectors, self.trained[topic]))
        for rule in self.rules:
            chosen = np.flatnonzero(np.isin(topic, rule["sources"]))
            if "centres" not in rule:
                topic[chosen] = rule["targets"][0]
                continue
            cosines = vectors[chosen] @ _centres(rule).T
            best = cosines.max(-1)
            moves = (best >= rule.get("floor", -1)) & (best > (fit[chosen] if rule.get("contest") else -2))
            topic[chosen[moves]] = np.array(rule["targets"])[cosines.argmax(-1)[moves]]
            fit[chosen[moves]] = best[moves]
        return topic

    def main(self, sizes: Mapping[int, int]) -> int:
        """A document's main topic, from how many sentences each has, weightiest first. A subject beats a verdict."""
        return max(sizes, key=lambda topic: (topic not in self.general, sizes[topic]))

    def similarity(self, first: int, second: int) -> float:
        return float(self._centre(first) @ self._centre(second))

    def _centre(self, topic: int) -> Float[np.ndarray, " width"]:
        for rule in reversed(self.rules):
            if "centres" in rule and topic in rule["targets"]:
                return _centres(rule)[rule["targets"].index(topic)]
        return self.trained[topic]


def _centres(rule: Rule) -> Float[np.ndarray, "targets width"]:
    return unit(np.array(rule["centres"], np.float32))
