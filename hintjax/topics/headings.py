"""The words and name of each topic, from its sentences."""

import numpy as np

from hintjax.families.protocol import NO_TOPIC
from hintjax.predictor import TrainedModel
from hintjax.results import Heading
from hintjax.text.documents import Documents
from hintjax.topics.mentions import Mentions
from hintjax.topics.words import name_of, over_represented_words


def trained_headings(model: TrainedModel, mentions: Mentions, documents: Documents | None = None) -> list[Heading]:
    if documents is None:
        documents = model.encode(map(model.reader, mentions.texts or ()))
    counts = np.zeros((len(model.family.topic_centres()), len(model.vocabulary)), np.float32)
    topic = np.repeat(mentions.topic, documents.sentence_lengths)
    np.add.at(counts, (topic[topic != NO_TOPIC], documents.tokens[topic != NO_TOPIC]), 1)
    words = over_represented_words(model, counts)
    paper_words, scores = model.family.paper_topics()
    alone = model.target.by_output(model.link(scores))
    return [
        {
            "topic": n,
            "name": name_of(own),
            "words": own,
            "paper_words": (paper_words or words)[n],
            "paper_score": alone[n],
        }
        for n, own in enumerate(words)
    ]
