import json
import shutil

import pytest

from hintjax.data import ReadOptions, read_corpus, stream_rows
from hintjax.errors import InputError


def lines(*objects):
    return "".join(json.dumps(value) + "\n" for value in objects)


def test_yelp_keeps_one_and_five_stars_of_health_businesses(write, tmp_path, caplog):
    categories = ["Shopping, Dentists", ["Naturopathic/Holistic"], None, "Health Markets, Food"]
    write(
        "yelp_academic_dataset_business.json",
        lines(*({"business_id": f"b{n}", "categories": c} for n, c in enumerate(categories))),
    )
    visits = [("b0", 5.0), ("b0", 3.0), ("b1", 1), ("b2", 5.0), ("b3", 1.0)]
    reviews = [{"review_id": f"r{n}", "business_id": b, "stars": s, "text": "Seen"} for n, (b, s) in enumerate(visits)]
    write("yelp_academic_dataset_review.json", lines(*reviews))
    rows = stream_rows(f"yelp:{tmp_path}", labels="required").rows
    assert [(row.id, row.label) for row in rows] == [("r0", "pos"), ("r2", "neg")]
    assert "Left out 1 with other stars and 2 of other trades" in caplog.text


def test_yelp_names_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"no yelp_academic_dataset_business\.json"):
        read_corpus(f"yelp:{tmp_path}")


def test_yelps_own_files_are_read(benchmarks):
    labels = [row.label for row in stream_rows(f"yelp:{benchmarks / 'yelp' / 'native'}", labels="required").rows]
    assert (labels.count("neg"), labels.count("pos")) == (2, 19)


def test_guardian_keeps_the_papers_five_sections(write, tmp_path, caplog):
    sections = ["sport", "travel", "politics"]
    rows = "".join(f"{name}/1,A headline,News of {name},{name},{name.title()}\n" for name in sections)
    write("combined_filtered.csv", "id,webTitle,bodyText,sectionId,sectionName\n" + rows)
    assert [(row.id, row.text, row.label) for row in read_corpus(f"guardian:{tmp_path}").train] == [
        ("sport/1", "News of sport", "sport"),
        ("politics/1", "News of politics", "politics"),
    ]
    assert "Left out 1 article of other sections than the paper's five: 'travel'" in caplog.text
    assert len(read_corpus(f"guardian:{tmp_path}", ReadOptions(label_column="sectionId")).classes) == 3


def test_guardians_own_corpus_is_the_same_when_it_is_read_again(write):
    rows = [f"Article {at} of the day,{name}\n" for at, name in enumerate(["sport", "politics", "travel"] * 3)]
    source = "guardian:" + write("combined_filtered.csv", "bodyText,sectionId\n" + "".join(rows))
    assert read_corpus(source, read_corpus(source).chosen).classes == ("politics", "sport")


def test_guardian_reads_tab_separated_splits(write, tmp_path):
    write("train.txt", "The match, at last, was won.\t0\nShares fell on Monday.\t1\nA late goal.\t0\n")
    write("test.txt", "Profits rose again.\t1\n")
    corpus = read_corpus(f"guardian:{tmp_path}")
    assert (len(corpus.train), [(row.text, row.label) for row in corpus.test]) == (3, [("Profits rose again.", "1")])


@pytest.mark.parametrize("packed", [False, True])
def test_eraser_rationales_become_character_spans(packed, write, tmp_path):
    spans = [[{"docid": "a.txt", "start_token": start, "end_token": end}] for start, end in [(5, 7), (1, 2), (3, 3)]]
    write("set/movies/docs/a.txt", "a dull start .\nthen great fun\n")
    write("set/movies/docs/b.txt", "nothing marked")
    marked = {"annotation_id": "a.txt", "classification": "POS", "evidences": spans}
    write("set/movies/test.jsonl", lines(marked, {"annotation_id": "b.txt", "classification": "NEG", "evidences": []}))
    path = shutil.make_archive(tmp_path / "set", "gztar", tmp_path / "set") if packed else tmp_path / "set"
    rows = stream_rows(f"eraser:{path}", labels="required").rows
    assert [(row.id, row.label, [row.text[start:end] for start, end in row.rationales]) for row in rows] == [
        ("a.txt", "POS", ["dull", "great fun"]),
        ("b.txt", "NEG", []),
    ]


def test_erasers_film_reviews_have_their_published_rationales(benchmarks):
    corpus = read_corpus(f"eraser:{benchmarks / 'eraser_movies.tar.gz'}")
    assert (len(corpus.train), len(corpus.dev), len(corpus.test)) == (1_600, 200, 199)
    marked = sum(len(row.text[start:end].split()) for row in corpus.dev for start, end in row.rationales)
    assert marked / sum(len(row.text.split()) for row in corpus.dev) == pytest.approx(0.07, abs=0.005)
