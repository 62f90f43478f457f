import collections
import json
from pathlib import Path

import pandas as pd
import pytest

from hintjax.analysis.groups import grouping, kept_columns, usual_groupings
from hintjax.api.inspect import inspect
from hintjax.config import recipe
from hintjax.data import ReadOptions, read_corpus, stream_rows
from hintjax.data.targets.order import better_classes
from hintjax.errors import InputError
from hintjax.text.reader import TextReader

SURVEYS = Path(__file__).parent / "surveys"
RATING = ReadOptions(target="rating")


def read(source, options=RATING, dates=None):
    inspection, decisions = inspect(str(SURVEYS / source), options, dates)
    return inspection.splits["all"], " ".join(decisions)


def kept(source, dates=None):
    split, _ = read(source, dates=dates)
    return kept_columns({name: [row.cells[at] for row in split.rows] for at, name in enumerate(split.columns)}, dates)


def sizes(columns, by):
    groups = grouping(columns, by)
    return dict(zip(groups.values, groups.members.sum(0).tolist(), strict=True))


@pytest.fixture
def rated(write):
    def table(cells, name="a.csv"):
        rows = [(f"Review number {number} of the stay.", cell) for number, cell in enumerate(cells)]
        return write(name, pd.DataFrame(rows, columns=["comment", "rating"]).to_csv(index=False))

    return table


@pytest.mark.parametrize(
    ("name", "rows", "counts", "said"),
    [
        ("rating-missing-code.csv", 120, {None: 8, 99: 0}, "8 rows have a code or words for a missing answer"),
        ("rating-dont-know.csv", 60, {None: 6, 5: 6, 6: 0}, "6 - Don't know"),
        ("totals-row.xlsx", 40, {132: 0, None: 0}, "1 row of totals or averages: totals-row.xlsx, row 42"),
        ("likert-words.csv", 100, {1: 15, 2: 13, 3: 39, 4: 11, 5: 22}, "'Agree' as 4"),
        ("rating-site-wording.csv", 20, {None: 0}, ""),
        ("nps-ends-worded.csv", 40, {0: 6, 10: 4, None: 0}, "--target=nps"),
        ("repeated-rows.csv", 40, {None: 0}, "80 rows repeating an earlier row"),
        ("filtered-rows.xlsx", 30, {None: 0}, "20 hidden rows"),
        ("non-answers.csv", 150, {None: 0}, "60 non-answers, such as 'Nothing to add'"),
        ("boilerplate.csv", 140, {None: 0}, "such as 'This message is confidential"),
        ("several-questions.csv", 40, {None: 0}, "'What should we improve?', 'Other comments' is an open question"),
        ("liked-disliked.csv", 150, {None: 0}, "'liked', 'disliked'"),
        ("json-wrapped.json", 20, {None: 0}, ""),
        ("dates-relative.csv", 48, {None: 0}, "7 cells, such as '7 days ago'"),
    ],
)
def test_a_survey_gives_its_rows_and_says_what_was_decided(name, rows, counts, said):
    split, decisions = read(name)
    found = collections.Counter(row.label for row in split.rows)
    assert (len(split.rows), {label: found[label] for label in counts}) == (rows, counts)
    assert said in decisions


def test_the_mean_leaves_out_the_code_for_a_missing_answer():
    assert pd.Series([row.label for row in read("rating-missing-code.csv")[0].labelled]).mean().round(2) == 3.2


def test_encodings_and_headings(write):
    assert "hızlı" in read("turkish-cp1254.csv")[0].rows[0].text
    assert len(read("folder-one-latin1-byte", ReadOptions())[0].rows) == 6
    split, _ = read("questions-as-headings.csv", ReadOptions())
    assert (len(split.rows), split.stream.chosen.label_column) == (80, "Would you stay again?")
    pounds = write("a.csv", "text,label\r\nCost £40,neg\r\nFine,pos\r\n".encode("cp1252"))
    assert read(pounds, ReadOptions())[0].rows[0].text == "Cost £40"


