"""How far the coding is from the person's, by the random checks alone, each judged by a fit that did not see it.

The shares are corrected by prediction-powered inference (Angelopoulos et al., Science 2023): the model's count on
the whole table, plus the mean difference between the person and the model on the sample.
"""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.analysis.costs import Z
from hintjax.analysis.mentions import CRITICISM, PRAISE, Mentions
from hintjax.analysis.records import Agreement, Correction
from hintjax.analysis.topics.learn.answers import codes_of
from hintjax.analysis.topics.learn.fit import Teacher, seen_checks
from hintjax.analysis.topics.rules import TopicMap
from hintjax.analysis.topics.steps import Check
from hintjax.data.targets.metrics import share

LEAST_RANDOM = 30
"""With fewer random checks, no agreement is given and no share is corrected."""

_FOLDS = 5
_EXPECTED_ERROR = 0.35  # of a count of clauses. A few checks move it by little more, though its interval shows the rest
_TONE_OF = {"reach": None, "criticised": CRITICISM, "praised": PRAISE}


class Sample(NamedTuple):
    """The random checks, each as often as it was drawn. Row 0 has the model's answers, and row 1 the person's."""

    topic: Int[np.ndarray, "2 sample"]
    tone: Int[np.ndarray, "2 sample"]
    has_topic: Bool[np.ndarray, " sample"]
    has_tone: Bool[np.ndarray, " sample"]


def judged(topic_map: TopicMap, teacher: Teacher, drawn: Mapping[int, int], mentions: Mentions) -> Sample:
    """Where the person allows several answers, the model's counts as theirs if it is one of them."""
    checks = seen_checks([topic_map.checks[key] for key in sorted(drawn)], mentions)
    rows = []
    for fold in range(_FOLDS if len(checks) >= LEAST_RANDOM else 0):
        own = checks[fold::_FOLDS]
        blind = dataclasses.replace(topic_map, learned=teacher.learned({check["key"] for check in own}), checks={})
        found = blind.sort(codes_of([check["seen"] for check in own], topic_map))
        for check, leaf, chances, tones in zip(own, found.leaf, found.chances, found.tones, strict=True):
            rows += [_pair(check, topic_map.parent, leaf, chances, tones)] * drawn[check["key"]]
    table = np.array(rows, int).reshape(-1, 6).T
    return Sample(table[:2], table[2:4], table[4] > 0, table[5] > 0)


def _pair(
    check: Check, parent: np.ndarray, leaf: int, chances: Float[np.ndarray, " ids"], tones: Float[np.ndarray, " 3"]
) -> tuple[int, ...]:
    leaves, allowed = check["topics"] or [leaf], check["tones"] or [int(tones.argmax())]
    theirs = parent[leaf] if parent[leaf] in parent[leaves] else parent[leaves[chances[leaves].argmax()]]
    their_tone = allowed[tones[allowed].argmax()]
    return parent[leaf], theirs, int(tones.argmax()), their_tone, bool(check["topics"]), bool(check["tones"])


def agreement(sample: Sample, checks: int, random: int) -> Agreement:
    found = Agreement(checks=checks, random=random)
    if sample.has_topic.sum() >= LEAST_RANDOM:
        found["topic"] = share(int(np.equal(*sample.topic)[sample.has_topic].sum()), int(sample.has_topic.sum()))
    if sample.has_tone.sum() >= LEAST_RANDOM:
        found["tone"] = share(int(np.equal(*sample.tone)[sample.has_tone].sum()), int(sample.has_tone.sum()))
    return found


def corrections(
    sample: Sample, mentions: Mentions, topics: Sequence[int], is_checked: Bool[np.ndarray, " clauses"]
) -> dict[str, dict[str, Correction]]:
    """For each topic, those of its shares that enough checks bear on. Checked clauses need no correcting."""
    found: dict[str, dict[str, Correction]] = {}
    unchecked = int(np.sum(~is_checked & ~mentions.trained.set_aside))
    for figure, tone in _TONE_OF.items():
        answered = sample.has_topic & (sample.has_tone | (tone is None))
        for topic in topics if answered.sum() >= LEAST_RANDOM else ():
            counted = (mentions.topic == topic) & (tone is None or mentions.tone == tone)
            model, person = ((sample.topic == topic) & (tone is None or sample.tone == tone))[:, answered]
            reach = len(np.unique(mentions.document[counted])) / len(mentions)
            if 0 < reach < 1:
                found.setdefault(str(topic), {})[figure] = _correction(model, person, unchecked / counted.sum(), reach)
    return found


def _correction(
    model: Bool[np.ndarray, " sample"], person: Bool[np.ndarray, " sample"], scale: float, reach: float
) -> Correction:
    """`scale` turns a difference in the share of clauses into a part of the model's count.

    The interval of that difference is Agresti and Min's for matched pairs (2005), which holds where the two never
    differed. With r times as many clauses, a share s of documents becomes 1 - (1 - s)^r.
    """
    missed, wrong, size = np.sum(person & ~model) + 0.5, np.sum(model & ~person) + 0.5, len(model) + 2
    difference = scale * (missed - wrong) / size
    error = scale * math.sqrt(missed + wrong - (missed - wrong) ** 2 / size) / size
    shrunk = difference * _EXPECTED_ERROR**2 / (_EXPECTED_ERROR**2 + error**2)
    changes = min(difference - Z * error, shrunk), shrunk, max(difference + Z * error, shrunk)
    low, ratio, high = ((1 - (1 - reach) ** max(1 + change, 0)) / reach for change in changes)
    return Correction(ratio=float(ratio), below=float(ratio - low), above=float(high - ratio))
