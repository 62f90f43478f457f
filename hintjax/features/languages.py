"""Whether a corpus is in English, by py3langid."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_SAMPLE, _CHARACTERS = 1000, 400
_SURE = 0.5  # a text that is less certain than this, such as "ok!!" or a row of emoji, has no vote
_ENGLISH_SHARE = 0.9


class Languages(NamedTuple):
    """`wording` completes "The text is ..."."""

    english: bool
    wording: str


def identify(texts: Sequence[str]) -> Languages:
    from py3langid import langid

    identifier = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
    sample = np.random.default_rng(0).permutation(len(texts))[:_SAMPLE]
    guesses = [identifier.classify(texts[number][:_CHARACTERS]) for number in sample.tolist()]
    votes = collections.Counter(language for language, chance in guesses if chance >= _SURE)
    if votes["en"] >= _ENGLISH_SHARE * votes.total():
        return Languages(True, "in English")
    shares = ", ".join(f"{count / votes.total():.0%} {language}" for language, count in votes.most_common(3))
    return Languages(False, f"not all in English ({shares})")
