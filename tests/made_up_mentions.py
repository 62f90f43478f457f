"""Tables of mentions with known figures, made without a model."""

import numpy as np

from hintjax.analysis.estimates import estimates
from hintjax.analysis.mentions import Codes, Mentions
from hintjax.data.targets import fit_target

RATING = fit_target("rating", ["rating"], [1, 2, 3, 4, 5])
YES_NO = fit_target("class", ["no", "yes"], ["no", "yes"])
SECTIONS = fit_target("class", ["arts", "news", "sport"], ["arts", "news", "sport"])
TAGS = fit_target("tags", ["food", "price"], [("food",), ("price",)])
NONE = fit_target("none", [], [])


def mentions_of(target, documents, document, topic, contribution, columns=None, alone=None):
    """Each sentence alone gets the base and three times its contribution, unless `alone` gives its scores."""
    document, topic = np.array(document, np.int64), np.array(topic, np.int64)
    contribution = np.array(contribution, np.float64).reshape(len(topic), len(target.names))
    base = np.tile(target.prior_scores, (documents, 1))
    scores = base.copy()
    np.add.at(scores, document, contribution)
    alone = target.prior_scores + 3 * contribution if alone is None else np.array(alone, np.float64)
    raw = (alone - np.array(target.calibration.shift)) * np.array(target.calibration.temperature)
    texts, spans = [""] * documents, []
    for number, (owner, subject) in enumerate(zip(document, topic, strict=True)):
        sentence = f"Sentence {number} is on topic {subject}."
        spans.append((len(texts[owner]), len(texts[owner]) + len(sentence)))
        texts[owner] += sentence + " "
    predictions, ones = target.link(scores), np.ones(len(topic))
    return Mentions(
        target=target,
        ids=list(range(1, documents + 1)),
        texts=texts,
        labels=target.decide(predictions),
        columns=columns or {},
        scores=scores,
        base=base,
        predictions=predictions,
        held_out=predictions,
        document=document,
        spans=np.array(spans, np.int64).reshape(-1, 2),
        topic=topic,
        contribution=contribution,
        trained=Codes(topic, ones, ones, ones[:, None], raw),
    )


def drawn(target, rng, reach, push=0.0, columns=None):
    """`reach` is the chance that each document has a sentence on each topic. Its push is normal about `push`."""
    document, topic = np.nonzero(rng.random(reach.shape) < reach)
    outputs = len(target.names)
    contribution = rng.normal(0, 0.3, (len(topic), outputs))
    contribution[:, -1:] += np.broadcast_to(push, reach.shape[1])[topic, None]
    return mentions_of(target, len(reach), document, topic, target.centre(contribution), columns)


def topics_of(mentions, names, by=(), general=()):
    """As much of topics.json as the figures need."""
    found = estimates(mentions, list(range(len(names))), by)
    return [
        {
            "topic": number,
            "name": name,
            "general": name in general,
            "words": name.split(),
            "documents": len(set(mentions.document[mentions.topic == number])),
            "examples": [f"On {name}.", f"More on {name}."],
            "examples_by_class": {},
            **found[number],
        }
        for number, name in enumerate(names)
    ]
