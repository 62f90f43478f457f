"""How far the coding is from the person's, by the random checks alone, each judged by a fit that did not see it.

The shares are corrected by prediction-powered inference (Angelopoulos et al., Science 2023): the model's count on
the whole table, plus the mean difference between the person and the model on the sample. Both are of the
fits that hold some checks out, as in its cross-fitted form (Zrnic and Candès, PNAS 2024).
"""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from hintjax.analysis.costs import Z
from hintjax.analysis.mentions import CRITICISM, PRAISE, Mentions
from hintjax.analysis.records import Agreement, Correction
from hintjax.analysis.topics.learn.answers import codes_of
from hintjax.analysis.topics.learn.fit import Teacher, seen_checks
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data.targets.metrics import share

LEAST_RANDOM = 30
"""With fewer random checks, no agreement is given and no share is corrected."""

_FOLDS = 5
_EXPECTED_ERROR = 0.2  # of a share's spread among documents. A few checks move it little; its interval shows the rest
_UNSEEN = 0.25  # errors added to each kind: Agresti and Min's half, of which about half would decide a document
_TONE_OF = {"reach": None, "criticised": CRITICISM, "praised": PRAISE}

Coding = tuple[Int[np.ndarray, " clauses"], Int[np.ndarray, " clauses"]]
"""Each clause's topic and tone."""


class Judged(NamedTuple):
    """A random check: the model's answer, by a fit that did not see it, and the person's, which may be several or none.

    Attributes:
        times: How often it was drawn.
        clauses: Its copies in the table.
    """

    topic: int
    tone: int
    topics: set[int]
    tones: set[int]
    times: int
    clauses: Int[np.ndarray, " copies"]


def judged(
    topic_map: TopicMap, teacher: Teacher, drawn: Mapping[int, int], mentions: Mentions
) -> tuple[list[Judged], list[Coding]]:
    """Returns the random checks, and the whole table as each of the fits codes it."""
    checks, parent = seen_checks([topic_map.checks[key] for key in sorted(drawn)], mentions), topic_map.parent
    sample, codings = [], []
    for fold in range(_FOLDS if len(checks) >= LEAST_RANDOM else 0):
        own = checks[fold::_FOLDS]
        fit = dataclasses.replace(topic_map, learned=teacher.learned({check["key"] for check in own}))
        coded = fit.code(mentions.trained)
        codings.append((coded.topic, coded.tones.argmax(-1)))
        found = dataclasses.replace(fit, checks={}).sort(codes_of([check["seen"] for check in own], topic_map))
        for check, topic, tone in zip(own, parent[found.leaf].tolist(), found.tones.argmax(-1).tolist(), strict=True):
            answer = set(parent[check["topics"]].tolist()), set(check["tones"])
            clauses = np.flatnonzero(mentions.trained.key == np.uint64(check["key"]))
            sample.append(Judged(topic, tone, *answer, drawn[check["key"]], clauses))
    return sample, codings


def agreement(sample: Sequence[Judged], checks: int, random: int) -> Agreement:
    """Where the person gives several answers, the model agrees if its own is one of them."""
    found = Agreement(checks=checks, random=random)
    topics = [one.topic in one.topics for one in sample if one.topics for _ in range(one.times)]
    tones = [one.tone in one.tones for one in sample if one.tones for _ in range(one.times)]
    if len(topics) >= LEAST_RANDOM:
        found["topic"] = share(sum(topics), len(topics))
    if len(tones) >= LEAST_RANDOM:
        found["tone"] = share(sum(tones), len(tones))
    return found


def corrections(
    sample: Sequence[Judged],
    codings: Sequence[Coding],
    mentions: Mentions,
    topics: Sequence[int],
    is_checked: Bool[np.ndarray, " clauses"],
) -> dict[str, dict[str, Correction]]:
    """For each topic, those of its shares that enough checks bear on. Checked clauses need no correcting."""
    found: dict[str, dict[str, Correction]] = {}
    unchecked = np.sum(~is_checked & ~mentions.trained.set_aside) / len(mentions)
    every = [(mentions.topic, mentions.tone), *codings]
    for figure, tone in _TONE_OF.items():
        own = [one for one in sample if one.topics and (one.tones or tone is None) and len(one.clauses)]
        size = sum(one.times for one in own)
        for topic in topics if size >= LEAST_RANDOM else ():
            counted = np.array([(ids == topic) & (tone is None or tones == tone) for ids, tones in every])
            counts = np.array([np.bincount(mentions.document[one], minlength=len(mentions)) for one in counted])
            reach, held_out = float(np.mean(counts[0] > 0)), float(np.mean(counts[1:] > 0))
            if reach > 0 and held_out < 1:
                missed, wrong = _errors(own, topic, tone, counts[0][mentions.document] - counted[0])
                found.setdefault(str(topic), {})[figure] = correction(missed, wrong, size, unchecked, held_out, reach)
    return found


def _errors(
    sample: Sequence[Judged], topic: int, tone: int | None, others: Int[np.ndarray, " clauses"]
) -> tuple[float, float]:
    """How many documents the checks give the topic to, and take it from. A clause's has so many `others` that count.

    A missed clause matters only where there are none. A wrong one matters where those are all wrong too.
    """
    model = np.array([one.topic == topic and tone in (None, one.tone) for one in sample])
    person = np.array([topic in one.topics and (tone is None or tone in one.tones) for one in sample])
    times = np.array([one.times for one in sample])
    rate = times @ (model > person) / (times @ model + 1)
    missed = [np.mean(others[one.clauses] == 0) for one in sample]
    wrong = [np.mean(rate ** others[one.clauses] / (others[one.clauses] + 1)) for one in sample]
    return float(times * missed @ (person > model)), float(times * wrong @ (model > person))


def correction(missed: float, wrong: float, size: int, clauses: float, reach: float, shown: float) -> Correction:
    """Of `size` checks, so many gave their document a topic that it lacked, or took away its only mention.

    A document has so many unchecked `clauses`, the fits count the share `reach`, and the one to correct is `shown`.
    The interval is Agresti and Min's for matched pairs (2005), which holds where the two never differed. A rise tapers
    toward all, since two clauses of one document may both have been missed.
    """
    missed, wrong, size = missed + _UNSEEN, wrong + _UNSEEN, size + 2
    difference = clauses * (missed - wrong) / size
    error = clauses * math.sqrt(missed + wrong - (missed - wrong) ** 2 / size) / size
    expected = _EXPECTED_ERROR**2 * reach * (1 - reach)
    shrunk = difference * expected / (expected + error**2)
    changes = min(difference - Z * error, shrunk), shrunk, max(difference + Z * error, shrunk)
    low, ratio, high = (_tapered(reach, change) / shown for change in changes)
    return Correction(ratio=ratio, below=ratio - low, above=high - ratio)


def _tapered(reach: float, change: float) -> float:
    return 1 - (1 - reach) * math.exp(-change / (1 - reach)) if change > 0 else max(reach + change, 0.0)
