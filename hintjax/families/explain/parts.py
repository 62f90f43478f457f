"""The numbers behind explanations, as flat arrays over many documents."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.families.protocol import Parts
from hintjax.families.trained import TrainedModel
from hintjax.text.documents import Documents


class Account(NamedTuple):
    """`parts` is the family's, with its scores, base and contributions centred and calibrated by the target.

    Its topics are the trained ones, before any edit, and their `scores` are still raw.
    """

    predictions: Float[np.ndarray, "documents outputs"]
    parts: Parts


def account_for(model: TrainedModel, documents: Documents, words: bool = True) -> Account:
    """Without `words` a family may leave out everything about single words, which is faster."""
    target, parts = model.target, model.explainer.parts(documents, words)
    scores, base, gain = target.share_out(parts.scores, parts.scores if parts.base is None else parts.base)
    empty = documents.sentence_counts[:, None] == 0

    def calibrated(raw: np.ndarray | None, counts: np.ndarray) -> np.ndarray | None:
        return None if raw is None else target.centre(raw) * np.repeat(gain, counts, axis=0)

    by_word = calibrated(parts.words, documents.word_counts)
    by_sentence = calibrated(parts.sentences, documents.sentence_counts)
    found = parts._replace(
        scores=np.where(empty, target.prior_scores, scores),
        base=None if parts.base is None else np.where(empty, target.prior_scores, base),
        sentences=by_sentence if by_word is None else documents.sum_sentences(by_word),
        words=by_word,
    )
    return Account(model.predictions(documents, parts.scores), found)
