import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.analysis.groups import folded, grouping, identify_people, kept_columns, usual_groupings, with_dates
from hintjax.data.columns.dates import PERIODS, first_day
from hintjax.errors import InputError

DAY = datetime.date(2023, 11, 19)


def groups_of(columns, by):
    found = grouping(columns, by)
    return [found.values[group] for group in found.members.nonzero()[1]]


def days(count, step):
    return [str(DAY + datetime.timedelta(int(number * step))) for number in range(count)]


@pytest.mark.parametrize(
    "cell",
    [
        *("19th November 2023", "Nov 19, 2023", "Sunday, 19 November 2023 at 5pm", "19-Nov-23", "19.11.2023"),
        *("11/19/23 8:05 PM", "2023-11-19", "2023/11/19", "2023-11-19T23:59:00-08:00", "2023-11-19 11:35:52 -0800"),
        *(DAY, datetime.datetime(2023, 11, 19, 8), 45249, "45249.75", 20231119, 1700395200, 1700395200000),
    ],
)
def test_a_date_is_read_as_people_write_it(cell):
    assert with_dates({"date": [cell]}) == {"date": ["2023-11-19"]}


@pytest.mark.parametrize("cell", ["Monday", "May", "12:30", "4/5", "A380", "Economy", "4.5", 45249, 2020, "9" * 50])
def test_what_is_not_a_whole_date_is_not_taken_for_one(cell):
    assert with_dates({"column": [cell]}) == {"column": [cell]}


@given(st.text("0123456789 -/.:,TZ+May٣²", max_size=24) | st.floats() | st.integers(), st.sampled_from(list(PERIODS)))
def test_any_cell_is_a_date_or_counted_as_none(cell, period):
    assert len(groups_of(with_dates({"date": [cell, *days(9, 40)]}, "dmy"), f"date:{period}")) == 10


def test_dates_fall_in_periods_in_order_of_time_and_the_unreadable_are_counted_last():
    columns = {"when": ["2nd January 2021", "soon", "December 2020", None]}
    assert grouping(columns, "when:month").values == ["2020-12", "2021-01", "(no date)"]
    assert groups_of(columns, "when:quarter") == ["2021-Q1", "(no date)", "2020-Q4", "(no date)"]
    assert groups_of(columns, "when:week")[0] == "2020-W53"


@given(st.dates(datetime.date(1960, 1, 1), datetime.date(2090, 1, 1)), st.sampled_from(list(PERIODS)))
def test_a_periods_first_day_is_the_first_in_it(date, kind):
    period = PERIODS[kind](date)
    assert PERIODS[kind](first_day(period)) == period != PERIODS[kind](first_day(period) - datetime.timedelta(1))


def test_one_date_settles_the_order_of_day_and_month_for_its_column():
    assert groups_of({"date": ["03/04/2024", "25/04/2024"]}, "date:month") == ["2024-04", "2024-04"]
    assert groups_of({"date": ["03/04/2024", "03/25/2024", "2024-03-04"]}, "date:month") == ["2024-03"] * 3


def test_where_day_and_month_could_be_either_the_flag_is_named(caplog):
    cells = ["03/04/2024", "05/04/2023"]
    with pytest.raises(InputError, match=r"'03/04/2024' could have .* --dates=dmy or --dates=mdy"):
        grouping({"date": cells}, "date:month")
    assert groups_of({"date": cells}, "date:year")[:2] == ["2024", "2023"]
    assert kept_columns({"date": cells}) == {"date": cells}
    assert "--dates=dmy" in caplog.text
    assert [kept_columns({"date": cells}, order)["date"][0] for order in ("dmy", "mdy")] == ["2024-04-03", "2024-03-04"]


