"""The words and name of each topic, from its sentences."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from hintjax.families.protocol import NO_TOPIC
from hintjax.predictor import TrainedModel
from hintjax.results import Heading
from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.masking import private_words
from hintjax.text.vocabulary import Vocabulary, build_vocabulary
from hintjax.topics.mentions import Mentions
from hintjax.topics.naming import GENERAL, name_topics
from hintjax.topics.phrases import Text
from hintjax.topics.words import over_represented_words
from hintjax.training.clusters import general_topic

_NAMING_WORDS = 500_000
_SAMPLE_SENTENCES, _DOCUMENTS_A_TOPIC = 10_000, 300
_VOCABULARY = 100_000


def trained_headings(model: TrainedModel, mentions: Mentions, documents: Documents | None = None) -> list[Heading]:
    """Of the topics as training left them. `documents` are those of `mentions`, if they are at hand."""
    if documents is None:
        documents = model.encode(map(model.reader, mentions.texts or ()))
    topics, general = range(len(model.family.topic_centres())), general_topic(model.variables)
    chosen = documents.sample_indices(_NAMING_WORDS, 0)
    sentences = documents.sentences_of(chosen)
    text = _text(mentions, model.vocabulary, documents, sentences)
    words = _words(text, mentions.topic, topics)
    sample = text._replace(documents=documents.select(chosen))
    names = _names(model, mentions, sample, sentences, [topic for topic in topics if topic != general], ())
    paper_words, scores = model.family.paper_topics()
    alone = model.target.by_output(model.link(scores))
    headings = [
        Heading(
            topic=topic,
            name=GENERAL if topic == general else names.get(topic, f"Topic {topic}"),
            general=topic == general,
            words=words[topic],
            paper_score=alone[topic],
        )
        for topic in topics
    ]
    for heading, own in zip(headings, paper_words or (), strict=False):
        heading["paper_words"] = own
    return headings


def new_headings(
    model: TrainedModel, mentions: Mentions, topics: Sequence[int], taken: Sequence[str] | None
) -> list[Heading]:
    """Of topics that training did not make, from a sample of the documents, whose words the model need not know.

    Names differ from those `taken`. They are empty where that is None, and like the words where no text was kept.
    """
    words: list[list[str]] = [[] for _ in topics]
    names = {}
    if mentions.texts is not None:
        chosen = _sample(mentions, topics)
        vocabulary, documents = build_vocabulary((model.reader(mentions.texts[n]) for n in chosen), _VOCABULARY)
        sentences = np.flatnonzero(np.isin(mentions.document, chosen))
        text = _text(mentions, vocabulary, documents, sentences)
        words = _words(text, mentions.topic[sentences], topics)
        names = {} if taken is None else _names(model, mentions, text, sentences, topics, taken)
    headings = []
    for topic, own in zip(topics, words, strict=True):
        scores = mentions.trained.scores[mentions.topic == topic]
        alone = model.link(scores.mean(0)[None]) if len(scores) else np.array([model.target.prior], np.float64)
        paper_score, name = model.target.by_output(alone)[0], names.get(topic, "")
        headings.append(Heading(topic=topic, name=name, words=own, paper_score=paper_score))
    return headings


def _sample(mentions: Mentions, topics: Sequence[int]) -> Int[np.ndarray, " chosen"]:
    """Documents from all over the table, with enough of each topic's."""
    chosen = [np.arange(0, len(mentions), 1 + len(mentions.topic) // _SAMPLE_SENTENCES)]
    for topic in topics:
        own = np.unique(mentions.document[mentions.topic == topic])
        chosen.append(own[:: 1 + len(own) // _DOCUMENTS_A_TOPIC])
    return np.unique(np.concatenate(chosen))


def _text(mentions: Mentions, vocabulary: Vocabulary, documents: Documents, sentences: np.ndarray) -> Text:
    content = topic_word_mask(vocabulary, np.bincount(documents.tokens, minlength=len(vocabulary)))
    written = list(map(mentions.sentence, sentences.tolist()))
    private = private_words(written)
    content &= [private.isdisjoint(word.removesuffix("'s").split("'")) for word in vocabulary.words]
    return Text(vocabulary, content, documents, written)


def _words(text: Text, topic: Int[np.ndarray, " sentences"], topics: Sequence[int]) -> list[list[str]]:
    row = np.where(topic == NO_TOPIC, len(topics) + 1, len(topics))
    for place, own in enumerate(topics):
        row[topic == own] = place
    counts = np.zeros((len(topics) + 2, len(text.vocabulary)), np.float32)
    np.add.at(counts, (np.repeat(row, text.documents.sentence_lengths), text.documents.tokens), 1)
    return over_represented_words(text.vocabulary, counts[:-1] * text.content)[:-1]


def _names(
    model: TrainedModel,
    mentions: Mentions,
    text: Text,
    sentences: Int[np.ndarray, " sentences"],
    topics: Sequence[int],
    taken: Sequence[str],
) -> dict[int, str]:
    own = {topic: np.flatnonzero(mentions.topic[sentences] == topic) for topic in topics}
    centres = {topic: mentions.trained.vectors[sentences[own[topic]]].sum(0, np.float32) for topic in topics}
    return name_topics(model, text, own, centres, taken)
