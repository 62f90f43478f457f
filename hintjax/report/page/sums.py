"""What each document adds to each figure, so that under a filter the page's script has only to add up its rows."""

import itertools
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float
from scipy import sparse

from hintjax.analysis.costs import mention_matrix
from hintjax.analysis.estimates import effects, levels
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.questions import answers_to
from hintjax.analysis.records import Topic
from hintjax.report.page.rows import Rows
from hintjax.report.page.script_data import Column, Slice
from hintjax.report.tidy import both_levels
from hintjax.report.units import Units

_OUTPUTS, _LARGEST = 8, 3  # past so many outputs, a topic has only those that it moves most
_WEIGHT_STEP = 1e-4
_COUNTS = "reach", "criticised", "praised", "wrote", "scored"


def mention_bytes(mentions: Mentions) -> int:
    """About what `sums` writes for each mention."""
    outputs = len(mentions.target.names)
    amounts = 3 if mentions.target.better else outputs if outputs <= _OUTPUTS else _LARGEST
    return (16 + 12 * amounts) * (2 if mentions.questions else 1)


def sums(topics: Sequence[Topic], mentions: Mentions, rows: Rows, totals: bool) -> tuple[list[Column], list[Slice]]:
    """The first slice is of all mentions, and then comes one for each question.

    With `totals` a row is a whole group, and a question's has only what was written in answer to it.
    """
    named: list[tuple[int | None, str]] = [(None, "wrote")]
    if mentions.target.better and not totals:  # in a group, very few may have given a score
        named += [(None, "scored"), (None, "score")]
    named += [(topic["topic"], key) for topic, _ in both_levels(topics) for key in _measures(topic, mentions)]
    amount_step = 0.01 / 10 ** Units.of(mentions.target).decimals
    steps = dict.fromkeys(_COUNTS, 1.0) | {"cost": _WEIGHT_STEP, "gain": _WEIGHT_STEP}
    columns = [Column(topic, key, steps.get(key, amount_step)) for topic, key in named]
    paired, asked, slices = _paired(topics, columns), [card.get("questions", ()) for card in rows.cards], []
    for question in [None, *range(len(mentions.questions))]:
        own = [not (totals and one) if question is None else question in one for one in asked]
        matrix = _matrix(mentions if question is None else answers_to(mentions, question), columns)
        slices.append(_slice(matrix, sparse.csr_array(rows.members * np.array(own)[:, None]), rows, paired))
    return columns, slices


def _measures(topic: Topic, mentions: Mentions) -> list[str]:
    shares: list[str] = [key for key in ("reach", "criticised", "praised") if key in topic]
    if "cost" in topic:
        return shares if topic.get("general") else [*shares, "cost", "gain"]
    outputs = list(topic["impact"])
    if len(mentions.target.names) > _OUTPUTS:
        outputs = sorted(outputs, key=lambda name: -abs(topic["impact"][name]["value"]))[:_LARGEST]
    return [*shares, *(f"impact:{name}" for name in outputs)]


def _paired(topics: Sequence[Topic], columns: list[Column]) -> Bool[np.ndarray, "columns columns"]:
    """The products that intervals need: each amount's square, and those of the costs that are compared."""
    paired = np.diag([one.topic is not None and one.measure not in _COUNTS for one in columns])
    for level, _ in levels(topics):
        ids = {topic["topic"] for topic in level}
        own = np.array([one.measure == "cost" and one.topic in ids for one in columns])
        paired |= np.triu(np.outer(own, own))
    return paired


def _matrix(mentions: Mentions, columns: list[Column]) -> sparse.csr_array:
    """Documents by columns."""
    blocks = []
    for topic, group in itertools.groupby(columns, lambda column: column.topic):
        own = list(group)
        found = _of_documents(mentions) if topic is None else _of_topic(mentions, topic, [one.measure for one in own])
        steps = np.column_stack([found[one.measure] / one.step for one in own])
        blocks.append(sparse.csc_array(np.rint(steps).astype(np.int64)))
    return sparse.hstack(blocks, format="csr")


def _of_documents(mentions: Mentions) -> dict[str, np.ndarray]:
    target = mentions.target
    if target.better is None:
        return {"wrote": mentions.wrote}
    scores = target.outcome(mentions.labels) * Units.of(target).scale * (1 if target.in_shares else target.better[0])
    return {"wrote": mentions.wrote, "scored": ~np.isnan(scores), "score": np.nan_to_num(scores)}


def _of_topic(mentions: Mentions, topic: int, keys: list[str]) -> dict[str, Float[np.ndarray, " documents"]]:
    own, scale = effects(mentions, topic), Units.of(mentions.target).scale
    values = {"reach": np.ones(len(own.documents)), "criticised": own.criticised, "praised": own.praised}
    for output, impact in zip(own.outputs, own.impact.T, strict=True):
        values[f"impact:{mentions.target.names[output]}"] = scale * impact
    found = {key: np.bincount(own.documents, values.get(key, 0 * values["reach"]), len(mentions)) for key in keys}
    if "cost" in keys:
        found["cost"], found["gain"] = mention_matrix(mentions, [topic]).T
    return found


def _slice(matrix: sparse.csr_array, members: sparse.csr_array, rows: Rows, paired: np.ndarray) -> Slice:
    members.eliminate_zeros()
    added, products = sparse.csr_array(members @ matrix), {}
    pairs = np.column_stack([added.indices, added.data]).astype(np.int64)
    for place, card in enumerate(rows.cards):
        if card.get("count", 1) > 1:
            own = matrix[members.indices[slice(*members.indptr[place : place + 2])]]
            gram = (own.T @ own).tocoo()
            products[str(place)] = (
                np.column_stack([gram.row, gram.col, gram.data])[paired[gram.coords]].ravel().tolist()
            )
    return {"rows": [own.ravel().tolist() for own in np.split(pairs, added.indptr[1:-1])], "products": products}
