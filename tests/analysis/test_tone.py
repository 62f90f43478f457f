import numpy as np
import pytest

from hintjax import HintTopics
from hintjax.analysis.answers import notes_of
from hintjax.analysis.mentions import CRITICISM, NEITHER, PRAISE
from hintjax.analysis.scale import class_places, document_tones, good_end
from hintjax.analysis.tone import Tone, fit_tone, listed_words, written_clauses
from hintjax.data import Row
from hintjax.text.documents import Documents

WRITTEN = np.arange(300) % 3
VOCABULARY = ("it", "not", "wasn't", "lovely", "rudely", "bad", "bril", "naff")


def vectors_of(tones, seed, shift=0.0):
    """Each tone has 16 of the 64 axes. `shift` moves a whole corpus along the others, as its trade does."""
    vectors = np.random.default_rng(seed).normal(size=(len(tones), 64)) + 1.5 * np.eye(4).repeat(16, axis=1)[tones]
    return (vectors + shift * (np.arange(64) >= 48)).astype(np.float32)


def clauses_of(*documents):
    """Each document is a list of clauses, made of `VOCABULARY`."""
    return Documents.of_ids([[list(map(VOCABULARY.index, one.split())) for one in own] for own in documents])


def fitted(vectors, clauses, english=True):
    return fit_tone(vectors_of(WRITTEN, 2), WRITTEN, listed_words(VOCABULARY, english), vectors, clauses)


