"""What a clause's place in its row says of it: which question it answers, and whether it is an opinion at all."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, UInt64

from hintjax.analysis.mentions import CRITICISM, NEITHER, PRAISE, TONES, Codes
from hintjax.analysis.set_aside import says_nothing, set_aside
from hintjax.data import Row
from hintjax.data.columns.names import side_of
from hintjax.data.splits import text_key
from hintjax.text.cleaning import readable

_LENT = 0.9  # the share of "neither" that goes to the question's tone
_AGAINST = 0.1  # what the odds of the other tone are multiplied by, so that only a sure one stands


class Notes(NamedTuple):
    """For each clause of some rows.

    Attributes:
        question: The heading of the question that it answers, or "" where its row names none.
        side: The tone that this question asks for, or `NEITHER`.
        says_nothing: Whether it is a bare "Nothing" under such a question, which turns the tone round.
        set_aside: Whether it is a non-answer, or part of a passage that many documents share.
        key: Its `clause_key`.
    """

    question: list[str]
    side: Int[np.ndarray, " clauses"]
    says_nothing: Bool[np.ndarray, " clauses"]
    set_aside: Bool[np.ndarray, " clauses"]
    key: UInt64[np.ndarray, " clauses"]

    def applied(self, codes: Codes) -> Codes:
        """The codes with these keys, with the tones that questions lend, and with none where there is no opinion."""
        tones = (
            self.lent(codes.tones) if codes.tones[:, :NEITHER].any() or (self.side != NEITHER).any() else codes.tones
        )
        return codes._replace(tones=tones.astype(np.float16), set_aside=self.set_aside, key=self.key)

    def lent(self, tones: Float[np.ndarray, "clauses 3"]) -> Float[np.ndarray, "clauses 3"]:
        """Under "What did you dislike?", "The breakfast" is criticism, and "Nothing" is praise."""
        tones = tones.astype(np.float32)
        for side, other in ((PRAISE, CRITICISM), (CRITICISM, PRAISE)):
            own = self.side == side
            tones[own, side] += _LENT * tones[own, NEITHER]
            tones[own, NEITHER] *= 1 - _LENT
            tones[own, other] *= _AGAINST
            tones[own & self.says_nothing] = np.eye(3)[other]
        tones[self.set_aside] = np.eye(3)[NEITHER]
        return tones / tones.sum(-1, keepdims=True)


def clause_key(clause: str, question: str = "") -> int:
    """A hash of a clause's words and of its question's tone, by which a person's answer for it is found again."""
    return text_key(f"{side_of(question) or ''} {readable(clause)}")


def notes_of(
    rows: Sequence[Row], spans: Int[np.ndarray, "clauses 2"], counts: Int[np.ndarray, " rows"], shared: Collection[str]
) -> Notes:
    """Each row has `counts` of the clauses. `shared` are the `shared_passages` of the training table."""
    asides = set_aside(rows, shared).spans
    questions, nothing, aside, keys = [], [], [], []
    for row, own, unsaid in zip(rows, np.split(spans, np.cumsum(counts))[:-1], asides, strict=True):
        for start, end in own.tolist():
            question, first, last = next((one for one in row.answers if start < one[2]), ("", 0, 0))
            questions.append(question)
            nothing.append(last - first < 80 and says_nothing(row.text[first:last]))
            aside.append(2 * sum(max(min(end, to) - max(start, at), 0) for at, to in unsaid) > end - start)
            keys.append(clause_key(row.text[start:end], question))
    sides = np.array([TONES.index(side_of(question) or "neither") for question in questions], np.int8)
    return Notes(questions, sides, np.array(nothing, bool), np.array(aside, bool), np.array(keys, np.uint64))
