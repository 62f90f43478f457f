import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hintjax.text.clauses import cut_clauses
from hintjax.text.segment import Reading, segment
from hintjax.text.vocabulary import build_vocabulary


def cut(text, rules=2):
    return cut_clauses(text, segment(text, Reading(text_rules=rules)))


def clauses(text):
    return [text[start:end] for start, end in cut(text).clause_spans]


@pytest.mark.parametrize(
    "expected",
    [
        ("Lovely crew", ", ", "awful food"),
        ("Great food", " ", "and friendly staff."),
        ("The room was big", " ", "but it was dirty."),
        ("Cheap", "; ", "noisy"),
        ("Good value", " - ", "$5 a night!"),
        ("Great location", ", ", "clean and quiet rooms"),
        ("The room was clean, quiet", " ", "and the staff were kind"),
        ("Nice view (mostly)", ", ", '"free" parking'),
        ("Nice view", " &mdash; ", "hard bed"),
        ("Nice view.", " ", "Hard bed."),
        ("La chambre était propre", " ", "mais le personnel désagréable"),
        ("Das Zimmer war sauber", ", ", "aber das Essen war kalt."),
        ("La comida es buena", " ", "y el servicio es lento"),
        ("Ürün güzel", " ", "ama kargo geç geldi"),
        ("Номер чистый", ", ", "но шумно"),
        ("الغرفة نظيفة", "، ", "الطعام سيء"),
        ("房间很干净", "，", "服务态度太差。"),
        ("房间很干净", "", "但是早餐不好"),
        ("房间很干净", " ", "服务态度太差"),
        ("部屋は綺麗でしたが", "、", "朝食が残念でした。"),
    ],
)
def test_two_statements_are_two_clauses(expected):
    assert clauses("".join(expected)) == list(expected[::2])


@pytest.mark.parametrize(
    "text",
    [
        "The staff were rude, slow and dirty.",
        "rude, slow, and dirty",
        "We paid 1,200 dollars for two nights",
        "Breakfast runs 7 - 10 every day",
        "Unfortunately, the lift was broken.",
        "The food and the service were great",
        "We had the steak and it was awful",
        "The staff were friendly and very helpful",
        "We got nothing but excuses",
        "It was, however, dirty.",
        "O quarto mais bonito do hotel é muito caro",
        "Ma chambre et ma salle de bain",
    ],
)
def test_lists_numbers_and_fragments_stay_whole(text):
    assert clauses(text) == [text]


_PARTS = st.sampled_from(
    ["good food", "bed", " ", ", ", " but ", " and ", ". ", ";", "&amp;", "<br>", "房间", "，", "-"]
)
_TEXTS = st.lists(_PARTS | st.text(max_size=3), max_size=25).map("".join)


@settings(max_examples=60)
@given(_TEXTS, st.sampled_from([1, 2]))
def test_clauses_divide_the_sentences_and_their_spans_hold_their_words(text, rules):
    found = cut(text, rules)
    starts, spans = found.clause_starts, found.clause_spans
    assert {0, *np.cumsum(found.sentence_lengths)} <= set(starts) and (np.diff(starts) > 0).all()
    assert (spans[:, 0] <= found.word_spans[starts[:-1], 0]).all()
    assert (spans[:, 1] >= found.word_spans[starts[1:] - 1, 1]).all()


def test_cuts_survive_choosing_documents_and_deleting_words():
    _, documents = build_vocabulary(map(cut, ["Lovely crew, awful food. Fine.", "", "Big but dirty", "Fine"]), 99)
    assert documents.clause_lengths.tolist() == [2, 2, 1, 1, 2, 1]
    assert documents.by_clause().sentence_counts.tolist() == [3, 0, 2, 1]
    assert documents.select(np.array([3, 3, 1, 2])).clause_lengths.tolist() == [1, 1, 1, 2]
    assert documents.keep_sentences(np.array([True, False, False, True])).clause_lengths.tolist() == [2, 2, 1]
    assert documents.keep_words(~np.isin(np.arange(9), [2, 4, 5])).clause_lengths.tolist() == [2, 1, 2, 1]
    assert documents.merged().first_clauses.tolist() == [0, 3, 5, 6]
