"""Tables in which the score moves for a known reason."""

import numpy as np

from hintjax.analysis.mentions import CRITICISM, NO_TOPIC, PRAISE
from hintjax.analysis.result import Analysis
from tests.made_up_mentions import RATING, mentions_of, topics_of

NAMES, GENERAL, SUBTOPICS = ["Seats", "Food", "Crew", "Verdicts"], ["Verdicts"], {"Seats": ["Legroom", "Recline"]}
LEGROOM, RECLINE = 4, 5
COSTS, GAIN = np.array([1.0, 0.5, 0.8, 0.0]), 0.3


def years(*sizes):
    """The place of each document's year, from 2020, and its date."""
    year = np.repeat(np.arange(len(sizes)), sizes)
    return year, [f"{2020 + one}-{1 + number % 12:02}-{1 + number % 28:02}" for number, one in enumerate(year)]


def survey(columns, seats=0.2, shift=0.0, target=RATING, label=float, seed=0, silent=0.0):
    """Each topic is criticised by a fifth, and Seats by `seats`; what is above a fifth is about Legroom.

    A score is 3.5, less `COSTS`, plus `GAIN` for each praise, plus `shift` and noise. `label` makes it a label.
    """
    rng, count = np.random.default_rng(seed), len(next(iter(columns.values())))
    chances = np.full((count, len(NAMES)), 0.2)
    chances[:, 0] = seats
    luck, wrote = rng.random(chances.shape), rng.random((count, 1)) >= silent
    criticised, praised = (luck < chances) & wrote, (luck > 0.8) & wrote
    scores = 3.5 - criticised @ COSTS + GAIN * praised[:, :3].sum(1) + shift + rng.normal(0, 0.4, count)
    document, topic = np.nonzero(criticised | praised)
    is_recline = (luck[document, topic] < 0.1) | (luck[document, topic] > 0.9)
    subtopic = np.where(topic == 0, np.where(is_recline, RECLINE, LEGROOM), NO_TOPIC)
    tone, labels = np.where(criticised[document, topic], CRITICISM, PRAISE), list(map(label, scores))
    return mentions_of(target, count, document, topic, columns=columns, tone=tone, subtopic=subtopic, labels=labels)


def analysis_of(mentions, by=(), names=NAMES):
    return Analysis(mentions.target, table=mentions, topics=topics_of(mentions, names, by, GENERAL, SUBTOPICS))
