"""Whether a corpus is in English, by py3langid."""

import collections
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

_SAMPLE, _CHARACTERS = 1000, 400
_SURE = 0.5  # a text that is less certain than this, such as "ok!!" or a row of emoji, has no vote
_FEWEST_VOTES = 0.25  # of the sample; with fewer, the texts are too short to judge one by one
_ENGLISH_SHARE, _ALL_ENGLISH_SHARE = 0.9, 0.98


class Languages(NamedTuple):
    """`wording` completes "The text is ..."."""

    english: bool
    wording: str


def identify(texts: Sequence[str]) -> Languages:
    """A seeded sample of the texts votes. The same texts always give the same answer."""
    identifier = _identifier()
    numbers = np.random.default_rng(0).permutation(len(texts))[:_SAMPLE]
    sample = [texts[number][:_CHARACTERS] for number in numbers.tolist()]
    votes = collections.Counter(code for code, chance in map(identifier.classify, sample) if chance >= _SURE)
    if votes.total() <= _FEWEST_VOTES * len(sample):
        code, chance = identifier.classify(" ".join(sample))
        votes = collections.Counter([code if chance >= _SURE else "en"])
    english = votes["en"] / votes.total()
    if english >= _ALL_ENGLISH_SHARE:
        return Languages(True, "in English")
    if english >= _ENGLISH_SHARE:
        return Languages(True, f"mostly in English ({english:.0%})")
    common = [(code, count / votes.total()) for code, count in votes.most_common(4)]
    shares = ", ".join(f"{code} {share:.0%}" for code, share in common if share >= 0.01)
    return Languages(False, f"in another language than English, or in several ({shares})")


@functools.cache
def _identifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
