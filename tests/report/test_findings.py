import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.data.targets import fit_target
from hintjax.report.findings import findings
from hintjax.report.units import Units, percent, rounded_parts, signed
from tests.made_up_mentions import NONE, RATING, SECTIONS, YES_NO, drawn, mentions_of, topics_of

NAMES = ["cancellations", "food", "crew", "verdicts"]


def found_in(mentions, by=()):
    return findings(topics_of(mentions, NAMES, by, general=["verdicts"]), mentions)


def test_the_first_sentences_say_what_costs_and_earns_most_and_leave_general_opinion_out():
    topic = np.repeat([0, 1, 2, 3], [40, 10, 20, 30])
    found = found_in(mentions_of(RATING, 100, range(100), topic, np.array([-1, -0.5, 1, -2])[topic]))
    cost, others, gain = found["sentences"]
    assert cost.startswith("Criticism of “cancellations” costs most: it takes 0.40 stars (0.3")
    assert cost.endswith("off the mean rating, and 40% of the 100 documents criticise it.")
    assert others == "Next comes “food” (0.05 stars; 10% criticise it)."
    assert gain.startswith("Praise of “crew” earns most: it adds 0.20 stars")
    assert (found["ranked"], found["general"]) == ([0, 1, 2], [3])


def test_two_costs_that_overlap_are_not_told_apart():
    found = found_in(mentions_of(RATING, 50, range(21), [0] * 11 + [1] * 10, [-1] * 21))
    assert found["sentences"][1].endswith("too close to be sure of their order.")


@pytest.mark.parametrize("target", [SECTIONS, NONE])
def test_without_an_order_topics_rank_by_how_many_raise_them(target):
    found = found_in(drawn(target, np.random.default_rng(0), np.tile([0.1, 0.5, 0.3, 0.9], (200, 1))))
    assert found["ranked"] == [1, 2, 0]
    assert found["sentences"][0].startswith("“food” is raised most")


def test_a_rise_among_the_unhappy_is_said_and_a_mere_rise_in_unhappiness_is_not_put_down_to_them():
    year = np.repeat([2016, 2017, 2022, 2023], 400)
    place = np.tile(np.arange(400), 4)
    unhappy = place < np.where(year < 2020, 100, 300)
    cancelled = np.flatnonzero(place < np.where(year < 2020, 12, 99))
    hungry = np.flatnonzero(unhappy & (place % 2 == 0))
    topic = [0] * len(cancelled) + [1] * len(hungry)
    mentions = mentions_of(YES_NO, 1600, [*cancelled, *hungry], topic, [[1, -1]] * len(topic), {"year": list(year)})
    columns = {"date": [f"3rd May {one}" for one in year]}
    found = found_in(dataclasses.replace(mentions, labels=1 - unhappy, columns=columns), ["date:year"])
    assert found["sentences"][-1] == (
        "Among the “no” documents, the share that raise “cancellations” rose from 12% (2016 to 2017) to 33% "
        "(2022 to 2023)."
    )
    assert [change["among"] for change in found["changes"] if change["topic"] == 1] == [None]


def test_a_peak_and_a_group_are_called_out_but_no_small_or_blank_group():
    rng = np.random.default_rng(0)
    month = rng.integers(1, 10, 1500)
    cabin = rng.choice(["Economy", "Business", "First", ""], 1500, p=[0.5, 0.34, 0.01, 0.15])
    reach = np.full((1500, 4), 0.1)
    reach[month == 4, 0] = reach[cabin == "Business", 1] = reach[cabin == "", 2] = reach[month > 5, 3] = 0.4
    reach[cabin == "First", 2] = 1
    columns = {"date": [f"2024-0{one}-01" for one in month], "cabin": cabin.tolist()}
    changes = found_in(drawn(NONE, rng, reach, columns=columns), ["date:month", "cabin"])["changes"]
    assert {(one["topic"], one["after"]["name"]) for one in changes} == {(0, "2024-04"), (1, "Business")}