@pytest.mark.parametrize(
    ("count", "shares"), [(900, [0.4, 0.3, 0.3]), (20, [0.4, 0.3, 0.3]), (900, [0.97, 0.03, 0]), (900, [0, 0, 1])]
)
def test_tone_is_found_whatever_the_corpus_holds(count, shares):
    tones = np.random.default_rng(0).choice(3, count, p=shares)
    vectors, clauses = vectors_of(tones, 1, shift=0.5), clauses_of(*[["it", "it"]] * (count // 2))
    found = fitted(vectors, clauses).probabilities(vectors, clauses)
    np.testing.assert_allclose(found.sum(1), 1, rtol=1e-5)
    assert np.mean(found.argmax(1) == tones) >= 0.95


@pytest.mark.parametrize("only", [PRAISE, CRITICISM, NEITHER])
def test_a_corpus_of_one_tone_still_knows_the_others_in_new_text(only):
    clauses = clauses_of(*[["it"]] * 300)
    tone = fitted(vectors_of(np.full(300, only), 1), clauses)
    assert np.mean(tone.probabilities(vectors_of(WRITTEN, 3), clauses).argmax(1) == WRITTEN) >= 0.95


def test_the_rest_of_its_document_tips_a_clause_between_praise_and_criticism_only():
    tone = Tone(np.eye(3), np.zeros(3), np.array(0.25), *listed_words(VOCABULARY, english=False))
    found = tone.probabilities(np.array([[0.0, 0, 0], [0, 8, 0], [0, 0, 0]]), clauses_of(["it", "it"], ["it"]))
    tipped = 2 / 3 * np.array([1, np.e]) / (1 + np.e)
    np.testing.assert_allclose(found[[0, 2]], [[*tipped, 1 / 3], [1 / 3] * 3], rtol=1e-6)


@pytest.mark.parametrize(
    ("clause", "scores"),
    [
        ("lovely", [1, 0, 0]),
        ("rudely", [0, 3, 0]),
        ("bad bad bad", [0, 3, 0]),
        ("wasn't lovely", [0, 2, 0]),
        ("not it it it lovely", [0, 2, 0]),
        ("not it it it it lovely", [1, 0, 0]),
        ("not bad", [0, 0, 0]),
        ("it", [0, 0, 0]),
    ],
)
def test_a_listed_word_counts_once_and_a_negation_in_its_own_clause_turns_it(clause, scores):
    words = listed_words(VOCABULARY, english=True)
    np.testing.assert_array_equal(words.found_in(clauses_of(["it not", clause])) @ words.scores, [[0, 0, 0], scores])


def test_the_english_list_is_not_used_on_other_languages():
    assert not listed_words(VOCABULARY, english=False).scores.any()


def test_a_corpus_teaches_its_own_words():
    clauses = clauses_of(*[[("it bril", "it naff", "it")[tone]] for tone in WRITTEN])
    tone = fitted(vectors_of(WRITTEN, 1), clauses, english=False)
    between = vectors_of(WRITTEN, 1)[WRITTEN != NEITHER].mean(0)
    found = tone.probabilities(np.array([between, between]), clauses_of(["it bril"], ["it naff"]))
    assert found[0, PRAISE] > 0.8 and found[1, CRITICISM] > 0.8


def lent_by_question(*clauses):
    """The tones of an answer to "What could we do better?", whose clauses the classifier takes for plain facts."""
    text = ", ".join(clauses)
    row = Row(0, text, None, "row 0", answers=(("What could we do better?", 0, len(text)),))
    spans = np.array([(text.index(clause), text.index(clause) + len(clause)) for clause in clauses])
    return notes_of([row], spans, np.array([len(clauses)]), ()).lent(np.tile([0.05, 0.05, 0.9], (len(clauses), 1)))


def test_a_question_lends_its_tone_to_a_short_answer_and_not_to_the_facts_of_a_story():
    assert lent_by_question("The car park").argmax(1).tolist() == [CRITICISM]
    assert lent_by_question("I came in May", "then in June", "and once with my son").argmax(1).tolist() == [NEITHER] * 3


def test_finding_no_fault_is_praise_whatever_the_question_lends():
    np.testing.assert_array_equal(lent_by_question("You couldn't have done better"), [[1, 0, 0]])


UNSEEN = {  # model-written, and not among the shipped clauses
    "praise": [
        "The optician was wonderfully patient.",
        "I have not had one moment of trouble with this kettle.",
        "They could not have been kinder to my nan.",
        "Many thanks to the removal men.",
        "The boots arrived early.",
    ],
    "criticism": [
        "The zip broke on the second day.",
        "The librarian was not at all helpful.",
        "It would be good if the gates opened earlier.",
        "We waited ninety minutes for a tow truck.",
        "The changing rooms are a bit grubby.",
    ],
    "neither": [
        "We drove down on the Friday.",
        "I sprained my ankle playing football.",
        "Glasgow to Milan.",
        "The insurer announced that it will sell its Asian business next year.",
        "I bought the green one for my niece.",
    ],
}


def test_the_default_encoder_reads_negations_wishes_and_plain_facts(default_encoders):
    expected = {text: tone for tone, texts in UNSEEN.items() for text in texts}
    assert not expected.keys() & set(written_clauses(False)[0])
    model = HintTopics().fit(list(expected))
    found = [record["sentences"][0]["mentions"][0]["tone"] for record in model.explain(list(expected))]
    misses = {text: tone for text, tone in zip(expected, found, strict=True) if tone != expected[text]}
    assert len(misses) <= 2 and set(misses.values()) <= {"neither"}, misses  # an opinion told as a bare fact is hard


def test_the_written_clauses_are_distinct_and_balanced():
    (english, tones), (every, _) = written_clauses(False), written_clauses(True)
    assert len(set(every)) == len(every) > len(english) >= 1400 and all(every)
    assert np.bincount(tones).min() > len(tones) / 4


def test_a_document_without_clauses_has_no_tone():
    found = document_tones(np.eye(3), np.array([0, 0, 2]), 3)
    np.testing.assert_array_equal(found, [[0.5, 0.5, 0], [np.nan] * 3, [0, 0, 1]])


def drawn(labels, *by_class):
    random = np.random.default_rng(0)
    return np.array([random.dirichlet(5 * np.array(by_class[label])) for label in labels])


LABELS = np.arange(200) % 2
ANGRY, GLAD, FACTUAL = (0.1, 0.7, 0.2), (0.7, 0.1, 0.2), (0.1, 0.1, 0.8)


def test_the_good_end_is_where_the_praise_is():
    tones, scores = drawn(LABELS, ANGRY, GLAD), np.where(np.arange(200) < 9, np.nan, LABELS)
    assert (good_end(tones, scores), good_end(tones, -scores)) == ("high", "low")
    assert good_end(tones, np.random.default_rng(0).permutation(scores)) == "unclear"
    assert good_end(drawn(LABELS, FACTUAL, FACTUAL), scores) == "none"


@pytest.mark.parametrize(
    ("by_class", "places"),
    [((GLAD, ANGRY), (1, 0)), ((ANGRY, GLAD), (0, 1)), ((ANGRY, FACTUAL), None), ((GLAD, GLAD), None)],
)
def test_classes_have_an_order_only_if_both_tones_show_it(by_class, places):
    assert class_places(drawn(LABELS, *by_class), LABELS, 2) == places
