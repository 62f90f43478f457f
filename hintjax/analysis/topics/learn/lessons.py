"""Brings what follows from the checks up to date with the edits: the weights, the agreement and the corrections."""

import numpy as np

from hintjax.analysis.mentions import Mentions
from hintjax.analysis.topics.learn.agreement import agreement, corrections, judged
from hintjax.analysis.topics.learn.draw import random_sample
from hintjax.analysis.topics.learn.fit import Teacher, through_last_check
from hintjax.analysis.topics.rules import TopicMap
from hintjax.analysis.topics.steps import Edits, current_headings, random_checks, standing_checks


def with_random_sample(edits: Edits, mentions: Mentions) -> Edits:
    """Notes in the last step which checks are a random sample. New rows can make that one smaller than the last."""
    *earlier, last = edits["steps"]
    drawn = max(random_sample(mentions, standing_checks(edits["steps"])), random_checks(earlier), key=len)
    return edits | {"steps": [*earlier, last | {"random": list(drawn.items())}]}


def taught(trained: TopicMap, edits: Edits, mentions: Mentions, relearn: bool) -> tuple[Edits, Mentions]:
    """Returns the whole edits, and the table under them. Without `relearn`, the weights stay as they are."""
    earlier = edits.get("learned")
    edits = Edits(trained=edits["trained"], steps=edits["steps"], next_id=edits["next_id"])
    if not through_last_check(edits["steps"]):
        return edits, mentions.recoded(trained.under(edits).code(mentions.trained))
    teacher = Teacher(trained, edits, mentions)
    edits["learned"] = teacher.learned() if relearn or earlier is None else earlier
    topic_map = trained.under(edits)
    mentions = mentions.recoded(topic_map.code(mentions.trained))
    sample, codings = judged(topic_map, teacher, drawn := random_checks(edits["steps"]), mentions)
    is_checked = np.isin(mentions.trained.key, np.array(list(topic_map.checks), np.uint64))
    topics = [heading["topic"] for heading in current_headings(edits)]
    edits["agreement"] = agreement(sample, len(topic_map.checks), len(drawn))
    edits["corrections"] = corrections(sample, codings, mentions, topics, is_checked)
    return edits, mentions
