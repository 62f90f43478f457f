"""The numbers behind explanations, as flat arrays over many documents."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.data.targets.protocol import Scores, Target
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
    """The documents' predictions and parts. Without `words` a family may leave single words out, which is faster."""
    target, parts = model.target, model.explainer.parts(documents, words)
    scores, base, gain = share_out(target, parts.scores, parts.scores if parts.base is None else parts.base)
    empty = documents.sentence_counts[:, None] == 0

    def calibrated(raw: np.ndarray | None, counts: np.ndarray) -> np.ndarray | None:
        return None if raw is None else target.centre(raw) * np.repeat(gain, counts, axis=0)

    by_word = calibrated(parts.words, documents.word_counts)
    clauses = documents.by_clause()
    by_clause = calibrated(parts.clauses, clauses.sentence_counts)
    found = parts._replace(
        scores=np.where(empty, target.prior_scores, scores),
        base=None if parts.base is None else np.where(empty, target.prior_scores, base),
        clauses=by_clause if by_word is None else clauses.sum_sentences(by_word),
        words=by_word,
    )
    return Account(model.predictions(documents, parts.scores), found)


def share_out(target: Target, raw: Scores, raw_base: Scores) -> tuple[Scores, Scores, Scores]:
    """The calibrated scores and base, and the gain that turns a centred raw part into its contribution.

    Where a score is held at an end of the scale, its contributions shrink alike, so that they still add up to it.
    """
    scores, base = target.calibrate(raw), target.calibrate(raw_base)
    gain = np.broadcast_to(1 / np.array(target.calibration.temperature), raw.shape)
    if not target.values:
        return scores, base, gain
    moved = target.centre(raw) - target.centre(raw_base)
    return scores, base, np.divide(scores - base, moved, out=gain.copy(), where=moved != 0)
