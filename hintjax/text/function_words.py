"""Tells the words that can carry a topic from function words, in whatever language the text is."""

import numpy as np
import regex
import stopwordsiso
from jaxtyping import Bool, Int
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from hintjax.text.segment import normalise
from hintjax.text.vocabulary import Vocabulary

# The English list of stopwords-iso holds "room", "order", "great" and hundreds like them, which reviews are about.
# scikit-learn's is shorter; these are its few content words and its gaps.
_ENGLISH = (ENGLISH_STOP_WORDS - {"bill", "fire", "system", "interest", "mill", "cry", "thick", "thin", "empty"}) | {
    *("did", "does", "doing", "having", "just", "really", "like", "got", "said", "shall", "ca", "wo", "ll", "ve"),
    *("n't", "won't", "ain't", "let's", "dont", "didnt", "doesnt", "im", "ive", "quite", "actually"),
}
_LANGUAGE_SHARE = 0.05
_FUNCTION_SHARE = 0.35
_HAS_MEANING = regex.compile(r"\p{L}.|.\p{L}|[\p{Han}\p{Hangul}]")
_KANA_ENDING = regex.compile(r"\p{Hiragana}{1,2}")


def topic_word_mask(vocabulary: Vocabulary, counts: Int[np.ndarray, " vocabulary"]) -> Bool[np.ndarray, " vocabulary"]:
    """Which words can carry a topic: all but function words, numbers, single letters and marks.

    Stop lists are applied in turn, always the one that covers most of the remaining text, while that is 5% or more,
    so mixed corpora get several. Where none fits, the commonest words stand in: they make up about a third of any
    language's running text.
    """
    words = vocabulary.words
    lists = [_listed(words, language) for language in sorted(stopwordsiso.langs())]
    function, total = np.zeros(len(words), bool), counts[vocabulary.is_word].sum()
    while True:
        best = max(lists, key=lambda listed: counts[listed & ~function].sum())
        if counts[best & ~function].sum() <= _LANGUAGE_SHARE * total:
            break
        function |= best
    if counts[function].sum() < _FUNCTION_SHARE / 2 * total and len(words) > 500:
        function |= np.cumsum(counts * vocabulary.is_word) <= _FUNCTION_SHARE * total
    meaningful = [bool(_HAS_MEANING.search(word)) and not _KANA_ENDING.fullmatch(word) for word in words]
    return vocabulary.is_word & ~function & np.array(meaningful) & np.array([word[-1] != "'" for word in words])


def _listed(words: tuple[str, ...], language: str) -> Bool[np.ndarray, " vocabulary"]:
    if language == "en":
        stems = (word.removesuffix("n't").partition("'")[0] for word in words)
        return np.array([word in _ENGLISH or stem in _ENGLISH for word, stem in zip(words, stems, strict=True)])
    listed = {normalise(word) for word in stopwordsiso.stopwords(language) if word}
    return np.array([word in listed or word.removesuffix("的") in listed for word in words])  # 他的: he + 's
