import logging

import numpy as np
import pytest

from hintjax.config.recipes import DEFAULT_VECTORS
from hintjax.encoders.words.tables import TrainingText, word_vectors
from hintjax.errors import InputError
from hintjax.text.function_words import topic_word_mask
from hintjax.text.segment import segment
from hintjax.text.vocabulary import build_vocabulary
from tests.reviews import THEMES, make_reviews


def text_of(texts):
    vocabulary, documents = build_vocabulary(map(segment, texts), 1000)
    counts = np.bincount(documents.tokens, minlength=len(vocabulary))
    return TrainingText(vocabulary, documents, counts, topic_word_mask(vocabulary, counts))


def cosine(table, text, first, second):
    a, b = table[text.vocabulary.encode([first, second])]
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def test_corpus_vectors_put_words_of_one_theme_together():
    text = text_of(make_reviews(300)[0])
    _, topics = word_vectors("corpus", "corpus", text, 0)
    for theme, words in THEMES.items():
        others = [other[0] for name, other in THEMES.items() if name != theme]
        assert cosine(topics, text, *words[:2]) > 0.3 > max(cosine(topics, text, words[0], word) for word in others)


def test_a_file_gives_its_directions_and_contractions_come_from_their_parts(tmp_path):
    (tmp_path / "v.txt").write_text("soup 1 0 0\nbread 0 2 0\ndid 0 0 1\nn't 0 1 0\n")
    text = text_of(["soup didn't bread"])
    encoder, _ = word_vectors(str(tmp_path / "v.txt"), "encoder", text, 0)
    rows = encoder[text.vocabulary.encode(["soup", "bread", "didn't"])]
    np.testing.assert_allclose(rows / rows[0, 0], [[1, 0, 0], [0, 2, 0], [0, 0.5, 0.5]], atol=1e-6)


def test_vectors_of_another_language_give_way_to_corpus_vectors(tmp_path, caplog):
    (tmp_path / "v.txt").write_text("suppe 1 0\nsofa 0 1\nthe 1 1\n")
    text = text_of(make_reviews(100)[0])
    with caplog.at_level(logging.WARNING, "hintjax"):
        encoder, _ = word_vectors(str(tmp_path / "v.txt"), "corpus", text, 0)
    assert "another language" in caplog.text
    np.testing.assert_array_equal(encoder, word_vectors("corpus", "corpus", text, 0)[0])


def test_the_default_vectors_come_from_the_hub(minilm):
    text = text_of(["The pizza and the pasta were wonderful. The taxi was awful."])
    encoder, _ = word_vectors(DEFAULT_VECTORS, "encoder", text, 0)
    assert cosine(encoder, text, "pizza", "pasta") > cosine(encoder, text, "pizza", "awful") + 0.1


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"no vector file nowhere\.txt"):
        word_vectors("nowhere.txt", "corpus", text_of(["soup"]), 0)
