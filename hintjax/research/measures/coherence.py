"""How well topics' words go together in a text (HINT Table 6), beside those of LDA."""

from collections.abc import Sequence

import numpy as np

from hintjax.analysis.topics.words import WORDS
from hintjax.errors import InputError, needs_extra
from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.vocabulary import Vocabulary

_SWEEPS = 500
_Words = list[list[str]]


def content_words(vocabulary: Vocabulary, documents: Documents) -> _Words:
    """Each document without its function words and unknown words."""
    keep = topic_word_mask(vocabulary, np.bincount(documents.tokens, minlength=len(vocabulary)))[documents.tokens]
    kept, words = documents.keep_words(keep), np.array(vocabulary.words, object)
    return [words[part].tolist() for part in np.split(kept.tokens, np.cumsum(kept.word_counts)[:-1]) if len(part)]


def diversity(topics: _Words) -> float:
    """The share of the topics' words that are distinct."""
    return len({word for topic in topics for word in topic}) / max(sum(map(len, topics)), 1)


def coherence(models: Sequence[_Words], texts: _Words) -> list[dict[str, float]]:
    """Gensim's measures for each model's topics, from one pass over `texts` for each size of window.

    Words that the texts lack are left out, and so is a topic with fewer than two left.
    """
    with needs_extra("research", "Topic coherence"):
        from gensim.corpora import Dictionary
        from gensim.models import CoherenceModel

    dictionary = Dictionary(texts)
    known = [[[word for word in topic if word in dictionary.token2id] for topic in topics] for topics in models]
    known = [[topic for topic in topics if len(topic) > 1] for topics in known]
    if not all(known):
        raise InputError("The text has too few of the topics' words to measure their coherence on.")
    every = [topic for topics in known for topic in topics]
    scorer = CoherenceModel(
        topics=every, texts=texts, dictionary=dictionary, coherence="c_npmi", topn=WORDS, processes=1
    )
    values = {"npmi": scorer.get_coherence_per_topic()}
    scorer.coherence = "c_uci"  # it has NPMI's window, so the counts are reused
    values["uci"] = scorer.get_coherence_per_topic()
    scorer = CoherenceModel(topics=every, texts=texts, dictionary=dictionary, coherence="c_v", topn=WORDS, processes=1)
    values["c_v"] = scorer.get_coherence_per_topic()
    parts = np.split(np.array(list(values.values())), np.cumsum(list(map(len, known)))[:-1], axis=1)
    return [
        dict(zip(values, np.nanmean(part, 1).tolist(), strict=True)) | {"diversity": diversity(topics)}
        for part, topics in zip(parts, models, strict=True)
    ]


def lda(texts: _Words, topics: int, seed: int) -> tuple[_Words, int]:
    """The top words of LDA, by Gibbs sampling with a learned prior, and how many topics it uses.

    Gensim's variational LDA would be a weak rival: on IMDB it fills many topics with unrelated rare words.
    """
    with needs_extra("research", "LDA"):
        import tomotopy

    model = tomotopy.LDAModel(k=topics, min_df=min(5, len(texts) // 20), seed=seed)
    for text in texts:
        model.add_doc(text)
    model.burn_in = _SWEEPS // 10
    model.train(_SWEEPS, workers=1)  # more would make the result differ from run to run
    words = [[word for word, _ in model.get_topic_words(topic, WORDS)] for topic in range(topics)]
    sizes = np.array(model.get_count_by_topics())
    return words, int(np.sum(sizes > min(0.002, 0.1 / topics) * sizes.sum()))
