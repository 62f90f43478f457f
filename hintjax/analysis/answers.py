"""What a clause's place in its row says of it: which question it answers, and whether it is an opinion at all."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, UInt64

from hintjax.analysis.mentions import CRITICISM, NEITHER, NO_TOPIC, PRAISE, TONES, Codes
from hintjax.analysis.set_aside import finds_no_fault, opens_with_nothing, says_nothing, set_aside
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data import Row
from hintjax.data.splits import text_key
from hintjax.text.cleaning import readable
from hintjax.text.headings import side_of
from hintjax.text.passages import without
from hintjax.text.vectors import sums_by

_LENT, _LENT_IN_A_STORY = 0.9, 0.3  # the share of "neither" that goes to the question's tone
_STORY = 3  # clauses, from which an answer's plain facts mostly set the scene
_AGAINST = {PRAISE: 0.1, CRITICISM: 0.3}  # what the odds of the other tone are multiplied by: a sure one stands
_PRAISING, _PRAISING_BARE = 0.4, 0.7  # an answer's mean P(praise) at which it has not kept to a call for criticism
_AMID_PRAISE = 0.3  # what the odds of criticism are multiplied by in such an answer
_BARE = 4  # words
_OPPOSITE = {PRAISE: CRITICISM, CRITICISM: PRAISE, NEITHER: NEITHER}


class Notes(NamedTuple):
    """For each clause of some rows.

    Attributes:
        question: The heading of the question that it answers, or "" where its row names none.
        answer: The number of the answer that it is in. A row without questions is one answer.
        is_bare: Whether that answer has only a few words.
        side: The tone that the question asks for, or the other where the answer opens with "Nothing", or `NEITHER`.
        verdict: The tone that it surely has, as "Nothing" under "What did you dislike?" is praise, or `NEITHER`.
        says_nothing: Whether it is such a bare "Nothing", which has no subject.
        set_aside: Whether it is a non-answer, or part of a passage that many documents share.
        key: Its `clause_key`.
    """

    question: list[str]
    answer: Int[np.ndarray, " clauses"]
    is_bare: Bool[np.ndarray, " clauses"]
    side: Int[np.ndarray, " clauses"]
    verdict: Int[np.ndarray, " clauses"]
    says_nothing: Bool[np.ndarray, " clauses"]
    set_aside: Bool[np.ndarray, " clauses"]
    key: UInt64[np.ndarray, " clauses"]

    def applied(self, codes: Codes, topics: TopicMap) -> Codes:
        """The codes with these keys, with the tones that questions lend, and with none where there is no opinion."""
        has_tone = codes.tones[:, :NEITHER].any() or (self.side != NEITHER).any()
        tones = self.lent(codes.tones) if has_tone else codes.tones
        codes = codes._replace(tones=tones.astype(np.float16), set_aside=self.set_aside, key=self.key)
        return _as_general(codes, self.says_nothing | self._unplaced(codes, topics), topics)

    def lent(self, tones: Float[np.ndarray, "clauses 3"]) -> Float[np.ndarray, "clauses 3"]:
        """Under "What did you dislike?", "The breakfast" is criticism, and "Nothing" is praise.

        Asked what could be better, many people say how good it was. An answer that plainly does is lent nothing.
        """
        tones = tones.astype(np.float32)
        sizes = np.bincount(self.answer)
        praise = sums_by(self.answer, tones, len(sizes))[self.answer, PRAISE] / sizes[self.answer]
        strays = (self.side == CRITICISM) & (praise >= np.where(self.is_bare, _PRAISING_BARE, _PRAISING))
        tones[strays, CRITICISM] *= _AMID_PRAISE
        lent = tones[:, NEITHER] * np.where(sizes[self.answer] >= _STORY, _LENT_IN_A_STORY, _LENT)
        for side in (PRAISE, CRITICISM):
            own = (self.side == side) & ~strays
            tones[own, side] += lent[own]
            tones[own, NEITHER] -= lent[own]
            tones[own, _OPPOSITE[side]] *= _AGAINST[side]
        is_sure = self.verdict != NEITHER
        tones[is_sure] = np.eye(3)[self.verdict[is_sure]]
        tones[self.set_aside] = np.eye(3)[NEITHER]
        return tones / tones.sum(-1, keepdims=True)

    def _unplaced(self, codes: Codes, topics: TopicMap) -> Bool[np.ndarray, " clauses"]:
        """The first clause of each answer to a question, or bare opinion, in which no clause has a topic."""
        is_meant = np.array(list(map(bool, self.question)), bool) | (self.is_bare & (codes.tones.argmax(-1) != NEITHER))
        placed = self.answer[topics.code(codes).topic != NO_TOPIC]
        own = np.flatnonzero(is_meant & ~self.set_aside & ~np.isin(self.answer, placed))
        return np.isin(np.arange(len(is_meant)), own[np.unique(self.answer[own], return_index=True)[1]])


def _as_general(codes: Codes, chosen: Bool[np.ndarray, " clauses"], topics: TopicMap) -> Codes:
    """The chosen clauses are general opinion, or else have no topic. The nearest topic would be a guess with a cost."""
    finest = [topic for topic in range(len(topics.trained)) if topic not in topics.parents.values()]
    general = next((topic for topic in finest if topics.parents.get(topic, topic) in topics.general), NO_TOPIC)
    likeliest, chances = codes.likeliest.copy(), codes.chances.copy()
    likeliest[chosen], chances[chosen] = NO_TOPIC, 0
    likeliest[chosen, 0], chances[chosen, 0] = general, general != NO_TOPIC
    return codes._replace(likeliest=likeliest, chances=chances)


def clause_key(clause: str, question: str = "") -> int:
    """A hash of a clause's words and of its question's tone, by which a person's answer for it is found again."""
    return _key(side_of(question), readable(clause))


