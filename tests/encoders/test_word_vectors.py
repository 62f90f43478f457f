import logging
import os
import socket

import numpy as np
import pytest

from hintjax.config.recipes import DEFAULT_VECTORS
from hintjax.encoders.words.tables import TrainingText, word_vectors
from hintjax.errors import InputError
from hintjax.text.function_words import topic_word_mask
from hintjax.text.segment import segment
from hintjax.text.vocabulary import build_vocabulary
from tests.reviews import THEMES, TINY_FLAGS, make_reviews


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


def test_without_the_hub_the_default_falls_back_and_a_named_model_is_refused(reviews, tmp_path, spawn):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {k: v for k, v in os.environ.items() if not k.startswith("HF_") and not k.lower().endswith("_proxy")}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(tmp_path / "hub")}
        command = ["-m", "hintjax", "train", "--config=lstm", f"--data={reviews}", *TINY_FLAGS[1:]]
        command += ["--config.train.max_steps=1"]
        default = spawn(*command, f"--workdir={tmp_path / 'a'}", "--cpu_devices=2", env=env)
        named = spawn(*command, f"--workdir={tmp_path / 'b'}", "--config.data.vectors=hf:some/model", env=env)
        assert "Learning word vectors from the training text instead" in default.communicate()[1]
        assert "--config.data.vectors=corpus" in named.communicate()[1]
    assert (default.returncode, named.returncode) == (0, 2)


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"no vector file nowhere\.txt"):
        word_vectors("nowhere.txt", "corpus", text_of(["soup"]), 0)