def test_spellings_of_one_value_are_one_group_and_numbers_sort_as_numbers():
    columns = {"Cabin": ["economy ", "Economy", "", "First", "Economy"], "row": [10, "2", 2.0, None, "n/a"]}
    assert groups_of(columns, "cabin") == ["Economy", "Economy", "(blank)", "First", "Economy"]
    assert grouping(columns, "row").values == ["2", "10", "n/a", "(blank)"]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("cabn", "no such column. The columns to group by are 'cabin', 'id'"),
        ("cabin:decade", "no period 'decade'. Choose from year, quarter, month, week"),
        ("cabin:year", "holds no dates; it has 'First'"),
        ("id", "makes 1,001 groups"),
    ],
)
def test_a_wrong_grouping_says_what_would_do(by, message):
    with pytest.raises(InputError, match=message):
        grouping({"cabin": ["First"] * 1001, "id": [f"r{number}" for number in range(1001)]}, by)


def test_groups_and_dates_are_kept_and_nothing_that_points_to_a_person():
    def cycle(*values):
        return [values[number % len(values)] for number in range(60)]

    wanted = {
        "cabin": cycle("First", "Economy", None),
        "Store name": cycle("Leeds", "York"),
        "customer_type": cycle("new", "returning"),
        "app version": cycle("8.12.1", "8.13.0"),
        "posted": days(60, 3),
    }
    unwanted = {
        "userName": cycle("Person A", "Person B"),
        "reviews.username": cycle("Person A", "Person B"),
        "Customer's name (optional)": cycle("Person A", "Person B"),
        "Served by": cycle("Person A", "Person B"),
        "who": ["Anonymous"] * 50 + [f"Person {letter}" for letter in "ABCDEFGHIJ"],
        "reach me": cycle("a@example.com", "b@example.com"),
        "where": cycle("12 Example Street", "7 Sample Rd"),
        "call": cycle("020 7946 0000", "020 7946 0001"),
        "Date of birth": days(60, 200),
        "ticket": list(range(60)),
        "customer_id": cycle(1, 2, 3),
        "title": [f"Review number {number}" for number in range(60)],
        "same": cycle("x"),
        "empty": cycle(None),
    }
    assert kept_columns(wanted | unwanted) == wanted


@pytest.mark.parametrize(("step", "period"), [(3, "year"), (1, "quarter"), (0.2, "month"), (0.02, "week")])
def test_the_usual_period_suits_the_span(step, period):
    assert usual_groupings({"date": days(600, step)}) == (f"date:{period}",)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"a": 30, "b": 10}, {"a": 30, "b": 10}),
        ({"a": 30, "b": 9, "c": 1}, {"a": 30, "Other": 10}),
        ({"other": 40, "a": 30, "b": 1}, {"a": 30, "Other": 41}),
        ({"a": 30, "b": 20, "c": 1}, {"a": 30, "b + Other": 21}),
        ({"a": 3, "b": 2}, {"Other": 5}),
        ({"2021-01-01": 20, "2022-01-01": 30, "2023-01-01": 2}, {"2021": 20, "2022 + Other": 32}),
    ],
)
def test_small_groups_fold_into_one_that_is_not_small(sizes, expected):
    cells = [value for value, size in sizes.items() for _ in range(size)]
    found = folded(grouping({"column": cells}, "column:year" if cells[0][0].isdigit() else "column"))
    assert dict(zip(found.values, found.members.sum(0), strict=True)) == expected
    assert found.dated == (2 if found.period else 0)


@pytest.mark.parametrize(
    ("ids", "column", "expected"),
    [
        ([1, 2, 3], None, False),
        (["review-1", "review-22"], "review_id", False),
        ([1, 2, 3], "Employee ID", True),
        (["user1", "user2"], "id", True),
        (["a1@example.com", "a2@example.com"], "id", True),
        (["07700900123", "07700900124"], "id", True),
        (["Person A", "Person B"], "id", True),
        ([f"{letter}87" for letter in "abcdef"], "id", True),
    ],
)
def test_only_serial_numbers_are_taken_for_nobodys(ids, column, expected):
    assert identify_people(ids, column) == expected


def test_further_scores_are_usual_groupings_only_where_there_is_no_other():
    scores = {"seat": ["1", "2", "3", "n/a"] * 10}
    assert usual_groupings(scores) == ("seat",)
    assert usual_groupings(scores | {"cabin": ["First", "Economy"] * 20, "date": days(40, 0)}) == ("cabin",)