@pytest.mark.parametrize("first", ["'text','label'", "text,label"])
def test_single_quotes_around_every_cell_are_not_text(first, write):
    path = write("a.csv", f"{first}\n'It''s fine','pos'\n'Slow desk','neg'\n'Cold room','neg'\n")
    assert [(row.text, row.label) for row in read(path, ReadOptions())[0].rows[:1]] == [("It's fine", "pos")]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("Sehr unzufrieden|Unzufrieden|Weder noch|Zufrieden|Sehr zufrieden|Weiß nicht", [1, 2, 3, 4, 5, None]),
        ("Stimme überhaupt nicht zu|Stimme eher nicht zu|Stimme eher zu|Stimme voll und ganz zu", [1, 2, 3, 4]),
        ("Pas du tout d'accord|Plutôt pas d’accord|Plutôt d'accord|Tout à fait d'accord", [1, 2, 3, 4]),
        ("En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo", [2, 3, 4, 5]),
        ("Not at all likely|Not so likely|Somewhat likely|Very likely|Extremely likely", [1, 2, 3, 4, 5]),
        ("Poor|Fair|Good|Very good|Excellent", [1, 2, 3, 4, 5]),
        ("非常不满意|不满意|一般|满意|非常满意", [1, 2, 3, 4, 5]),
        ("Very dissatisfied|2|3|4|Very satisfied", [1, 2, 3, 4, 5]),
        ("4.0 of 5 bubbles|Bewertet mit 3 von 5 Sternen|Rating: 2|5,0 su 5 stelle", [4, 3, 2, 5]),
        ("1|2|3|4|5|-99|98", [1, 2, 3, 4, 5, None, None]),
        ("1|2|3|4|5|9", [1, 2, 3, 4, 5, None]),
        ("1|2|3|4|5|7|9", [1, 2, 3, 4, 5, 7, 9]),
        ("12|45|99|70|3", [12, 45, 99, 70, 3]),
    ],
)
def test_scales_of_other_words_and_codes(cells, labels, rated):
    assert [row.label for row in read(rated(cells.split("|") * 5))[0].rows] == labels * 5


def test_a_point_that_has_no_known_place_stops_the_reading(rated):
    with pytest.raises(InputError, match=r"'Meh' has no known place .* --order"):
        read(rated(["Poor", "Meh", "Fair", "Good", "Excellent"] * 5))


def test_words_order_classes_and_dont_know_is_never_the_best():
    assert better_classes(("Agree", "Disagree", "Neither agree nor disagree"), None) == (1, 0, 0.5)
    assert better_classes(("1 - Bad", "2 - Good", "3 - Don't know"), None) is None


@pytest.mark.parametrize(
    ("name", "cells", "labels"),
    [
        ("likert-words.csv", ["Agree", "Disagree"], [4, 2]),
        ("rating-missing-code.csv", ["99", "99", "4"], [None, None, 4]),
        ("rating-dont-know.csv", ["6", "5"], [None, 5]),
        ("rating-site-wording.csv", ["8/10", "4/5", "6/10"], [None, 4, None]),
    ],
)
def test_a_later_file_is_read_on_the_scale_of_training(name, cells, labels, rated):
    chosen = read_corpus(str(SURVEYS / name), RATING).chosen
    stream = stream_rows(rated(cells), RATING, labels="optional", prefer=chosen)
    assert [row.label for row in stream.rows] == labels


@pytest.mark.parametrize("last", ["Gesamt,", ",20", "Average,3.33", ",3.3"])
def test_totals_are_nobody_but_an_average_review_is_somebody(last, write):
    rows = "Fine stay,4\nAverage,3\nGood,5\nGood,5\nBad stay,1\nCold room,2\n"
    assert [row.label for row in read(write("a.csv", f"review,rating\n{rows}{last}\n"))[0].rows] == [4, 3, 5, 5, 1, 2]


def test_a_row_of_totals_is_found_where_the_rating_comes_first(write):
    split, decisions = read(write("a.csv", "rating,review\n4,Fine stay\n5,Good\n1,Bad stay\n3,Cold room\n13,Total\n"))
    assert ([row.label for row in split.rows], "1 row of totals" in decisions) == ([4, 5, 1, 3], True)


def test_a_remark_that_every_row_has_is_no_open_question(write):
    rows = "".join(f"The pool on day {n},The bed in room {n},{1 + n % 5},checked\n" for n in range(12))
    split, _ = read(write("a.csv", f"liked,disliked,rating,Remarks\n{rows}"))
    assert split.stream.chosen.text_columns == ("liked", "disliked")


