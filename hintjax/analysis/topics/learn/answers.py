"""From rows that a person coded to an answer for each of their clauses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.analysis.answers import clause_keys
from hintjax.analysis.mentions import NO_TOPIC, Codes, Mentions
from hintjax.analysis.topics.coder import Coder
from hintjax.analysis.topics.rules import TopicMap
from hintjax.analysis.topics.steps import Check, Seen, as_text, from_text


class CodedRow(NamedTuple):
    """A clause, a sentence or a whole document, with a person's answer.

    Attributes:
        topics: For each topic that they named, its finest topics. "None" is `[[NO_TOPIC]]`, and no answer is empty.
        key: That of the clause, if the row comes from a sheet of `check`.
    """

    text: str
    topics: list[list[int]]
    tones: list[int]
    key: int | None = None


class Answered(NamedTuple):
    """`crowded` counts the rows that name more topics than they have clauses, and `wordless` those with no clause."""

    checks: list[Check]
    crowded: int
    wordless: int


def answers_in(rows: Sequence[CodedRow], coder: Coder, topic_map: TopicMap, mentions: Mentions) -> Answered:
    """Each topic of a row goes to the clause that is likeliest to have it. The others have one of those, or none."""
    found = _clauses(rows, coder, mentions)
    seen = {key: one for own in found for keys, one in own for key in keys}
    sorted_ = topic_map.sort(codes_of(list(seen.values()), topic_map))
    chances = dict(zip(seen, sorted_.chances, strict=True))
    spare = [NO_TOPIC, *np.flatnonzero(np.isin(topic_map.parent, list(topic_map.general))).tolist()]
    spare = [topic for topic in spare if topic not in topic_map.parents.values()]
    checks: dict[int, Check] = {}
    for row, own in sorted(zip(rows, found, strict=True), key=lambda pair: -len(pair[1])):  # the most exact comes last
        answers = _shared_out(row, np.array([chances[keys[0]] for keys, _ in own]), spare) if own else []
        for (keys, one), (topics, tones) in zip(own, answers, strict=True):
            checks |= {key: Check(key=key, topics=topics, tones=tones, seen=one) for key in keys}
    crowded = sum(len(row.topics) > len(own) > 0 for row, own in zip(rows, found, strict=True))
    return Answered(list(checks.values()), crowded, sum(not own for own in found))


def seen_in(codes: Codes, clause: int) -> Seen:
    return Seen(
        vector=as_text(codes.vectors[clause], np.int8),
        likeliest=codes.likeliest[clause].tolist(),
        chances=codes.chances[clause].tolist(),
        tones=codes.tones[clause].tolist(),
    )


def codes_of(seen: Sequence[Seen], topic_map: TopicMap) -> Codes:
    """With no keys, so that no check overrules them."""
    count, width = len(seen), topic_map.trained.shape[1]
    vectors = np.array([from_text(one["vector"], np.int8) for one in seen], np.int8).reshape(count, width)
    few = len(seen[0]["likeliest"]) if seen else 1
    return Codes(
        likeliest=np.array([one["likeliest"] for one in seen], int).reshape(count, few),
        chances=np.array([one["chances"] for one in seen]).reshape(count, few),
        largest_z=np.zeros(count),
        fit=np.zeros(count),
        vectors=vectors,
        scores=np.zeros((count, 0)),
        tones=np.array([one["tones"] for one in seen]).reshape(count, 3),
        set_aside=np.zeros(count, bool),
        key=np.zeros(count, np.uint64),
    )


def _clauses(rows: Sequence[CodedRow], coder: Coder, mentions: Mentions) -> list[list[tuple[list[int], Seen]]]:
    """Each row's clauses: their keys, under any question, and their codes. Only what the table lacks is encoded."""
    places = {key: place for place, key in enumerate(mentions.trained.key.tolist())}

    def in_table(keys: Sequence[int | None]) -> tuple[list[int], Seen] | None:
        own = [key for key in keys if key is not None and key in places]
        return (own, seen_in(mentions.trained, places[own[0]])) if own else None

    keys: list[list[list[int]]] = []
    for row in rows:
        if whole := in_table([row.key]) or in_table(clause_keys(row.text)):
            keys.append([whole[0]])
        else:
            spans = coder.segment(row.text).mention_spans[:, :2]
            keys.append([clause_keys(row.text[start:end]) for start, end in spans])
    strange = [number for number, own in enumerate(keys) if not all(map(in_table, own))]
    encoded: dict[int, list[Seen]] = {number: [] for number in strange}
    if strange:
        codes, texts = coder.place([rows[number].text for number in strange])
        for clause, text in enumerate(texts.tolist()):
            encoded[strange[text]].append(seen_in(codes, clause))
    return [
        [in_table(one) or (one[:1], encoded[number][clause]) for clause, one in enumerate(own)]
        for number, own in enumerate(keys)
    ]


def _shared_out(
    row: CodedRow, chances: Float[np.ndarray, "clauses ids"], spare: list[int]
) -> list[tuple[list[int], list[int]]]:
    """The topics and the tones that fit each clause. The row's tone is that of the clauses that carry its topics."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    named = sorted({leaf for topic in row.topics for leaf in topic})
    if named in ([], [NO_TOPIC]) or len(row.topics) > len(chances):
        return [(named, row.tones)] * len(chances)
    answers: list[tuple[list[int], list[int]]] = [(sorted({*named, *spare}), [])] * len(chances)
    fits = np.log(np.column_stack([chances[:, topic].sum(-1) for topic in row.topics]) + 1e-6)
    for clause, topic in zip(*linear_sum_assignment(fits, maximize=True), strict=True):
        answers[clause] = row.topics[topic], row.tones
    return answers
