"""Why the score moved, on tables where the reason is known."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from hintjax.analysis.comparison.compare import between, compare, within
from hintjax.analysis.comparison.trend import last_full_periods, score_over_time
from hintjax.data.targets import fit_target, nps
from hintjax.errors import InputError
from hintjax.report.change.terminal import change_text
from hintjax.report.change.wording import waterfall, worded
from tests.made_up_changes import GENERAL, NAMES, SUBTOPICS, survey, years
from tests.made_up_mentions import NONE, NPS, RATING, SECTIONS, TAGS, YES_NO, headings_of

HEADINGS = headings_of(NAMES, GENERAL, SUBTOPICS)
LATER, DATES = years(600, 600)
MORE_ON_SEATS = 0.2 + 0.3 * LATER
LOWEST_IS_BEST = dataclasses.replace(RATING, better=(-1.0,))
MOODS = fit_target("class", ["negative", "neutral", "positive"], ["negative", "neutral", "positive"])
SCORED = {  # each target, a score's label, and a label's figure
    "stars": (RATING, lambda score: float(np.clip(round(score), 1, 5)), float),
    "lowest is best": (LOWEST_IS_BEST, lambda score: float(np.clip(round(6 - score), 1, 5)), float),
    "nps": (NPS, lambda score: float(np.clip(round(2.3 * score), 0, 10)), lambda n: 100 * (n >= 9) - 100 * (n <= 6)),
    "two classes": (YES_NO, lambda score: "yes" if score > 3.2 else "no", lambda label: label == "yes"),
    "three classes": (
        MOODS,
        lambda score: MOODS.names[int(score > 2.8) + int(score > 3.6)],
        lambda label: MOODS.names.index(label) / 2,
    ),
}


def by_year(mentions, headings=HEADINGS):
    return compare(within(mentions, "date", "2020", "2021"), headings)


def causes(parts):
    return [part["name"] for part in parts if part["cause"]]


def holds(estimate, value):
    return estimate["low"] <= value <= estimate["high"]


@pytest.mark.parametrize("kind", SCORED)
@settings(max_examples=8)
@given(
    seed=st.integers(0, 999), sizes=st.tuples(*[st.integers(20, 90)] * 3), silent=st.floats(0, 1), flat=st.booleans()
)
def test_the_parts_add_up_to_the_change_in_the_real_mean(kind, seed, sizes, silent, flat):
    (target, label, figure), (year, dates), rng = SCORED[kind], years(*sizes), np.random.default_rng(seed)
    some = lambda score: None if rng.random() < 0.1 else label(3 if flat else score)  # noqa: E731
    mentions = survey({"date": dates}, 0.2 + 0.2 * year, -0.3 * year, target, some, seed, silent)
    unsure = mentions.chances.copy()
    unsure.data *= rng.random(len(unsure.data))
    found = by_year(dataclasses.replace(mentions, chances=unsure))
    labels = target.decode(mentions.labels)
    means = (
        pd.Series([None if one is None else figure(one) for one in labels], dtype=float)
        .groupby(year)
        .agg(["mean", "count"])
    )
    for side, (mean, count) in zip(("before", "after"), means.to_numpy(), strict=False):
        assert (found[side]["score"], found[side]["documents"]) == pytest.approx((mean, count), abs=1e-6)
    parts = sum(part["change"]["value"] for part in found["topics"])
    assert parts + found["unexplained"]["value"] == pytest.approx(means["mean"][1] - means["mean"][0], abs=1e-6)
    assert parts + found["unexplained"]["value"] == pytest.approx(found["change"]["value"], abs=1e-6)
    for part in found["topics"]:
        whole = pytest.approx(part["change"]["value"], abs=1e-6)
        assert part["of_criticism"] + part["of_praise"] == whole and holds(part["change"], part["change"]["value"])
        assert not part["subtopics"] or sum(one["change"]["value"] for one in part["subtopics"]) == whole
    shown = sum(float(bar.shown) for bar in waterfall(found, target, most=1))
    assert shown == pytest.approx(found["change"]["value"] * (100 if target.in_shares else 1), abs=0.0501)


@pytest.mark.parametrize("kind", SCORED)
def test_more_complaints_are_named_with_their_sub_topic(kind):
    target, label, _ = SCORED[kind]
    found = by_year(survey({"date": DATES}, MORE_ON_SEATS, target=target, label=label))
    assert (
        found["significant"] and not found["improved"] and (found["change"]["value"] > 0) == (kind == "lowest is best")
    )
    assert causes(found["topics"]) == ["Seats"] and causes(found["topics"][0]["subtopics"]) == ["Legroom"]
    assert found["topics"][0]["moved"] == "criticised" and "Verdicts" not in str(found)


def test_a_part_is_the_cost_times_the_rise_and_is_worded_so():
    mentions = survey({"date": DATES}, MORE_ON_SEATS)
    found = by_year(mentions)
    seats, complains = found["topics"][0], np.zeros(len(LATER))
    complains[mentions.document[(mentions.topic == 0) & (mentions.tone == 1)]] = 1
    was, now = complains[LATER == 0].mean(), complains[LATER == 1].mean()
    assert (seats["criticised"]["before"]["value"], seats["criticised"]["after"]["value"]) == (was, now)
    assert seats["of_criticism"] == pytest.approx(was - now, rel=0.06) and holds(found["unexplained"], 0)
    welch = stats.ttest_ind(*(mentions.labels[side == LATER, 0] for side in (1, 0)), equal_var=False)
    assert (found["change"]["low"], found["change"]["high"]) == pytest.approx(welch.confidence_interval(), abs=1e-3)
    words = worded(found, RATING)
    assert words["sentences"][0].startswith(f"The mean rating fell by {-found['change']['value']:.2f} stars (")
    assert f"criticism rose from {was:.0%} to {now:.0%} of documents. Within it, “Legroom”" in words["sentences"][1]
    assert words["headline"].endswith("“Seats” is the clearest reason") and seats["quotes"] == ["on topic 0"]


def test_a_difference_that_could_be_chance_blames_nothing():
    found = by_year(survey({"date": DATES}, MORE_ON_SEATS, shift=0.3 * LATER))
    assert found["topics"] and not found["significant"] and not causes(found["topics"])
    sentences = worded(found, RATING)["sentences"]
    assert "could be chance" in sentences[0] and "Seats" not in str(sentences)


def test_a_fall_with_the_same_texts_is_unexplained():
    found = by_year(survey({"date": DATES}, shift=-LATER))
    assert found["unexplained"]["value"] == pytest.approx(-1, abs=0.06) and not causes(found["topics"])
    assert worded(found, RATING)["sentences"][1].startswith("The texts do not say why")


def test_a_topic_that_grows_does_not_absorb_a_fall_that_has_another_reason():
    level, fallen = (by_year(survey({"date": DATES}, MORE_ON_SEATS, shift=size * LATER)) for size in (0, -2))
    assert fallen["topics"][0]["change"] == pytest.approx(level["topics"][0]["change"], abs=1e-5)


def test_a_catch_all_is_never_a_cause():
    headings = [HEADINGS[0] | {"mixed": True}, *HEADINGS[1:]]
    found = by_year(survey({"date": DATES}, MORE_ON_SEATS), headings)
    assert not causes(found["topics"]) and "together the topics account" in worded(found, RATING)["sentences"][1]


@pytest.mark.parametrize("gap", [1.0, 2.0])
def test_a_change_of_mix_is_said_first(gap):
    economy = np.random.default_rng(1).random(len(LATER)) < 0.3 + 0.4 * LATER
    columns = {"date": DATES, "cabin": np.where(economy, "Economy", "Business").tolist()}
    found = by_year(survey(columns, shift=-gap * economy))
    mix, words = found["mix"], worded(found, RATING)
    assert (mix["column"], mix["group"], mix["leads"], mix["held"]) == ("cabin", "Economy", True, True)
    assert mix["after"] == economy[LATER == 1].mean() and mix["gap"] == pytest.approx(-gap, abs=0.1)
    assert mix["change"]["value"] + mix["within"]["value"] == pytest.approx(found["change"]["value"])
    assert "mix of people" in words["sentences"][0] and "“Economy”" in words["sentences"][0]


def test_a_column_that_restates_the_score_is_no_mix():
    mentions = survey({"date": DATES}, MORE_ON_SEATS)
    scores, noise = mentions.labels[:, 0], np.random.default_rng(0).normal(0, 0.5, len(LATER))
    restated = {
        "recommends": np.where(scores + noise > 3, "yes", "no").tolist(),
        "comfort": np.clip(np.rint(scores + noise), 1, 5).astype(int).astype(str).tolist(),
        "verdict": np.array(["Red", "Amber", "Green"])[np.digitize(scores, (2.5, 3.5))].tolist(),
        nps.COLUMN: np.where(scores + noise > 3, "promoter", "detractor").tolist(),
    }
    assert by_year(dataclasses.replace(mentions, columns=mentions.columns | restated))["mix"] is None


@pytest.mark.parametrize(("target", "label"), [(NONE, None), (SECTIONS, "news"), (TAGS, ("food",)), (RATING, None)])
def test_without_scores_the_shares_of_criticism_are_compared(target, label):
    found = by_year(survey({"date": DATES}, MORE_ON_SEATS, target=target, label=lambda _: label))
    assert found["change"] is found["before"]["score"] is None and found["before"]["documents"] == 600
    (sentence,) = worded(found, target)["sentences"]
    assert sentence.startswith("Criticism of “Seats” rose from") and "→" in change_text(found, target)


def test_two_tables_compare_as_two_periods_do():
    old, new = survey({"date": DATES[:600]}), survey({"date": DATES[600:1000]}, 0.5, seed=1)
    found = compare(between(old, new, ("old.csv", "new.csv")), HEADINGS)
    assert found["change"]["value"] == pytest.approx(new.labels.mean() - old.labels.mean(), abs=1e-6)
    assert causes(found["topics"]) == ["Seats"] and found["after"]["documents"] == 400


@pytest.fixture(scope="module")
def table():
    days = pd.date_range("2019-01-01", "2021-02-10")
    cabins = ["Economy Class", "Premium Economy", "Business, long haul"] * 300
    return survey({"date": days.strftime("%Y-%m-%d").tolist(), "cabin": ["First"] * 4 + cabins[: len(days) - 4]})


@pytest.mark.parametrize(
    ("days", "forms"),
    [
        (365, ["2019", "2019-01..2019-12", "..2019", "2019-Q1 to 2019-Q4"]),
        (181, ["H1 2019", "Jan 2019..June 2019", "2019-01-01..2019-06-30", "2019q1,2019q2"]),
        (28, ["2019-02", "2019/2", "02/2019", "February 2019", "2019-W02..2019-W05"]),
    ],
)
def test_periods_may_be_written_many_ways(table, days, forms):
    assert [within(table, "date", form, "2020..").sides[0].members.sum() for form in forms] == [days] * len(forms)


def test_the_figures_do_not_depend_on_how_a_period_is_written(table):
    one = compare(within(table, "date:year", "2019", "2020-2021"), HEADINGS)
    other = compare(within(table, "Date", "2019-01..2019-12", "2020.."), HEADINGS)
    assert one["topics"] == other["topics"] and one["after"]["name"] == "2020 to 2021"


def test_groups_are_found_by_their_first_words(table):
    sides = within(table, "cabin", "economy, premium", "Business, long haul").sides
    assert [side.name for side in sides] == ["Economy Class and Premium Economy", "Business, long haul"]


@pytest.mark.parametrize(
    ("by", "before", "after", "message"),
    [
        ("date:year", "2015", "2020", r"no document is of that time.*'2021' \(41\), '2020' \(366\)"),
        ("date:year", "2019..2020", "2020-06", "overlap.*'2019'"),
        ("date", "2020..2019", "2021", "ends before it starts"),
        ("date", "2019-13", "2021", "not a period"),
        ("date", "03/04/2019", "2021", "not a period"),
        ("date", "2019", None, "both --before and --after"),
        ("cabin", "Steerage", "Economy", "'Steerage' is not a group.*'Premium Economy'"),
        ("cabin", "Economy", "economy class", "overlap"),
        ("cabin", "Economy..First", "Business,", "no order"),
        ("cabin", "First", "Economy", "First has only 4 documents"),
        ("seat", "A", "B", "no such column.*'cabin'"),
    ],
)
def test_a_bad_side_is_refused_with_what_there_is(table, by, before, after, message):
    with pytest.raises(InputError, match=message):
        within(table, by, before, after)


def test_the_score_over_time_is_each_periods_mean(table):
    periods = score_over_time(table, "date:year")
    means = pd.Series(table.labels[:, 0], dtype=float).groupby([date[:4] for date in table.columns["date"]]).mean()
    assert {one["name"]: one["score"]["value"] for one in periods} == pytest.approx(means.to_dict())
    assert [one["full"] for one in periods] == [True, True, False]


@pytest.mark.parametrize(
    ("dates", "by", "expected"),
    [
        (pd.date_range("2023-01-01", "2023-04-30"), "date:month", ("2023-03", "2023-04")),
        (pd.date_range("2023-01-01", "2023-04-20"), "date:month", ("2023-02", "2023-03")),
        (pd.bdate_range("2023-01-01", "2023-04-30"), "date:month", ("2023-03", "2023-04")),
        (pd.date_range("2023-01-01", periods=3, freq="MS").repeat(10), "date:month", ("2023-02", "2023-03")),
        (pd.date_range("2021-01-01", periods=35, freq="MS").repeat(2), "date:year", ("2021", "2022")),
    ],
)
def test_the_last_two_full_periods_are_the_default(dates, by, expected):
    assert last_full_periods(survey({"date": dates.strftime("%Y-%m-%d").tolist()}), by) == expected
