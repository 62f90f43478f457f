import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from hintjax.text.cleaning import readable, with_tags
from hintjax.text.segment import Reading, normalise, segment
from hintjax.text.splitter import PieceSplitter

RULES = Reading(text_rules=2)
SAME = [
    *((f"I didn{mark}t like it.", "I didn't like it.") for mark in ["´", "`", "’", "ʼ", "\x92", "â€™"]),
    *((f"I didn{mark}t like it.", "I didn't like it.") for mark in ["&#39;", "&#x27;", "&rsquo;", "&amp;#39;"]),
    *((f"The caf{letter} was lovely.", "The café was lovely.") for letter in ["&eacute;", "e\u0301", "Ã©"]),
    *((f"A won{mark}derful film.", "A wonderful film.") for mark in ["\u200b", "\u00ad", "\u200d", "<wbr>"]),
    ("\x1b[32mA wonderful film.\x1b[0m", "A wonderful film."),
    ("A wonderful\u200d film.", "A wonderful film."),
    ('<p style="color:red">A great film.</p>', "A great film."),
    ("<style>p {color: red}</style><!-- bad -->A <a href='x' download>great</a>&nbsp; film.", "A great film."),
    ("Good &amp; kind&lt;br /&gt;Slow", "Good & kind\nSlow"),
    ("See https://example.org/awful-film?bad=1, or www.worst.de.", "See link, or link."),
    ("See awful.co.uk/bad and write to no.good@example.org.", "See link and write to email."),
    ("This film was really not at all\r\ngood, and\r\nI left.", "This film was really not at all good, and I left."),
]


def sliced(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.fixture(scope="module", params=["WordPiece", "BPE", "Unigram"])
def splitter(request):
    model, cut, trainer = {
        "WordPiece": (models.WordPiece(unk_token="?"), pre_tokenizers.BertPreTokenizer(), trainers.WordPieceTrainer),
        "BPE": (models.BPE(), pre_tokenizers.ByteLevel(add_prefix_space=False), trainers.BpeTrainer),
        "Unigram": (models.Unigram(), pre_tokenizers.Metaspace(), trainers.UnigramTrainer),
    }[request.param]
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = cut
    texts = [plain for _, plain in SAME] + [":)"]
    tokenizer.train_from_iterator(texts, trainer(vocab_size=90, special_tokens=["<s>", "</s>"], show_progress=False))
    tokenizer.post_processor = processors.BertProcessing(("</s>", 1), ("<s>", 0))
    return tokenizer, PieceSplitter(tokenizer.to_str(), 128, whole_documents=False)


def test_a_text_has_the_words_and_pieces_of_its_plain_form(splitter):
    for pair in SAME:
        odd, plain = (splitter[1](text, segment(text, RULES)) for text in pair)
        assert odd.words == plain.words
        assert odd.sentence_lengths.tolist() == plain.sentence_lengths.tolist()
        for field in ("ids", "counts", "inside"):
            np.testing.assert_array_equal(getattr(odd.pieces, field), getattr(plain.pieces, field))


def test_a_sentence_has_the_pieces_that_it_would_have_alone(splitter):
    tokenizer, split = splitter
    text = "The caf&eacute; was lovely :)<br>A great film."
    found = split(text, segment(text, RULES))
    alone = [
        tokenizer.encode(part, add_special_tokens=False).ids for part in ("The café was lovely :)", "A great film.")
    ]
    assert [found.pieces.of_words(words).ids.tolist() for words in (np.arange(5), np.arange(5, 8))] == alone
    assert found.pieces.of_words(np.array([4])).inside.any()
    assert split("<br>", segment("<br>", RULES)).pieces.ids.size == 0


def test_offsets_index_the_text_as_given():
    text = "<b>I</b> didn&#39;t like the caf&eacute;: http://a.org/x :("
    found = segment(text, RULES)
    assert found.words == ["I", "didn't", "like", "the", "café", "link", ":("]
    assert sliced(text, found.word_spans) == ["I", "didn&#39;t", "like", "the", "caf&eacute;", "http://a.org/x", ":("]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ok:) no :-( <3 :D", ["ok", ":)", "no", ":-(", "<3", ":D"]),
        ("Note:Dull (a):(b) 2<3", ["Note", "Dull", "a", "b", "2", "3"]),
        ("a <b and c> d, R&D; AT&T", ["a", "b", "and", "c", "d", "R", "D", "AT", "T"]),
        ("👩‍⚕️ می‌خواهم", ["👩‍⚕️", "می‌خواهم"]),
        ("见http://a.org/x很好", ["见", "link", "很好"]),
    ],
)
def test_faces_are_words_and_what_only_looks_like_markup_stays(text, words):
    assert segment(text, RULES).words == words


@pytest.mark.parametrize(
    "marked",
    [
        '"The start is great.| The plot is awful.| Avoid it."',
        "The '90s were great.| The plot is awful.| The actors' lines are dull.",
        'It was slow.| (We waited.| Nobody came.)| "Never again."| So we left.',
        '"Is it good?" he asked.| It (the best!) was.',
        "the acting was superb.|the plot was awful!|avoid it",
        "Mr.Smith sent notes.pdf at 3.30 p.m. on Friday...and left.",
        "I have to say that this film was not at all\ngood, and I would never\nrecommend it to my friends.",
        "good food|\nslow service|\n- Clean rooms and a very fine view|\n- Kind staff",
        "Great. :)| Slow. 😡| Fine.",
        "「好。|坏！」|好。",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    text = marked.replace("|", "")
    assert sliced(text, segment(text, RULES).sentence_spans) == [part.strip() for part in marked.split("|")]


def test_the_first_rules_read_as_release_one_did():
    found = segment('"I didn&#39;t. See http://a.org :)"', Reading(text_rules=1))
    assert (found.words, len(found.sentence_spans)) == (["I", "didn", "t", "See", "http", "a", "org"], 1)


def test_a_quotation_is_shown_as_typed_but_for_references_and_line_breaks():
    assert (
        readable("The <b>caf&eacute;</b> — it’s &lt;3<br />\nRoom: <none>") == "The <b>café</b> — it’s <3 Room: <none>"
    )


def test_a_sentence_is_shown_with_the_tags_at_its_ends():
    text = "<b>Great</b> food. <i>Slow service.</i><br>It showed <b>"
    shown = [text[slice(*with_tags(text, *span))] for span in segment(text, RULES).sentence_spans.tolist()]
    assert shown == ["<b>Great</b> food.", "<i>Slow service.</i>", "It showed <b>"]


def test_endless_combining_marks_are_one_word_and_are_sorted_in_short_runs():
    text = "a" + "\u0301\u0316" * 100_000
    assert normalise(text).count("\u034f") == 200_000 // 256
    found = segment(text, RULES)
    assert (len(found.words[0]), found.word_spans.tolist()) == (30, [[0, len(text)]])
