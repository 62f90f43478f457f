"""Fits what the checks teach, with all of them or with some held out."""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np
from jaxtyping import Bool, Float

from hintjax.analysis.mentions import NO_TOPIC, TONES, Codes, Mentions
from hintjax.analysis.topics.learn.answers import codes_of, seen_in
from hintjax.analysis.topics.learn.regression import fit_weights
from hintjax.analysis.topics.rules import Sorted, TopicMap
from hintjax.analysis.topics.steps import Check, Edits, Learned, Step, as_text, finest, standing_checks

_TOPIC_PENALTY, _TONE_PENALTY = 0.15, 0.5
_ANCHORS, _ANCHORS_WORTH = 500, 8.0  # unchecked clauses, or fifty checks of one topic would hand it its neighbours


def through_last_check(steps: Sequence[Step]) -> list[Step]:
    """The steps up to the last one that has checks. Later edits apply on top of what those teach."""
    return list(steps[: max((number for number, step in enumerate(steps, 1) if step.get("checks")), default=0)])


def seen_checks(checks: Collection[Check], mentions: Mentions) -> list[Check]:
    """The checks with the table's own codes where it has their clause. One with no codes at all is left out."""
    places = {key: place for place, key in enumerate(mentions.trained.key.tolist())}
    fresh = (
        check | {"seen": seen_in(mentions.trained, places[check["key"]])} if check["key"] in places else check
        for check in checks
    )
    return [check for check in fresh if "seen" in check]


class Teacher:
    """Holds the checked clauses, and some unchecked ones that keep their coding, as the rules leave them."""

    def __init__(self, trained: TopicMap, edits: Edits, mentions: Mentions) -> None:
        steps = through_last_check(edits["steps"])
        topic_map = dataclasses.replace(trained.under(edits | {"steps": steps}), learned=None, checks={})
        self._after, self._has_tone = len(topic_map.rules), mentions.has_tone
        self._leaves = [*(heading["topic"] for heading in finest(steps[-1]["topics"])), NO_TOPIC]
        self._parents = topic_map.parent[self._leaves]
        self._checks = seen_checks(standing_checks(steps).values(), mentions)
        self._checked = topic_map.sort(codes_of([check["seen"] for check in self._checks], topic_map))
        keys = np.array([check["key"] for check in self._checks], np.uint64)
        others = np.flatnonzero(~mentions.trained.set_aside & ~np.isin(mentions.trained.key, keys))
        others = others[np.argsort(~mentions.trained.key[others], kind="stable")[:_ANCHORS]]
        self._anchors = topic_map.sort(Codes(*(field[others] for field in mentions.trained)))

    def learned(self, without: Collection[int] = ()) -> Learned:
        """`without` has the keys of the checks that it must not see."""
        leaves, anchors = self._leaves, self._anchors
        is_seen = np.array([check["key"] not in without for check in self._checks], bool)
        topics = np.array([np.isin(leaves, check["topics"]) for check in self._checks], bool).reshape(-1, len(leaves))
        tones = np.array([np.isin(range(3), check["tones"]) for check in self._checks], bool).reshape(-1, len(TONES))
        topic_weights = self._weights(
            [one.chances[:, leaves] for one in (self._checked, anchors)],
            [topics & is_seen[:, None], np.equal.outer(anchors.leaf, leaves)],
            self._parents,
            _TOPIC_PENALTY,
        )
        tone_weights = self._weights(
            [self._checked.tones, anchors.tones],
            [tones & is_seen[:, None] & self._has_tone, np.eye(3, dtype=bool)[anchors.tones.argmax(-1)]],
            np.arange(3),
            _TONE_PENALTY,
        )
        return Learned(
            after=self._after,
            leaves=leaves,
            parents=self._parents.tolist(),
            topic_weights=topic_weights,
            tone_weights=tone_weights,
        )

    def _weights(
        self,
        chances: Sequence[Float[np.ndarray, "_clauses classes"]],
        allowed: Sequence[Bool[np.ndarray, "_clauses classes"]],
        parents: np.ndarray,
        penalty: float,
    ) -> str:
        """From the checked clauses and then the anchors. Empty where no check has an answer."""
        if not allowed[0].any():
            return ""
        parts: tuple[Sorted, Sorted] = self._checked, self._anchors
        features, answers = np.concatenate([one.features for one in parts]), np.concatenate(allowed)
        worth = np.repeat([1, _ANCHORS_WORTH / _ANCHORS], list(map(len, allowed)))
        own = answers.any(-1)
        weights = fit_weights(np.concatenate(chances)[own], features[own], answers[own], worth[own], parents, penalty)
        return as_text(weights, "<f2")
