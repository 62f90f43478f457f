import numpy as np
import pytest

from hintjax.text.function_words import topic_word_mask
from hintjax.text.segment import segment
from hintjax.text.vocabulary import UNKNOWN, build_vocabulary, inverse_document_frequency


def topic_words(text):
    vocabulary, documents = build_vocabulary([segment(text)], 10_000)
    mask = topic_word_mask(vocabulary, np.bincount(documents.tokens, minlength=len(vocabulary)))
    return set(np.array(vocabulary.words)[mask])


def test_the_commonest_words_are_kept_and_the_rest_are_unknown():
    vocabulary, documents = build_vocabulary(map(segment, ["rare Tea tea", "cake TEA cake"]), size=2)
    assert vocabulary.words[2:] == ("tea", "cake")
    assert documents.tokens.tolist() == [UNKNOWN, 2, 2, 3, 2, 3]
    assert vocabulary.encode(["Cake", "new"]).tolist() == [3, UNKNOWN]
    np.testing.assert_allclose(inverse_document_frequency(documents, 4)[2:], [1, 1 + np.log(3 / 2)], rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The bill for the room wasn't what we'd thought: 40 pounds!", {"bill", "room", "thought", "pounds"}),
        ("Der Arzt war nicht in der Klinik und ich habe die Rechnung.", {"arzt", "klinik", "rechnung"}),
        ("Je suis dans l'hôpital et le médecin est avec nous.", {"hôpital", "médecin"}),
        ("यह फ़िल्म और इस का संगीत है।", {"फ़िल्म", "संगीत"}),
        ("この映画の音楽はこれでした。", {"映画", "音楽"}),
        ("我们的电影是他的音乐。", {"电影", "音乐"}),
        ("The doctor is in the clinic. Der Arzt ist in der Klinik.", {"doctor", "clinic", "arzt", "klinik"}),
    ],
)
def test_function_words_are_no_topic_words(text, expected):
    assert topic_words(text) == expected


def test_a_language_with_no_stop_list_loses_its_commonest_words():
    letters = "აბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭ"
    rare = [a + b + "ხი" for a in letters for b in letters]
    found = topic_words(" ".join(f"{word} {['და', 'რომ'][n % 2] * (n % 5 < 2)}" for n, word in enumerate(rare)))
    assert not found & {"და", "რომ"}
    assert len(found) > 0.85 * len(rare)
