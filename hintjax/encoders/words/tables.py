"""Resolves `data.vectors` and `model.topic_vectors` to a table with a row for each word of the vocabulary."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from hintjax.config.recipes import DEFAULT_VECTORS
from hintjax.encoders.hub import HubError, HubUnreachableError, word_piece_vectors
from hintjax.encoders.words.files import read_vector_file
from hintjax.errors import InputError
from hintjax.text.documents import Documents
from hintjax.text.vocabulary import PADDING, Vocabulary

_log = logging.getLogger(__name__)

_ENCODER_WIDTH, _TOPIC_WIDTH = 200, 128
_ENTRY_SIZE = 0.35  # about GloVe's; every table is scaled to it, so that one learning rate suits all
_SMALL_CORPUS = 100_000  # words; below this, co-occurrence says less than pretrained vectors do
_LEAST_COVERAGE = 0.5
_CO_OCCURRENCE_WORDS = 8_000_000
_Table = Float[np.ndarray, "vocabulary width"]


class TrainingText(NamedTuple):
    """`documents` is the training split, or a sample where it is large. `counts` is of the whole split."""

    vocabulary: Vocabulary
    documents: Documents
    counts: Int[np.ndarray, " vocabulary"]
    topic_words: Bool[np.ndarray, " vocabulary"]


def training_text(vocabulary: Vocabulary, documents: Documents, seed: int) -> TrainingText:
    from hintjax.text.function_words import topic_word_mask  # scikit-learn is slow to import

    counts = np.bincount(documents.tokens, minlength=len(vocabulary))
    sample = documents.sample(_CO_OCCURRENCE_WORDS, seed)
    return TrainingText(vocabulary, sample, counts, topic_word_mask(vocabulary, counts))


def check_source(source: str) -> None:
    """Fails before any slow work if the vectors cannot be there."""
    if source == "glove":
        raise InputError(
            "The paper's recipe needs 300-d GloVe. Download glove.840B.300d.zip from "
            "https://nlp.stanford.edu/projects/glove/ and add --config.data.vectors=PATH/glove.840B.300d.zip."
        )
    if source != "corpus" and not source.startswith("hf:") and not Path(source).expanduser().is_file():
        raise InputError(
            f"There is no vector file {source}. Name a GloVe, word2vec or fastText file, hf:REPO or corpus."
        )


def word_vectors(
    encoder_source: str, topic_source: str, text: TrainingText, seed: int, rescale: bool = True
) -> tuple[_Table, Float[np.ndarray, "vocabulary topic_width"] | None]:
    """The encoder's table, and the topic module's: centred and of unit length, or None if it shares the encoder's."""
    pretrained = _pretrained(encoder_source, text)
    learned = _learned(text, text.vocabulary.is_word, _ENCODER_WIDTH, seed) if pretrained is None else pretrained
    encoder = _for_encoder(learned, seed, rescale)
    if topic_source == "encoder":
        return encoder, None
    topics = _pretrained(topic_source, text)
    if topic_source == "corpus" and pretrained is not None and text.counts.sum() < _SMALL_CORPUS:
        _log.info("The corpus is too small to learn topic vectors from, so the topics use %s.", encoder_source)
        topics = pretrained
    if topics is None:
        topics = _learned(text, text.topic_words, _TOPIC_WIDTH, seed)
    return encoder, _for_topics(topics, text)


def _learned(text: TrainingText, context: Bool[np.ndarray, " vocabulary"], width: int, seed: int) -> _Table:
    from hintjax.encoders.words.learned import corpus_vectors  # scikit-learn is slow to import

    return corpus_vectors(text.documents, context, width, seed)


def _pretrained(source: str, text: TrainingText) -> _Table | None:
    """The table, with zeros for missing words, or None where corpus vectors are to be used."""
    check_source(source)
    if source == "corpus":
        return None
    words = text.vocabulary.words
    if source.startswith("hf:"):
        try:
            found, whole, width = word_piece_vectors(source.removeprefix("hf:"), words[2:])
        except HubError as error:
            if source != DEFAULT_VECTORS or not isinstance(error, HubUnreachableError):
                raise HubError(f"{error} Or use --config.data.vectors=corpus, or name a vector file.") from error
            _log.warning("%s Learning word vectors from the training text instead; accuracy may be lower.", error)
            return None
    else:
        parts = {part for word in words for split in _contractions(word) for part in split}
        found, width = read_vector_file(Path(source).expanduser(), parts.union(words))
        found |= _joined(words, found)
        whole = set(found)
    # Function words are left out of the count: short ones match by chance in any language.
    weights = text.counts * (text.topic_words if text.topic_words.any() else text.vocabulary.is_word)
    coverage = weights[[word in whole for word in words]].sum() / weights.sum()
    if coverage < _LEAST_COVERAGE:
        _log.warning(
            "%s has only %.0f%% of this text's content words: is it for another language? Learning corpus vectors "
            "from the training text instead.",
            source,
            100 * coverage,
        )
        return None
    _log.info("Word vectors: %s, which has %.0f%% of the text's content words.", source, 100 * coverage)
    missing = np.zeros(width, np.float32)
    return np.stack([found.get(word, missing) for word in words])


def _joined(words: Sequence[str], found: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Vectors for the missing words that are made of two which the file has."""
    joined = {}
    for word in words:
        splits = [split for split in _contractions(word) if all(part in found for part in split)]
        if splits and word not in found:
            joined[word] = np.mean([found[part] for part in splits[0]], axis=0)
    return joined


def _contractions(word: str) -> list[tuple[str, str]]:
    """How vector files tend to split a word with an apostrophe: did + n't, then film + 's."""
    at = word.find("'")
    return [(word[:cut], word[cut:]) for cut in (at - 1, at) if cut > 0]


def _for_encoder(table: _Table, seed: int, rescale: bool) -> _Table:
    found = np.count_nonzero(table, axis=1) > 0
    noise = np.random.default_rng(seed).normal(0, _ENTRY_SIZE / 3, table.shape)
    scale = _ENTRY_SIZE / np.sqrt(np.mean(table[found] ** 2)) if rescale and found.any() else 1
    table = np.where(found[:, None], table * scale, noise).astype(np.float32)
    table[PADDING] = 0
    return table


def _for_topics(table: _Table, text: TrainingText) -> _Table:
    usable = text.topic_words & table.any(axis=1)
    table = _unit(table)
    if usable.sum() > 1:
        table = _unit(table - np.average(table[usable], axis=0, weights=text.counts[usable]))
    return np.where(usable[:, None], table, 0).astype(np.float32)


def _unit(table: _Table) -> _Table:
    return table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-6)
