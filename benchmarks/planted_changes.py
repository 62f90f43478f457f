"""Plants four kinds of change in hotel_opinions, and counts how often `hintjax change` says what is true.

    python -m benchmarks.costs FOLDER --only changes

Ratings are planted on people's marks, as in costs.py. Each draw has its own weights, noise and two periods.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from benchmarks import marks as people
from hintjax.analysis.comparison.compare import compare, within
from hintjax.analysis.mentions import CRITICISM, NO_TOPIC, PRAISE, Mentions

DRAWS = 100


class Coding(NamedTuple):
    """`ids` has the topic of each theme."""

    mentions: Mentions
    topics: Sequence[Any]
    ids: list[int]


def planted_changes(marks: people.Marks, model: Any, seeds: Sequence[int] = range(DRAWS)) -> dict[str, Any]:
    """Returns the four cases' figures, for a model that has coded `marks.texts` under their themes.

    The first case is also run with people's own marks for the coding, which shows what the statistics alone lose.
    """
    own = Coding(people.mentions_of(model), model._fitted.topics, people.topic_ids(model, marks.themes))
    cases = {"doubled": (_doubled, own), "halves": (_halves, own), "level": (_level, own), "mix": (_mix, own)}
    cases["doubled_with_peoples_marks"] = _doubled, _as_marked(marks, own)
    figures: dict[str, Any] = {"draws": len(seeds)}
    for name, (case, coding) in cases.items():
        draws = [case(marks, coding, people.plant(marks, seed), np.random.default_rng([1, seed])) for seed in seeds]
        figures[name] = {key: round(float(np.nanmean([one[key] for one in draws])), 3) for key in draws[0]}
    return figures


def _as_marked(marks: people.Marks, coding: Coding) -> Coding:
    """One mention for each opinion that people marked. Only the fields that a comparison reads are replaced."""
    sentence, theme, tone = np.nonzero(marks.opinions[:, :-1])
    count, topic = len(sentence), np.array(coding.ids)[theme]
    mentions = dataclasses.replace(
        coding.mentions,
        document=marks.document[sentence],
        trained=coding.mentions.trained._replace(set_aside=np.zeros(count, bool)),
        topic=topic,
        subtopic=np.full(count, NO_TOPIC),
        chances=sparse.csc_array((np.ones(count), (np.arange(count), topic))),
        tones=np.eye(3)[tone],
    )
    topics = [{"topic": number, "name": name} for number, name in zip(coding.ids, marks.themes, strict=True)]
    return Coding(mentions, topics, coding.ids)


def _compared(coding: Coding, ratings: np.ndarray, later: np.ndarray, economy: np.ndarray) -> Any:
    columns = {
        "date": np.where(later, "2024-06-01", "2023-06-01").tolist(),
        "cabin": np.where(economy, "Economy", "Business").tolist(),
    }
    mentions = dataclasses.replace(people.rated(coding.mentions, ratings), columns=columns)
    return compare(within(mentions, "date", "2023", "2024"), coding.topics, quotes=0)


def _half(marks: people.Marks, random: np.random.Generator) -> np.ndarray:
    return random.permutation(len(marks.texts)) % 2 == 1


def _causes(found: Any) -> list[int]:
    return [part["topic"] for part in found["topics"] if part["cause"]]


def _mix_leads(found: Any) -> bool:
    return bool(found["mix"] and found["mix"]["leads"])


def _doubled(
    marks: people.Marks, coding: Coding, planting: people.Planting, random: np.random.Generator
) -> dict[str, Any]:
    """Of two equal periods, the second has two in three of the reviews that criticise the costliest theme."""
    theme, topics = int(planting.cost.argmax()), coding.ids
    criticised, praised = marks.by_document(CRITICISM), marks.by_document(PRAISE)
    critics, others = (random.permutation(np.flatnonzero(criticised[:, theme] == flag)) for flag in (True, False))
    later, moved = np.zeros(len(marks.texts), bool), round(len(critics) * 2 / 3)
    later[critics[:moved]] = later[others[: len(later) // 2 - moved]] = True
    found = _compared(coding, planting.ratings, later, _half(marks, random))
    effects = praised * planting.gain_each - criticised * planting.cost_each
    true_parts = effects[later].mean(0) - effects[~later].mean(0)
    parts = {part["topic"]: part["change"] for part in found["topics"]}
    holds = [
        parts[topic]["low"] <= true <= parts[topic]["high"] for topic, true in zip(topics, true_parts, strict=True)
    ]
    fell, causes = found["significant"] and not found["improved"], _causes(found)
    return {
        "fall_is_significant": fell,
        "named_first": causes[:1] == [topics[theme]] if fell else np.nan,
        "another_named_first": bool(causes) and causes[0] != topics[theme] if fell else np.nan,
        "part_of_the_true": parts[topics[theme]]["value"] / true_parts[theme],
        "its_interval_holds": holds[theme],
        "intervals_hold": np.mean(holds),
    }


def _halves(
    marks: people.Marks, coding: Coding, planting: people.Planting, random: np.random.Generator
) -> dict[str, Any]:
    found = _compared(coding, planting.ratings, _half(marks, random), _half(marks, random))
    return {"significant": found["significant"], "cause_named": bool(_causes(found) or found["mix"])}


def _level(
    marks: people.Marks, coding: Coding, planting: people.Planting, random: np.random.Generator
) -> dict[str, Any]:
    """The second of two random halves rates a point lower."""
    later = _half(marks, random)
    found = _compared(coding, planting.ratings - later, later, _half(marks, random))
    unexplained = found["unexplained"]["value"] / found["change"]["value"]
    return {
        "unexplained": unexplained,
        "80_percent_unexplained": unexplained >= 0.8,
        "cause_named": bool(_causes(found)),
    }


def _mix(marks: people.Marks, coding: Coding, planting: people.Planting, random: np.random.Generator) -> dict[str, Any]:
    """Economy guests complain more and rate a point lower besides. They grow from about 30% to 70% of all."""
    count = len(marks.texts)
    economy = random.random(count) < np.where(marks.by_document(CRITICISM).any(1), 0.65, 0.35)
    later = random.random(count) < np.where(economy, 0.7, 0.3)
    found = _compared(coding, planting.ratings - economy, later, economy)
    return {"significant": found["significant"], "first_finding": _mix_leads(found)}
