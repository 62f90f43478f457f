"""The words and name of each topic, from its sentences."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.analysis.records import Heading
from hintjax.analysis.topics.coder import Coder
from hintjax.analysis.topics.naming import name_topics
from hintjax.analysis.topics.phrases import Text
from hintjax.analysis.topics.words import over_represented_words
from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.masking import private_words
from hintjax.text.vocabulary import Vocabulary, build_vocabulary

_NAMING_WORDS = 500_000
_SAMPLE_SENTENCES, _DOCUMENTS_A_TOPIC = 10_000, 300
_VOCABULARY = 100_000


class Worded(NamedTuple):
    """Some of a table's documents as word ids, and the numbers of their sentences among its mentions."""

    vocabulary: Vocabulary
    documents: Documents
    sentences: Int[np.ndarray, " sentences"]


def head_topics(
    coder: Coder,
    mentions: Mentions,
    topics: Sequence[int],
    taken: Sequence[str] | None,
    worded: Worded | None = None,
    given: Mapping[int, str] | None = None,
) -> list[Heading]:
    """A heading for each of `topics`, which are of one level. Its words and name are empty where no text was kept.

    Args:
        taken: Names that other topics have, or None to leave these unnamed.
        worded: The documents to go by. By default a sample is read, whose words the model need not know.
        given: The names of those that have one.
    """
    topic_of = np.where(np.isin(mentions.subtopic, topics), mentions.subtopic, mentions.topic)
    words: list[list[str]] = [[] for _ in topics]
    names = dict(given or {})
    if mentions.texts is not None and topics:
        worded = worded or _sample(coder, mentions, topics)
        text, sentences = _for_naming(mentions, worded)
        words = _words(worded, text.content, topic_of[worded.sentences], topics)
        if taken is not None:
            own = {topic: np.flatnonzero(topic_of[sentences] == topic) for topic in topics if topic not in names}
            centres = {topic: mentions.trained.vectors[sentences[own[topic]]].sum(0, np.float32) for topic in own}
            names |= name_topics(coder.embed, text, own, centres, taken)
    headings = []
    for topic, own_words in zip(topics, words, strict=True):
        scores = mentions.trained.scores[mentions.of(topic)]
        alone = coder.link(scores.mean(0)[None]) if len(scores) else np.array([mentions.target.prior], np.float64)
        name, score = names.get(topic, ""), mentions.target.by_output(alone)[0]
        headings.append(Heading(topic=topic, name=name, general=False, words=own_words, paper_score=score))
    return headings


def _sample(coder: Coder, mentions: Mentions, topics: Sequence[int]) -> Worded:
    """Documents from all over the table, with enough of each topic's."""
    assert mentions.texts is not None
    parts = [np.arange(0, len(mentions), 1 + len(mentions.topic) // _SAMPLE_SENTENCES)]
    for topic in topics:
        own = np.unique(mentions.document[mentions.of(topic)])
        parts.append(own[:: 1 + len(own) // _DOCUMENTS_A_TOPIC])
    chosen = np.unique(np.concatenate(parts))
    vocabulary, documents = build_vocabulary((coder.segment(mentions.texts[n]) for n in chosen), _VOCABULARY)
    return Worded(vocabulary, documents.by_clause(), np.flatnonzero(np.isin(mentions.document, chosen)))


def _for_naming(mentions: Mentions, worded: Worded) -> tuple[Text, Int[np.ndarray, " sentences"]]:
    """A text of bounded size in which no private word is content, and the numbers of its sentences."""
    vocabulary, documents, sentences = worded
    chosen = documents.sample_indices(_NAMING_WORDS, 0)
    sentences = sentences[documents.sentences_of(chosen)]
    written = list(map(mentions.clause, sentences.tolist()))
    content = topic_word_mask(vocabulary, np.bincount(documents.tokens, minlength=len(vocabulary)))
    private = private_words(written)
    content &= [private.isdisjoint(word.removesuffix("'s").split("'")) for word in vocabulary.words]
    return Text(vocabulary, content, documents.select(chosen), written), sentences


def _words(
    worded: Worded, content: np.ndarray, topic: Int[np.ndarray, " sentences"], topics: Sequence[int]
) -> list[list[str]]:
    row = np.where(topic == NO_TOPIC, len(topics) + 1, len(topics))
    for place, own in enumerate(topics):
        row[topic == own] = place
    counts = np.zeros((len(topics) + 2, len(worded.vocabulary)), np.float32)
    np.add.at(counts, (np.repeat(row, worded.documents.sentence_lengths), worded.documents.tokens), 1)
    return over_represented_words(worded.vocabulary, counts[:-1] * content)[:-1]