def clause_keys(clause: str) -> list[int]:
    """Its `clause_key` under a question of no tone, and then of either."""
    words = readable(clause)
    return [_key(side, words) for side in (None, "praise", "criticism")]


def _key(side: str | None, words: str) -> int:
    return text_key(f"{side or ''} {words}")


def notes_of(
    rows: Sequence[Row], spans: Int[np.ndarray, "clauses 2"], counts: Int[np.ndarray, " rows"], shared: Collection[str]
) -> Notes:
    """Each row has `counts` of the clauses. `shared` are the `shared_passages` of the training table."""
    questions, notes, keys, answers = [], [], [], 0
    asides = set_aside(rows, shared).spans
    for row, own, unsaid in zip(rows, np.split(spans, np.cumsum(counts))[:-1], asides, strict=True):
        for question, first, last in row.parts:
            inside = [(at - first, to - first) for at, to in unsaid if first <= at < last]
            side, answer = TONES.index(side_of(question) or "neither"), without(row.text[first:last], inside)
            is_turned = side != NEITHER and opens_with_nothing(answer)
            side, is_bare = _OPPOSITE[side] if is_turned else side, len(answer.split(None, _BARE)) <= _BARE
            for start, end in own[(first <= own[:, 0]) & (own[:, 0] < last)].tolist():
                clause = row.text[start:end]
                is_nothing = is_turned and says_nothing(clause)
                verdict = PRAISE if question and finds_no_fault(clause) else side if is_nothing else NEITHER
                is_aside = 2 * sum(max(min(end, to) - max(start, at), 0) for at, to in unsaid) > end - start
                questions.append(question)
                notes.append((answers, is_bare, side, verdict, is_nothing, is_aside))
                keys.append(clause_key(clause, question))
            answers += 1
    numbers, bare, sides, verdicts, nothing, aside = np.array(notes, int).reshape(-1, 6).T
    return Notes(questions, numbers, bare > 0, sides, verdicts, nothing > 0, aside > 0, np.array(keys, np.uint64))
