"""From the trained topics to the ones that the user sees. The model keeps the trained ones, so no score moves."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Int8, Shaped
from scipy import sparse
from scipy.special import softmax

from hintjax.analysis.mentions import NO_TOPIC, TONES, Coded, Codes
from hintjax.analysis.topics.learn import regression
from hintjax.analysis.topics.steps import (
    Check,
    Edits,
    Learned,
    Rule,
    current_headings,
    from_text,
    parents_of,
    standing_checks,
)
from hintjax.text.vectors import unit

LEVELS = 127
"""A stored vector's components are whole multiples of one in this many."""

_BLOCK, _LEAST_CHANCE = 5_000, 0.01
_YIELDING_FLOOR = 0.15


def coarse(vectors: Shaped[np.ndarray, "n width"]) -> Int8[np.ndarray, "n width"]:
    """Unit vectors in `LEVELS`, as they are kept. Rules go by these, so a stored clause and a new copy land alike."""
    return vectors if vectors.dtype == np.int8 else np.rint(vectors.astype(np.float32) * LEVELS).astype(np.int8)


def in_levels(centres: Float[np.ndarray, "topics width"]) -> list[list[int]]:
    return np.rint(centres * LEVELS).astype(int).tolist()


class Sorted(NamedTuple):
    """Clauses on their way through the rules, which change these arrays in place.

    The last column of `chances` and of `trained`, which `NO_TOPIC` indexes, is the chance of no topic.

    Attributes:
        leaf: Each one's finest topic. It is kept beside `chances`, so that an edit moves only the clauses it names.
        trained: The chances before any rule.
        fit: The cosine with the centre of its leaf, or -1.
    """

    leaf: Int[np.ndarray, " clauses"]
    chances: Float[np.ndarray, "clauses ids"]
    tones: Float[np.ndarray, "clauses 3"]
    trained: Float[np.ndarray, "clauses trained_ids"]
    vectors: Float[np.ndarray, "clauses width"]
    fit: Float[np.ndarray, " clauses"]

    @property
    def features(self) -> Float[np.ndarray, "clauses features"]:
        """What checks are learned from."""
        return regression.features(self.vectors, self.trained, self.tones)