def test_a_rise_that_lasts_is_told_before_a_larger_peak_that_is_over():
    year = np.repeat([2020, 2021, 2022, 2023], 300)
    reach = np.full((1200, 4), 0.1)
    reach[year == 2021, 0], reach[year > 2021, 1] = 0.8, 0.3
    mentions = drawn(NONE, np.random.default_rng(0), reach, columns={"date": [f"{one}-01-01" for one in year]})
    assert [change["topic"] for change in found_in(mentions, ["date:year"])["changes"]] == [1, 0]


def test_the_turning_point_of_a_large_table_is_the_true_one():
    """Every turning point near the true one has a p-value of 0.0."""
    year = np.repeat(np.arange(2018, 2024), 2_000)
    raising = np.flatnonzero(np.arange(len(year)) % 20 < np.where(year < 2022, 1, 19))
    mentions = mentions_of(NONE, len(year), raising, [0] * len(raising), [], {"date": [f"{one}-01-01" for one in year]})
    topics = [topics_of(mentions, NAMES[:1])[0] | {"by": {"date:year": []}}]
    (change,) = findings(topics, mentions)["changes"]
    assert change["sentence"].endswith("rose from 5% (2018 to 2021) to 95% (2022 to 2023).")


def test_a_column_that_restates_the_label_is_not_the_headline():
    place = np.arange(200)
    columns = {"recommends": np.where(place < 100, "no", "yes").tolist(), "cabin": ["First", "Economy"] * 100}
    mentions = mentions_of(
        RATING, 200, [*place[:100], *place[::4]], [0] * 100 + [1] * 50, [-1] * 100 + [0] * 50, columns
    )
    assert found_in(mentions, list(columns))["sentences"][-1] == (
        "Where cabin is “First”, 50% raise “food”, against 0% of the rest."
    )


def test_a_topic_that_is_named_for_a_group_is_told_after_a_smaller_difference():
    team = np.repeat(["Food hall", "Other"], 400)
    reach = np.full((800, 4), 0.1)
    reach[team == "Food hall", :2] = 0.3, 0.9
    mentions = drawn(NONE, np.random.default_rng(0), reach, columns={"team": team.tolist()})
    assert [change["topic"] for change in found_in(mentions, ["team"])["changes"]] == [0, 1]


def test_shuffled_dates_show_no_change():
    rng = np.random.default_rng(0)
    mentions = drawn(YES_NO, rng, np.full((600, 4), 0.2))
    topics = [topic | {"by": {"date:year": []}} for topic in topics_of(mentions, NAMES)]
    alarms = 0
    for _ in range(40):
        columns = {"date": [f"{year}-01-01" for year in rng.integers(2015, 2023, 600)]}
        alarms += bool(findings(topics, dataclasses.replace(mentions, columns=columns))["changes"])
    assert alarms <= 3


def test_units_follow_the_scale():
    assert Units.of(RATING).amount(-0.314) == "0.31 stars"
    assert Units.of(fit_target("rating", ["rating"], [1, 10])).amount(0.314) == "0.31 points"
    assert Units.of(fit_target("rating", ["rating"], [10, 9000])).signed(1234.5) == "+1,234"
    assert Units.of(YES_NO).amount(0.0314) == "3.1 points"


def test_rounding_makes_no_minus_zero_and_no_false_none_or_all():
    assert [signed(value) for value in (-0.004, -0.0, -0.006)] == ["0.00", "0.00", "-0.01"]
    assert [percent(share) for share in (0, 1e-5, 0.004, 0.996, 1)] == ["0%", "<0.1%", "0.4%", ">99%", "100%"]


@given(st.lists(st.floats(-9, 9), max_size=30))
def test_rounded_parts_make_the_rounded_sum(parts):
    rounded = rounded_parts(parts, sum(parts))
    assert sum(rounded) == pytest.approx(round(sum(parts), 2), abs=1e-9)
    assert rounded == pytest.approx(parts, abs=0.0100001)