def test_a_stored_run_of_an_earlier_release_finds_the_rows_that_it_had():
    as_then = ReadOptions(target="rating", as_written=True)
    assert len(read("repeated-rows.csv", as_then)[0].rows) == 120
    assert max(row.label for row in read("rating-missing-code.csv", as_then)[0].rows) == 99


def test_those_who_wrote_nothing_count_and_no_model_gets_them(write):
    path = write("a.csv", "review,rating\n" + "".join(f"Stay number {n} was fine,{1 + n % 5}\n,5\n" for n in range(20)))
    corpus = read_corpus(path, RATING)
    learned = corpus.train + corpus.dev + corpus.test
    assert (len(learned), len(corpus.silent), all(row.text for row in learned)) == (20, 20, True)
    assert pd.Series([row.label for row in learned + corpus.silent]).mean() == pd.read_csv(path)["rating"].mean()
    assert len(read_corpus(path, RATING, max_documents=10).silent) == 10


def test_each_answer_has_its_span_and_no_sentence_runs_across_two():
    table, rows = pd.read_csv(SURVEYS / "liked-disliked.csv").fillna(""), read("liked-disliked.csv")[0].rows
    for row, cells in zip(rows, table[["liked", "disliked"]].to_dict("records"), strict=True):
        assert {name: row.text[start:end] for name, start, end in row.answers} == {k: v for k, v in cells.items() if v}
    assert TextReader(recipe())("the pool and\n\nthe wifi").sentence_spans.tolist() == [[0, 12], [14, 22]]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["text", "pros", "cons"], ("pros", "cons")),
        (["title", "pros", "cons", "What is your name?", "Which room?"], ("pros", "cons")),
        (["title", "review"], ("review",)),
        (["review", "Was können wir verbessern?"], ("review", "Was können wir verbessern?")),
    ],
)
def test_open_questions_are_read_once_and_other_columns_are_not(names, expected, write):
    rows = []
    for n in range(30):
        row = dict.fromkeys(["title", "What is your name?"], f"Some Body {chr(97 + n)}")
        row |= {
            "pros": f"kind people on floor {n}",
            "cons": f"long hours in week {n}",
            "Which room?": "Sea view"[: 6 + n % 2],
        }
        row |= {"text": f"{row['pros']}\n{row['cons']}", "review": f"We stayed for {n} nights and slept well."}
        row["Was können wir verbessern?"] = f"Mehr Platz in Zimmer {n}"
        rows.append({name: row[name] for name in names} | {"rating": 1 + n % 5})
    split, _ = read(write("a.json", json.dumps(rows)))
    assert split.stream.chosen.text_columns == expected
    assert len(split.rows[0].answers) == (0 if len(expected) == 1 else len(expected))


@pytest.mark.parametrize("name", ["german-months", "in-a-phrase", "long-zone", "month-only", "year-first-two-digits"])
def test_dates_are_all_read(name):
    columns = kept(f"dates-{name}.csv")
    found = sizes(columns, f"{next(iter(columns))}:month")
    assert list(found) == [f"2024-{month:02}" for month in range(1, 13)]
    assert (found["2024-01"], sum(found.values())) == (4, 48)


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2024年3月4日",
            "2024년 3월 4일",
            "4 de marzo de 2024",
            "Commenté en France le 4 mars 2024",
            "4 марта 2024 г.",
        ),
        *("4 marca 2024", "2024. március 4.", "4 Mart 2024", "4 tháng 3, 2024", "04-Mär-24", "Sent 2024-03-04 by app"),
    ],
)
def test_dates_in_other_languages(cell):
    assert kept_columns({"when": [cell]}) == {"when": ["2024-03-04"]}


def test_months_as_numbers_and_names_that_two_languages_share():
    assert kept_columns({"month": [202401, 202402]}) == {"month": ["2024-01-01", "2024-02-01"]}
    assert kept_columns({"when": ["4 listopada 2024", "1 stycznia 2024"]})["when"][0] == "2024-11-04"
    assert kept_columns({"when": ["4. listopada 2024.", "1. siječnja 2024."]})["when"][0] == "2024-10-04"


