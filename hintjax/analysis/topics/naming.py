"""Names topics by a phrase of their own text: a subject, which can be praised or criticised, and no two alike."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.topics.find.library import GENERAL
from hintjax.analysis.topics.phrases import Phrase, Phrases, Text
from hintjax.text.vectors import unit

_OPINIONS = ("good", "excellent", "bad", "terrible", "disappointing", "friendly", "rude", "comfortable", "expensive")
_SHARE, _OWN, _NOUN, _LONGER, _PROPER, _OPINION = 0.17, 0.3, 0.15, 0.12, 0.15, 1.0
_NEUTRAL, _ALIKE = 0.35, 0.85  # cosines: with an opinion, and between two names
_STEM = 5  # letters
_RAREST = 0.03  # the share of a topic's sentences under which a phrase would misname it


def name_topics(
    embed: Callable[[Sequence[str]], np.ndarray],
    text: Text,
    sentences: Mapping[int, Int[np.ndarray, " _own"]],
    centres: Mapping[int, Float[np.ndarray, " width"]],
    taken: Sequence[str],
) -> dict[int, str]:
    """The best pair of a topic and a phrase chooses first. One with no common phrase free is named as mixed.

    Args:
        sentences: Each topic's sentences in `text`.
        taken: Names that other topics have.
    """
    phrases = Phrases(text)
    found = {topic: phrases.of(own) for topic, own in sentences.items()}
    pairs = [(topic, phrase) for topic, own in found.items() for phrase in own if phrase.share >= _RAREST]
    if not any(found.values()):
        return {}
    distinct = list(dict.fromkeys([*_OPINIONS, *(phrase.text for _, phrase in pairs)]))
    vectors = dict(zip(distinct, embed(distinct), strict=True))
    opinions = np.array([vectors[word] for word in _OPINIONS])
    merits = [_merit(phrase, vectors[phrase.text], unit(centres[topic]), opinions) for topic, phrase in pairs]
    names: dict[int, str] = {}
    used = set(map(_stems, [GENERAL, *taken]))
    for most_alike in (_ALIKE, math.inf):
        for place in np.argsort(-np.array(merits), kind="stable"):
            topic, name = pairs[place][0], pairs[place][1].text
            if topic in names or _stems(name) in used:
                continue
            if all(vectors[name] @ vectors[other] < most_alike for other in names.values()):
                names[topic] = name
                used.add(_stems(name))
    for topic, own in found.items():
        mixed = f"Mixed ({', '.join(phrase.text for phrase in own[:3])})"
        if own and topic not in names and _stems(mixed) not in used:
            names[topic] = mixed
            used.add(_stems(mixed))
    return {topic: name[0].title() + name[1:] for topic, name in names.items()}


def _merit(
    phrase: Phrase,
    vector: Float[np.ndarray, " width"],
    centre: Float[np.ndarray, " width"],
    opinions: Float[np.ndarray, "opinions width"],
) -> float:
    usage = _SHARE * math.log(phrase.share) + _OWN * math.log(phrase.own)
    form = phrase.noun * (_NOUN + _LONGER * (phrase.words > 1)) - _PROPER * phrase.proper
    opinion = max(float((opinions @ vector).max()) - _NEUTRAL, 0)
    return float(vector @ centre) + usage + form - _OPINION * opinion


def _stems(name: str) -> frozenset[str]:
    """Equal for "seat" and "Seats", and for "check in" and "check-in"."""
    return frozenset(word.removesuffix("s")[:_STEM] for word in re.findall(r"\w+", name.casefold()))
