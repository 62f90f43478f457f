"""The topics' figures in the answers to each open question, where a table has several."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from jaxtyping import Bool
from scipy import sparse

from hintjax.analysis.costs import Costs, costs_of, mention_matrix
from hintjax.analysis.estimates import effects, levels
from hintjax.analysis.groups import LEAST, SMALL
from hintjax.analysis.intervals import corrected
from hintjax.analysis.mentions import NO_TOPIC, Coded, Mentions
from hintjax.analysis.records import Group, Topic
from hintjax.data.targets.metrics import share

QUESTION = "question"
"""What `by` calls them."""
_AMOUNTS = ("cost", "gain", "cost_each", "gain_each")


def answered(mentions: Mentions) -> Bool[np.ndarray, "documents questions"]:
    """Whether each document has an answer to each question. "Nothing to add" is none."""
    found, own = np.zeros((len(mentions), len(mentions.questions)), bool), mentions.question >= 0
    own &= ~mentions.trained.set_aside
    found[mentions.document[own], mentions.question[own]] = True
    return found


def answers_to(mentions: Mentions, question: int) -> Mentions:
    """The same table, in which the answers to the other questions have no topic."""
    own = mentions.question == question
    topic, subtopic = (np.where(own, ids, NO_TOPIC) for ids in (mentions.topic, mentions.subtopic))
    return mentions.recoded(Coded(topic, subtopic, sparse.csc_array(mentions.chances * own[:, None]), mentions.tones))


def split_by_question(topics: Sequence[Topic], mentions: Mentions, trained: Mentions | None = None) -> None:
    """Gives each topic and sub-topic its `by_question`: a group for each question that `LEAST` or more answered.

    A group is those who answered the question, and counts only what they wrote there. A mention costs what it does
    in the whole table.
    """
    members = answered(mentions)
    questions = np.flatnonzero(members.sum(0) >= LEAST).tolist()
    for level, shown in levels(topics) if questions else ():
        causes = [topic["topic"] for topic in level if not topic.get("general")]
        mixed = [causes.index(topic["topic"]) for topic in level if topic.get("mixed")]
        costs, records = costs_of(mentions, causes, trained), cast(list[Topic], shown)
        for topic in records:
            topic["by_question"] = []
        for question in questions:
            answers, size = answers_to(mentions, question), int(members[:, question].sum())
            own = costs and costs.over(mention_matrix(answers, causes)[members[:, question]])
            amounts = dict(zip(causes, _amounts(own, mixed), strict=True)) if own else {}
            about = {"value": mentions.questions[question], "documents": size, "differs": False, "small": size < SMALL}
            for topic in records:
                same: dict[str, Any] = {name: one for name, one in topic.items() if name in (*_AMOUNTS, "costliest")}
                figures = _shares(answers, topic, size) | amounts.get(topic["topic"], same)
                topic["by_question"].append(cast(Group, about | figures | {"impact": {}}))


def _shares(answers: Mentions, topic: Topic, size: int) -> dict[str, Any]:
    own, corrections = effects(answers, topic["topic"]), topic.get("corrections", {})
    counts = {"reach": len(own.documents), "praised": own.praised.sum(), "criticised": own.criticised.sum()}
    shares = {name: share(int(count), size) for name, count in counts.items() if name in topic}
    return {name: corrected(one, corrections[name]) if name in corrections else one for name, one in shares.items()}


def _amounts(costs: Costs, mixed: list[int]) -> list[dict[str, Any]]:
    costliest, columns = costs.costliest(mixed), zip(*(getattr(costs, name) for name in _AMOUNTS), strict=True)
    return [dict(zip(_AMOUNTS, own, strict=True), costliest=place in costliest) for place, own in enumerate(columns)]