def test_an_income_is_not_the_time_axis():
    assert [by.split(":")[0] for by in usual_groupings(kept("income-beside-date.csv")) if ":" in by] == ["visit_date"]


@pytest.mark.parametrize(
    ("name", "dates", "message"),
    [
        ("dates-both-orders.csv", None, "'14/01/2024'.*'01/13/2024'"),
        ("dates-both-orders.csv", "dmy", "'14/01/2024'.*'01/13/2024'"),
        ("dates-half-swapped.xlsx", None, "'2024-02-01'.*'13/01/2024'.*--dates=dmy"),
        ("dates-half-swapped.xlsx", "mdy", "--dates=mdy does not fit '13/01/2024'"),
    ],
)
def test_dates_in_two_orders_stop_the_reading(name, dates, message):
    with pytest.raises(InputError, match=message):
        read(name, dates=dates)


def test_the_flag_for_dates_is_obeyed(caplog):
    assert list(sizes(kept("dates-half-swapped.xlsx", "dmy"), "date:month")) == ["2024-01", "2024-02", "2024-03"]
    assert kept_columns({"date": ["05/06/07"]}, "ymd") == {"date": ["2005-06-07"]}
    cells = [f"{day}/01/2024" for day in range(13, 30)] + ["01/13/2024"]
    assert kept_columns({"date": cells}, "dmy")["date"][-2:] == ["2024-01-29", None]
    assert "1 cell, such as '01/13/2024'" in caplog.text


def test_each_choice_is_a_group():
    found = sizes(kept("group-multi-select.csv"), "used")
    assert found == pd.read_csv(SURVEYS / "group-multi-select.csv")["used"].str.get_dummies(";").sum().to_dict()
    assert (len(found), found["Pool"]) == (4, 71)
    assert sizes({"used": ["Pool, Gym", "Gym", "Pool", ""]}, "used") == {"Gym": 2, "Pool": 2, "(blank)": 1}


@pytest.mark.parametrize("cells", [["Leeds, UK", "York, UK", "Lyon, France"], ["Yes, often", "Yes", "No", "No, never"]])
def test_a_comma_in_a_name_makes_no_choices(cells):
    assert set(sizes({"answer": cells}, "answer")) == set(cells)


def test_amounts_fall_in_bands_and_codes_do_not():
    ages = pd.read_csv(SURVEYS / "group-ages.csv")["age"]
    expected = pd.cut(ages, [0, 30, 40, 50, 60, 200], right=False).value_counts(sort=False).tolist()
    names = ["under 30", "30 to 39", "40 to 49", "50 to 59", "60 and over"]
    assert list(sizes(kept("group-ages.csv"), "age").items()) == list(zip(names, expected, strict=True))
    assert len(sizes({"store": list(range(20))}, "store")) == 20


def test_the_words_beside_the_numbers_show_that_one_is_best(rated):
    split, decisions = read("scale-one-is-best.csv")
    assert (split.stream.chosen.order, "1 is best and 5 is worst" in decisions) == ("5,1", True)
    assert read(rated(["Sehr gut (1)", "2", "3", "Sehr schlecht (4)"] * 5))[0].stream.chosen.order == "4,1"
    assert read("rating-dont-know.csv")[0].stream.chosen.order is None
    assert better_classes(("1 - Very satisfied", "2 - Neutral", "3 - Dissatisfied"), None) == (1, 0.5, 0)


def test_a_question_is_found_under_its_number_or_in_a_column_of_its_own(write):
    asked = ["What did you like?", "What did you dislike?"]
    marks = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3))
    wide = "".join(f"The pool on day {n},The bed in room {n},{1 + n % 5}\n" for n in range(12))
    split, _ = read(write("a.csv", f"Q1,Q2,rating\n{','.join(asked)},Your rating\n{marks}\n{wide}"))
    assert (split.stream.chosen.text_columns, [one[0] for one in split.rows[0].answers]) == (("Q1", "Q2"), asked)
    long = "".join(f"{asked[n % 2]},The bed in room {n},{1 + n % 5}\n" for n in range(12))
    split, _ = read(write("b.csv", f"question,answer,rating\n{long}"))
    assert [row.answers for row in split.rows[:2]] == [((question, 0, 17),) for question in asked]
