import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hintjax.errors import InputError
from hintjax.text.segment import ROW_LENGTH, Reading, normalise, segment

TRICKY = [*"aé. !?\n'’<>1/-。好きก่क्ि\u0301\u200d😀🇫🇷\ud800\x00İ‼", "<br />", "Dr. ", "&amp;", "word " * 40, ". A"]
TRICKY += ["&#39;", "&eacute;", "<b>", "\u200b", "Ã©", ":)", "http://a.org", '"', "(", ")", "\r", "ab.cd"]


def sentences(text, reading=Reading()):  # noqa: B008
    return [text[start:end] for start, end in segment(text, reading).sentence_spans]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.text(st.characters()) | st.lists(st.sampled_from(TRICKY), max_size=30).map("".join),
    st.booleans(),
    st.sampled_from([1, 2]),
)
def test_spans_are_ordered_do_not_overlap_and_slice_out_their_words(text, cut, rules):
    found = segment(text, Reading(*(3, 5) * cut, text_rules=rules))
    read, spans = found.cleaned[:2] if found.cleaned else (text, found.word_spans)
    assert [read[start:end] for start, end in spans] == found.words
    assert (found.word_spans[:, 0] < found.word_spans[:, 1]).all()
    assert all(word and normalise(word) for word in found.words)
    for spans in (found.word_spans, found.sentence_spans):
        assert (np.diff([0, *spans.ravel(), len(text)]) >= 0).all()
    assert all(1 <= length <= ROW_LENGTH for length in found.sentence_lengths)
    around = np.repeat(found.sentence_spans, found.sentence_lengths, axis=0)
    assert (around[:, 0] <= found.word_spans[:, 0]).all()
    assert (found.word_spans[:, 1] <= around[:, 1]).all()
    assert len(found.words) + found.unread == len(segment(text, Reading(text_rules=rules)).words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It didn't earn 9/10, or 3.5!!", ["It", "didn't", "earn", "9/10", "or", "3.5", "!!"]),
        ("<b>so-so</b> &amp; dull<br />", ["so", "so", "dull"]),
        ("l’hôpital", ["l’", "hôpital"]),
        ("यह फ़िल्म अच्छी है।", ["यह", "फ़िल्म", "अच्छी", "है"]),
        ("الفِيلمُ جَمِيلٌ", ["الفِيلمُ", "جَمِيلٌ"]),
        ("cafe\u0301 nai\u0308ve", ["cafe\u0301", "nai\u0308ve"]),
        ("这部电影非常好看。", ["这", "部", "电影", "非常", "好看"]),
        ("𠮷とても良い映画DVD", ["𠮷", "とても", "良い", "映画", "DVD"]),
        ("ภาพยนตร์เรื่องนี้ดีมาก", ["ภาพยนตร์", "เรื่อง", "นี้", "ดี", "มาก"]),
        ("ok👩‍⚕️😀", ["ok", "👩‍⚕️", "😀"]),
    ],
)
def test_words_hold_together_in_every_script(text, words):
    assert segment(text).words == words


def test_spellings_of_one_word_count_as_one():
    assert normalise(unicodedata.normalize("NFD", "Café")) == "café"
    assert [normalise(word) for word in ("Didn’t", "İSTANBUL", "ＤＶＤ", "!!!")] == ["didn't", "istanbul", "dvd", "!"]


def test_sentences_end_at_stops_and_line_breaks_but_not_at_titles():
    text = "😀 Dr. Okafor was kind. it was quick<br /><br />Clean rooms\n好。坏！"
    assert sentences(text) == ["😀 Dr. Okafor was kind.", "it was quick", "Clean rooms", "好。", "坏！"]


def test_a_sentence_longer_than_a_row_continues_and_loses_nothing():
    found = segment("word " * 130)
    assert found.sentence_lengths.tolist() == [43, 43, 44]
    assert found.unread == 0


def test_the_papers_cut_counts_what_it_skips():
    found = segment("One two three. Four five six. Seven.", Reading(read_sentences=2, read_words=2))
    assert (found.words, found.unread) == (["One", "two", "Four", "five"], 3)


@pytest.mark.parametrize(("reading", "key"), [(Reading(max_words=5), "words"), (Reading(max_sentences=5), "sentences")])
def test_a_limit_names_the_row_and_the_setting(reading, key):
    with pytest.raises(InputError, match=rf"a.csv, row 3 has 6 {key}.*data.max_{key}"):
        segment("Word\n" * 6, reading, "a.csv, row 3")
