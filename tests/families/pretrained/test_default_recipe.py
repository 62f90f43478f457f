"""The default recipe itself, with its real encoders. The reviews are model-written and model-labelled."""

import itertools

import pytest

import hintjax
from tests.reviews import assert_adds_up

SUBJECTS = ["The soup", "Our waiter", "The room", "The film", "This hotel", "The flight"]
GOOD = ["was wonderful.", "was a delight.", "made my day.", "deserves five stars.", "exceeded all my hopes."]
BAD = ["was dreadful.", "was a disgrace.", "ruined my day.", "deserves no stars.", "let me down badly."]


@pytest.fixture(scope="module")
def model(default_encoders):
    texts = [" ".join(pair) for pair in itertools.product(SUBJECTS, GOOD + BAD)]
    return hintjax.HintClassifier().fit(texts, (["positive"] * 5 + ["negative"] * 5) * 6)


def test_sixty_rows_teach_it_words_that_it_never_saw_and_negation(model):
    assert model._fitted.model.config.recipe == "pretrained"
    texts = ["I loved it, superb.", "Horrible, I hated it.", "I didn't like it and I wouldn't recommend it."]
    assert model.predict(texts).tolist() == ["positive", "negative", "negative"]


def test_the_word_that_decides_is_the_one_shown(model):
    (why,) = model.explain(["We flew on Tuesday. The crew was horrible on the way home."])
    assert_adds_up(why)
    words = [word for sentence in why["sentences"] for word in sentence["words"]]
    strongest = max(words, key=lambda word: word["contribution"]["negative"])
    assert why["text"][strongest["start"] : strongest["end"]] == "horrible"
