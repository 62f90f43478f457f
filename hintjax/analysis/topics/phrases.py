"""The phrases of a corpus that could name a topic."""

import re
from typing import NamedTuple

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float, Int

from hintjax.text.cleaning import readable
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.vocabulary import UNKNOWN, Vocabulary

_ARTICLES = [
    *("the", "a", "an", "my", "our", "your", "their", "his", "her", "no", "le", "la", "les", "l'", "un", "une", "el"),
    *("los", "las", "il", "der", "die", "das", "ein", "eine", "het", "bir", "的", "の"),
]
_LINKS = ["and", "of", "for", "to", "de", "et", "y", "e", "und", "en", "ve", "和"]
_PARTICLES = ["in", "up", "out", "off"]
_CANDIDATES, _LONGER = 10, 8
_LOOKS = 8
_NOUN_LIKE = 0.3  # the share of a noun's occurrences that stand between an article and a function word


class Text(NamedTuple):
    """Some documents: their words, which of the vocabulary can carry a topic, and each sentence as written."""

    vocabulary: Vocabulary
    content: Bool[np.ndarray, " vocabulary"]
    documents: Documents
    sentences: list[str]


class Phrase(NamedTuple):
    """One candidate for a topic.

    Attributes:
        text: As a sentence of the topic writes it.
        share: Of the topic's sentences, those that have it.
        own: Of the sentences that have it, the topic's.
        noun: From 0 to 1, how much it stands as a noun does.
        proper: Whether it always has a capital.
    """

    text: str
    words: int
    share: float
    own: float
    noun: float
    proper: bool


class Phrases:
    """Runs of one or two content words, two with a link between ("value for money"), or one with a particle."""

    def __init__(self, text: Text) -> None:
        self._text, documents = text, text.documents
        tokens, sentence = documents.tokens.astype(np.int64), owners(documents.sentence_lengths)
        room = documents.sentence_starts[sentence + 1] - np.arange(len(tokens))
        content = text.content[tokens]
        article, link, particle = (self._among(words)[tokens] for words in (_ARTICLES, _LINKS, _PARTICLES))
        opens = (
            content,
            content & (room > 1) & np.roll(content | particle, -1),
            content & (room > 2) & np.roll(link, -1) & np.roll(content, -2),
        )
        starts = np.concatenate([np.flatnonzero(own) for own in opens])
        lengths = np.repeat([1, 2, 3], [own.sum() for own in opens])
        keys = np.zeros(len(starts), np.int64)
        for step in range(3):
            keys = keys * len(text.vocabulary) + np.roll(tokens, -step)[starts] * (step < lengths)
        _, first, phrase = np.unique(keys, return_index=True, return_inverse=True)
        self._starts, self._lengths = starts[first], lengths[first]

        follows_article = np.roll(article, 1) | (np.roll(article, 2) & np.roll(content, 1))
        closes = (room[starts] == lengths) | ~content[(starts + lengths) % max(len(tokens), 1)]
        as_noun = np.bincount(phrase, follows_article[starts] & closes) / (np.bincount(phrase) + 1)
        self._noun = np.minimum(as_noun / _NOUN_LIKE, 1)
        shape = len(documents.sentence_lengths), len(first)
        self._holds = scipy.sparse.csr_array((np.ones(len(starts), bool), (sentence[starts], phrase)), shape)
        self._totals = self._holds.sum(0)

    def of(self, own: Int[np.ndarray, " own"]) -> list[Phrase]:
        """The phrases that most exceed their expected count in these sentences."""
        if not len(own):
            return []
        holds = self._holds[own]
        counts = holds.sum(0)
        expected = self._totals * len(own) / (self._holds.shape[0] + 1)
        excess: Float[np.ndarray, " phrases"] = (
            counts * np.log(np.maximum(counts / expected, 1.001)) * (0.5 + self._noun)
        )
        used = np.flatnonzero(counts >= min(2, counts.max(initial=1)))
        order = used[np.argsort(-excess[used], kind="stable")]
        chosen = [*order[self._lengths[order] == 1][:_CANDIDATES], *order[self._lengths[order] > 1][:_LONGER]]
        found = []
        for phrase, column in zip(chosen, holds[:, chosen].T.toarray(), strict=True):
            if forms := self._written(phrase, own[column][:_LOOKS]):
                text = max(forms, key=lambda form: (form.islower(), forms.count(form)))
                shares = counts[phrase] / len(own), counts[phrase] / self._totals[phrase]
                found.append(
                    Phrase(text, int(self._lengths[phrase]), *shares, self._noun[phrase], text != text.lower())
                )
        return found

    def _among(self, words: list[str]) -> Bool[np.ndarray, " vocabulary"]:
        listed = np.zeros(len(self._text.vocabulary), bool)
        listed[self._text.vocabulary.encode(words)] = True
        listed[UNKNOWN] = False
        return listed

    def _written(self, phrase: int, sentences: Int[np.ndarray, " some"]) -> list[str]:
        """How these sentences spell it. Nothing if most put punctuation between its words."""
        tokens = self._text.documents.tokens[self._starts[phrase] :][: self._lengths[phrase]]
        words = (re.escape(self._text.vocabulary.words[token]).replace("'", "['’]") for token in tokens)
        pattern = re.compile(f"(?<![a-z]){'[ -]?'.join(words)}(?![a-z])", re.IGNORECASE)
        matches = (pattern.search(readable(self._text.sentences[number])) for number in sentences)
        forms = [match[0] for match in matches if match]
        return forms if len(forms) > len(sentences) / 2 else []
