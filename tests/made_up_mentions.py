"""Tables of mentions with known figures, made without a model."""

import numpy as np
from scipy import sparse

from hintjax.analysis.estimates import estimates
from hintjax.analysis.mentions import CRITICISM, NEITHER, NO_TOPIC, PRAISE, TONES, Codes, Mentions
from hintjax.analysis.questions import split_by_question
from hintjax.data.targets import fit_target

RATING = fit_target("rating", ["rating"], [1, 2, 3, 4, 5])
NPS = fit_target("nps", ["rating"], list(range(11)))
YES_NO = fit_target("class", ["no", "yes"], ["no", "yes"])
SECTIONS = fit_target("class", ["arts", "news", "sport"], ["arts", "news", "sport"])
TAGS = fit_target("tags", ["food", "price"], [("food",), ("price",)])
NONE = fit_target("none", [], [])

_FEWEST_IDS = 32  # so that a test may ask about a topic that nobody raises


def mentions_of(
    target,
    documents,
    document,
    topic,
    contribution=None,
    columns=None,
    alone=None,
    *,
    tone=None,
    subtopic=None,
    labels=None,
    questions=(),
    question=None,
):
    """Each mention is the clause "on topic 3" of a sentence of its own, and is sure of its topic and its tone.

    Args:
        contribution: By default none.
        alone: The scores of each sentence read alone. By default the base and three times its contribution.
        tone: Places in `TONES`. By default praise where the contribution is toward the good end, criticism where it is
            away from it, and otherwise neither.
        labels: As a table has them, with None for no label. By default what is predicted.
    """
    document, topic = np.array(document, np.int64), np.array(topic, np.int64)
    count, shape = len(topic), (len(topic), len(target.names))
    contribution = np.zeros(shape) if contribution is None else np.array(contribution, np.float64).reshape(shape)
    subtopic, question = (np.array([-1] * count if one is None else one, np.int64) for one in (subtopic, question))
    if tone is None:
        push = contribution @ np.array(target.better) if target.better else np.zeros(count)
        tone = np.select([push > 0, push < 0], [PRAISE, CRITICISM], NEITHER)
    tones = np.eye(3, dtype=np.float16)[np.array(tone, np.int64)]
    base = np.tile(target.prior_scores, (documents, 1))
    scores = base.copy()
    np.add.at(scores, document, contribution)
    alone = target.prior_scores + 3 * contribution if alone is None else np.array(alone, np.float64)
    raw = (alone - np.array(target.calibration.shift)) * np.array(target.calibration.temperature)
    texts, spans, sentence_spans = _written(documents, document, topic)
    predictions, ones = target.link(scores), np.ones(count)
    finest = np.where(subtopic == NO_TOPIC, topic, subtopic)
    return Mentions(
        target=target,
        ids=list(range(1, documents + 1)),
        texts=texts,
        labels=target.decide(predictions) if labels is None else target.encode(list(labels)),
        held_out=predictions,
        columns=columns or {},
        questions=list(questions),
        scores=scores,
        base=base,
        predictions=predictions,
        document=document,
        spans=spans,
        sentence_spans=sentence_spans,
        question=question,
        contribution=contribution,
        trained=Codes.certain(finest, ones, ones, ones[:, None], raw)._replace(tones=tones),
        topic=topic,
        subtopic=subtopic,
        chances=_chances(topic, subtopic),
        tones=tones,
    )


def drawn(target, rng, reach, push=0.0, columns=None):
    """`reach` is the chance that each document has a mention of each topic. Its push is normal about `push`."""
    document, topic = np.nonzero(rng.random(reach.shape) < reach)
    outputs = len(target.names)
    contribution = rng.normal(0, 0.3, (len(topic), outputs))
    contribution[:, -1:] += np.broadcast_to(push, reach.shape[1])[topic, None]
    return mentions_of(target, len(reach), document, topic, target.centre(contribution), columns)


def headings_of(names, general=(), subtopics=None, mixed=()):
    """Topics are numbered from 0. `subtopics` has the names under each topic's name, whose ids come after them."""
    ids = iter(range(len(names), _FEWEST_IDS))

    def heading(number, name):
        kind = {"general": name in general, **({"mixed": True} if name in mixed else {})}
        return {"topic": number, "name": name, **kind, "words": name.split(), "paper_score": {}}

    return [
        heading(number, name) | {"subtopics": [heading(next(ids), one) for one in (subtopics or {}).get(name, ())]}
        for number, name in enumerate(names)
    ]


def topics_of(mentions, names, by=(), general=(), subtopics=None, mixed=()):
    """As much of topics.json as the figures need."""
    headings = headings_of(names, general, subtopics, mixed)
    found = estimates(mentions, headings, by)

    def record(heading):
        own = mentions.of(heading["topic"])
        toned = {TONES[tone]: own[mentions.tone[own] == tone][:2] for tone in (CRITICISM, PRAISE)}
        quoted = {tone: list(dict.fromkeys(map(mentions.clause, numbers))) for tone, numbers in toned.items()}
        return {
            **heading,
            "documents": len(set(mentions.document[own])),
            "examples": [f"On {heading['name']}.", f"More on {heading['name']}."],
            "examples_by_class": {},
            **({"examples_by_tone": quoted} if mentions.has_tone else {}),
            **found[heading["topic"]],
            "subtopics": list(map(record, heading.get("subtopics", ()))),
        }

    topics = list(map(record, headings))
    split_by_question(topics, mentions)
    return topics


def _written(documents, document, topic):
    texts, spans, sentence_spans = [""] * documents, [], []
    for number, (owner, subject) in enumerate(zip(document, topic, strict=True)):
        start, opening = len(texts[owner]), f"Sentence {number} is "
        sentence = f"{opening}on topic {subject}."
        spans.append((start + len(opening), start + len(sentence) - 1))
        sentence_spans.append((start, start + len(sentence)))
        texts[owner] += sentence + " "
    return texts, *(np.array(one, np.int64).reshape(-1, 2) for one in (spans, sentence_spans))


def _chances(topic, subtopic):
    ids, rows = np.concatenate([topic, subtopic]), np.tile(np.arange(len(topic)), 2)
    shape, has = (len(topic), max(ids.max(initial=0) + 1, _FEWEST_IDS)), ids != NO_TOPIC
    return sparse.csc_array((np.ones(has.sum(), np.float32), (rows[has], ids[has])), shape)