@dataclasses.dataclass(frozen=True)
class TopicMap:
    """Topics and sub-topics share one series of ids. A topic that has sub-topics holds no clause itself.

    Attributes:
        trained: The trained ones' unit vectors, by id.
        parents: The topic of each sub-topic.
        general: The topics that hold general opinion.
        mixed: Those that gather small subjects which belong nowhere else.
        names: Of the trained ones that need no phrase from their clauses.
        base: The map of the trained topics, if this is one of edited ones.
        rules: The user's edits, in order. They work on the finest topics.
        checks: A person's answers, which have the last word.
    """

    trained: Float[np.ndarray, "topics width"]
    parents: Mapping[int, int] = dataclasses.field(default_factory=dict)
    general: frozenset[int] = frozenset()
    mixed: frozenset[int] = frozenset()
    names: Mapping[int, str] = dataclasses.field(default_factory=dict)
    base: "TopicMap | None" = None
    rules: Sequence[Rule] = ()
    learned: Learned | None = None
    checks: Mapping[int, Check] = dataclasses.field(default_factory=dict)

    @property
    def top(self) -> list[int]:
        """The trained topics that are no sub-topic."""
        return [topic for topic in range(len(self.trained)) if topic not in self.parents]

    def under(self, edits: Edits | None) -> "TopicMap":
        """The map of the trained topics, with these edits laid over it."""
        if edits is None:
            return self
        headings = current_headings(edits)
        return TopicMap(
            self.trained,
            parents_of(headings),
            frozenset(heading["topic"] for heading in headings if heading.get("general")),
            base=self,
            rules=[rule for step in edits["steps"] for rule in step["rules"]],
            learned=edits.get("learned"),
            checks=standing_checks(edits["steps"]),
        )

    @functools.cached_property
    def parent(self) -> Int[np.ndarray, " ids"]:
        """The topic of each id, which for a topic is itself, and last `NO_TOPIC`."""
        named = [topic for rule in self.rules for topic in (*rule["sources"], *rule["targets"])]
        ids = max([len(self.trained) - 1, *self.parents.values(), *named]) + 1
        return np.array([self.parents.get(topic, topic) for topic in range(ids)] + [NO_TOPIC])

    def code(self, codes: Codes) -> Coded:
        """Each clause's topic, sub-topic and tone, after the rules and the checks."""
        parent, blocks = self.parent, []
        is_subtopic = np.isin(np.arange(len(parent)), list(self.parents))
        for start in range(0, max(len(codes.fit), 1), _BLOCK):
            one = self.sort(Codes(*(field[start : start + _BLOCK] for field in codes)))
            chances = (one.chances @ np.eye(len(parent), dtype=np.float32)[parent] + one.chances * is_subtopic)[:, :-1]
            blocks.append((one.leaf, sparse.csc_array(chances * (chances >= _LEAST_CHANCE)), one.tones))
        leaves, parts, tones = zip(*blocks, strict=True)
        leaf, tones = np.concatenate(leaves), np.concatenate(tones).astype(codes.tones.dtype)
        return Coded(parent[leaf], np.where(is_subtopic[leaf], leaf, NO_TOPIC), sparse.vstack(parts, "csc"), tones)

    def sort(self, codes: Codes) -> Sorted:
        """Takes the clauses through every rule."""
        one, learned = self._untouched(codes), self.learned
        after = learned["after"] if learned else 0
        for rule in self.rules[:after]:
            self._follow(rule, one)
        if learned:
            _apply(learned, one)
        for rule in self.rules[after:]:
            self._follow(rule, one)
        aside = codes.set_aside
        one.leaf[aside], one.tones[aside] = NO_TOPIC, codes.tones[aside]
        one.chances[aside] = np.eye(len(self.parent))[NO_TOPIC]
        for clause in np.flatnonzero(np.isin(codes.key, np.array(list(self.checks), np.uint64))).tolist():
            self._pin(self.checks[int(codes.key[clause])], one, clause)
        return one

    def subjects(self, one: Sorted) -> Float[np.ndarray, "clauses width"]:
        """Each clause's mean trained centre. A verdict, or no topic, adds nothing to it."""
        base = self.base or self
        is_subject = ~np.isin(base.parent[:-1], list(base.general))
        return (one.trained[:, :-1] * is_subject) @ self.trained

    def main(self, sizes: Mapping[int, int]) -> int:
        """A document's main topic, from how many clauses each has, weightiest first. A subject beats a verdict."""
        return max(sizes, key=lambda topic: (topic not in self.general, sizes[topic]))

    def similarity(self, first: int, second: int) -> float:
        return float(self._centre(first) @ self._centre(second))

    def _untouched(self, codes: Codes) -> Sorted:
        trained = np.zeros((len(codes.fit), len(self.trained) + 1), np.float32)
        np.put_along_axis(trained, codes.likeliest, codes.chances, -1)
        trained[:, NO_TOPIC] = np.maximum(1 - trained[:, :-1].sum(-1), 0)
        leaf = _likeliest(trained, (self.base or self).parent)
        leaf[leaf == len(self.trained)] = NO_TOPIC
        chances = np.zeros((len(leaf), len(self.parent)), np.float32)
        chances[:, : len(self.trained)], chances[:, NO_TOPIC] = trained[:, :-1], trained[:, NO_TOPIC]
        vectors = unit(coarse(codes.vectors))
        fit = np.where(leaf == NO_TOPIC, -1, np.einsum("cw,cw->c", vectors, self.trained[leaf]))
        return Sorted(leaf, chances, codes.tones.astype(np.float32), trained, vectors, fit)

    def _follow(self, rule: Rule, one: Sorted) -> None:
        sources, targets = rule["sources"], np.array(rule["targets"])
        moved = self._moved(rule, one) if "centres" in rule else np.ones((len(one.leaf), 1), np.float32)
        staying, held = 1 - moved.sum(-1, keepdims=True), one.chances[:, sources].sum(-1, keepdims=True)
        one.chances[:, sources] *= np.maximum(staying, 0)
        one.chances[:, targets] += held * moved
        goes = np.isin(one.leaf, sources) & (moved.max(-1) > staying[:, 0])
        nearest = moved[goes].argmax(-1)
        one.leaf[goes] = targets[nearest]
        if "centres" in rule:
            one.fit[goes] = np.einsum("cw,cw->c", one.vectors[goes], _centres(rule)[nearest])

    def _moved(self, rule: Rule, one: Sorted) -> Float[np.ndarray, "clauses targets"]:
        """The share of each clause that a rule with centres gives to each of its targets."""
        vectors = one.vectors + rule["lean"] * self.subjects(one) if "lean" in rule else one.vectors
        cosines, staying = vectors @ _centres(rule).T, np.full(len(vectors), rule.get("floor", -2.0))
        if "contest" in rule:
            staying = np.maximum(staying, rule["contest"] * one.fit)
        staying += one.trained[:, rule.get("yielding", [])].sum(-1) * (_YIELDING_FLOOR - staying)
        if "sharpness" in rule:
            return softmax(rule["sharpness"] * np.column_stack([cosines, staying]), -1)[:, :-1].astype(np.float32)
        goes = cosines.max(-1, keepdims=True) >= staying[:, None]
        return np.eye(cosines.shape[1], dtype=np.float32)[cosines.argmax(-1)] * goes

    def _pin(self, check: Check, one: Sorted, clause: int) -> None:
        if topics := check["topics"]:
            one.chances[clause] = regression.restricted(one.chances[clause], topics)
            if one.leaf[clause] not in topics:
                one.leaf[clause] = topics[one.chances[clause, topics].argmax()]
        if check["tones"]:
            one.tones[clause] = regression.restricted(one.tones[clause], check["tones"])

    def _centre(self, topic: int) -> Float[np.ndarray, " width"]:
        for rule in reversed(self.rules):
            if "centres" in rule and topic in rule["targets"]:
                return _centres(rule)[rule["targets"].index(topic)]
        if topic < len(self.trained):
            return self.trained[topic]
        parts = [own for own, parent in self.parents.items() if parent == topic]
        parts = parts or next(rule["sources"] for rule in self.rules if rule["targets"] == [topic])
        return unit(np.sum(list(map(self._centre, parts)), 0))


def _centres(rule: Rule) -> Float[np.ndarray, "targets width"]:
    return unit(np.array(rule["centres"], np.float32))


def _likeliest(
    chances: Float[np.ndarray, "clauses leaves"], parent: Int[np.ndarray, " leaves"]
) -> Int[np.ndarray, " clauses"]:
    """The column of the likeliest leaf, within the topic whose leaves together are likeliest."""
    together = chances @ np.equal.outer(parent, parent).astype(np.float32)
    return np.where(parent == parent[together.argmax(-1), None], chances, -1).argmax(-1)


def _apply(learned: Learned, one: Sorted) -> None:
    leaves, features = np.array(learned["leaves"]), one.features
    if learned["topic_weights"]:
        weights = from_text(learned["topic_weights"], "<f2").reshape(-1, len(leaves))
        one.chances[:, leaves] = chances = regression.corrected(one.chances[:, leaves], features, weights)
        one.leaf[:] = leaves[_likeliest(chances, np.array(learned["parents"]))]
    if learned["tone_weights"]:
        weights = from_text(learned["tone_weights"], "<f2").reshape(-1, len(TONES))
        one.tones[:] = regression.corrected(one.tones, features, weights)
