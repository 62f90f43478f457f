"""From the trained topics to the ones that the user sees. The graph keeps the trained ones, so no score moves."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict, cast

import numpy as np
from jaxtyping import Float
from scipy import sparse
from scipy.special import softmax

from hintjax.analysis.mentions import NO_TOPIC, Coded, Codes
from hintjax.analysis.records import Agreement, Heading, Topic
from hintjax.text.vectors import unit

LEVELS = 127
"""A stored vector's components are whole multiples of one in this many."""

_BLOCK, _LEAST_CHANCE = 20_000, 0.01


class Rule(TypedDict):
    """Moves sentences from the topics `sources` to the nearest of `targets`.

    Attributes:
        centres: A vector for each target, in `LEVELS`. Without them, all go to the one target.
        floor: A sentence whose cosine with that centre is less stays where it is.
        contest: So does one that is nearer to the centre of the topic that it has.
        sharpness: The log-odds for a difference of one in cosine. Without it, the nearest takes all.
    """

    sources: list[int]
    targets: list[int]
    centres: NotRequired[list[list[int]]]
    floor: NotRequired[float]
    contest: NotRequired[bool]
    sharpness: NotRequired[float]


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
    agreement: NotRequired[Agreement]


def current_headings(edits: Edits) -> Sequence[Heading]:
    return edits["steps"][-1]["topics"] if edits["steps"] else edits["trained"]


def heading_of(topic: Heading) -> Heading:
    """A copy of the fields that are the same on any rows."""
    own = {key: value for key, value in topic.items() if key in Heading.__annotations__}
    if "subtopics" in topic:
        own["subtopics"] = list(map(heading_of, topic["subtopics"]))
    return cast(Heading, {"general": False} | own)


def coarse(vectors: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n width"]:
    """Unit vectors as they are stored. Rules go by these, so a stored sentence and a new copy of it land alike."""
    return (np.rint(vectors.astype(np.float32) * LEVELS) / LEVELS).astype(np.float16)


@dataclasses.dataclass(frozen=True)
class TopicMap:
    """Topics and sub-topics share one series of ids.

    Attributes:
        trained: The trained ones' unit vectors, by id.
        parents: The topic of each sub-topic.
        rules: The user's edits, in order. They work on the finest topics.
        general: The topics that hold general opinion.
        mixed: Those that gather small subjects which belong nowhere else.
        names: Of the trained ones that need no phrase from their clauses.
    """

    trained: Float[np.ndarray, "topics width"]
    parents: Mapping[int, int] = dataclasses.field(default_factory=dict)
    rules: Sequence[Rule] = ()
    general: frozenset[int] = frozenset()
    mixed: frozenset[int] = frozenset()
    names: Mapping[int, str] = dataclasses.field(default_factory=dict)

    @property
    def top(self) -> list[int]:
        """The trained topics that are no sub-topic."""
        return [topic for topic in range(len(self.trained)) if topic not in self.parents]

    def under(self, edits: Edits | None) -> "TopicMap":
        """The map of the trained topics, with these edits laid over it."""
        if edits is None:
            return self
        rules, headings = [rule for step in edits["steps"] for rule in step["rules"]], current_headings(edits)
        parents = {one["topic"]: heading["topic"] for heading in headings for one in heading.get("subtopics", ())}
        general = frozenset(heading["topic"] for heading in headings if heading.get("general"))
        return TopicMap(self.trained, parents, rules, general)

    def code(self, codes: Codes) -> Coded:
        """A clause's topic is the one whose sub-topics together are likeliest, and then its likeliest of those."""
        named = [*self.parents.values(), *(topic for rule in self.rules for topic in rule["targets"])]
        ids = max([len(self.trained) - 1, *named]) + 1
        parent = np.array([self.parents.get(topic, topic) for topic in range(ids)] + [NO_TOPIC])
        is_subtopic, blocks = parent != np.append(np.arange(ids), NO_TOPIC), []
        for start in range(0, max(len(codes.fit), 1), _BLOCK):
            finest = self._chances(Codes(*(field[start : start + _BLOCK] for field in codes)), ids)
            whole = finest @ np.eye(ids + 1, dtype=np.float32)[parent]
            topic = parent[whole.argmax(-1)]
            own = finest * (is_subtopic & (parent == topic[:, None]))
            chances = (whole + finest * is_subtopic)[:, :ids]
            subtopic = np.where(own.any(-1), own.argmax(-1), NO_TOPIC)
            blocks.append((topic, subtopic, sparse.csc_array(chances * (chances >= _LEAST_CHANCE))))
        topics, subtopics, parts = zip(*blocks, strict=True)
        return Coded(np.concatenate(topics), np.concatenate(subtopics), sparse.vstack(parts, "csc"), codes.tones)

    def _chances(self, codes: Codes, ids: int) -> Float[np.ndarray, "clauses ids"]:
        """Of the finest topics, after the rules. A last column, which `NO_TOPIC` indexes, has the chance of none."""
        chances = np.zeros((len(codes.fit), ids + 1), np.float32)
        np.put_along_axis(chances, codes.likeliest, codes.chances, -1)
        chances[:, NO_TOPIC] = np.maximum(1 - chances[:, :ids].sum(-1), 0)
        if self.rules:
            vectors = unit(coarse(codes.vectors))
            fit = np.where(codes.topic == NO_TOPIC, -1, np.einsum("sw,sw->s", vectors, self.trained[codes.topic]))
        for rule in self.rules:
            held = chances[:, rule["sources"]].sum(-1, keepdims=True)
            moved, nearest = _moved(rule, vectors, fit)
            chances[:, rule["sources"]] *= 1 - moved.sum(-1, keepdims=True)
            chances[:, rule["targets"]] += held * moved
            fit = np.where(np.sum(held * moved, -1) > 0.5, nearest, fit)
        chances[codes.set_aside] = np.eye(ids + 1)[NO_TOPIC]
        return chances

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


def _moved(
    rule: Rule, vectors: Float[np.ndarray, "clauses width"], fit: Float[np.ndarray, " clauses"]
) -> tuple[Float[np.ndarray, "clauses targets"], Float[np.ndarray, " clauses"]]:
    """The share of each clause that the rule gives to each of its targets, and the clause's cosine with the nearest."""
    if "centres" not in rule:
        return np.ones((len(fit), 1), np.float32), fit
    cosines = vectors @ _centres(rule).T
    nearest, own = cosines.max(-1), fit if rule.get("contest") else np.full_like(fit, -2)
    if "sharpness" in rule:
        staying = np.maximum(own, rule.get("floor", -1))
        return softmax(rule["sharpness"] * np.column_stack([cosines, staying]), -1)[:, :-1], nearest
    moves = (nearest >= rule.get("floor", -1)) & (nearest > own)
    return np.eye(cosines.shape[1], dtype=np.float32)[cosines.argmax(-1)] * moves[:, None], nearest
