import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.analysis.mentions import CRITICISM, PRAISE
from hintjax.data.targets import fit_target
from hintjax.report.findings import agreement_in_words, findings
from hintjax.report.units import Units, percent, rounded_parts, signed
from tests.made_up_mentions import NONE, NPS, RATING, SECTIONS, YES_NO, drawn, mentions_of, topics_of

NAMES = ["cancellations", "food", "crew", "verdicts"]
GOOD_END = "5 is taken as the good end of the scale, and 1 as the bad."


def found_in(mentions, by=()):
    return findings(topics_of(mentions, NAMES, by, general=["verdicts"]), mentions)


def planted(sizes, pushes, target=RATING, documents=1000):
    """So many documents have each topic, and nothing else moves their scores. A push down is a criticism."""
    topic = np.repeat(np.arange(len(sizes)), sizes)
    push = np.array(pushes, float)[topic]
    scores = np.pad(3 + push, (0, documents - len(topic)), constant_values=3)
    return mentions_of(target, documents, range(len(topic)), topic, push, labels=scores.tolist())


def test_the_first_sentences_say_what_costs_most_and_leave_general_opinion_out():
    found = found_in(planted([400, 200, 200, 100], [-1, -1, 1, 0]))
    cost, others, gain = found["sentences"]
    assert found["headline"] == "“cancellations” costs most"
    assert cost.startswith("Criticism of “cancellations” costs most: it takes 0.40 stars (0.1")
    assert cost.endswith("off the mean rating, and 40% of all 1,000 who answered criticise it.")
    assert others == "Next comes “food” (0.20 stars; 20% criticise it)."
    assert gain.startswith("Praise of “crew” earns 0.20 stars (")
    assert found["notes"] == ["Shares are of all 1,000 who answered; 900 of them wrote something.", GOOD_END]
    assert (found["ranked"], found["general"]) == ([0, 1, 2], [3])


def test_two_costs_that_cannot_be_told_apart_are_about_equal():
    found = found_in(planted([210, 200, 0, 590], [-1, -1, 0, 0]))
    assert found["headline"] == "“cancellations” and “food” cost most, and are about equal"
    assert found["sentences"][1] == "About equal in cost is “food” (0.20 stars; 20% criticise it)."


def test_shuffled_ratings_have_no_costliest_topic_and_no_gain():
    rng = np.random.default_rng(0)
    mentions = drawn(RATING, rng, np.tile([0.6, 0.3, 0.3, 0.3], (500, 1)))
    found = found_in(dataclasses.replace(mentions, labels=rng.permutation(mentions.labels)))
    assert found["headline"] == "No topic’s cost stands out"
    assert [sentence.split(":")[0] for sentence in found["sentences"]] == [
        "No topic’s cost stands out from chance.",
        "“cancellations” is criticised most",
    ]


@pytest.mark.parametrize(("rare", "told"), [(30, True), (9, False)])
def test_a_rare_and_grave_complaint_is_told_unless_hardly_anybody_makes_it(rare, told):
    sentences = found_in(planted([500, rare, 0, 500 - rare], [-0.5, -2, 0, 0]))["sentences"]
    assert (
        any(one.startswith("Criticism of “food” is rarer (3%), but grave: it costs 1.9") for one in sentences) == told
    )
    assert any("grave" in one for one in sentences) == told


def test_a_catch_all_is_ranked_last_and_never_named():
    mentions = planted([450, 300, 0, 250], [-1, -1, 0, 0])
    topics = topics_of(mentions, NAMES, general=["verdicts"], mixed=["cancellations"])
    found = findings(topics, mentions)
    assert (found["headline"], found["ranked"]) == ("“food” costs most", [1, 2, 0])
    assert "cancellations" not in " ".join(found["sentences"])


def test_where_one_is_best_a_complaint_adds_to_the_rating():
    turned = dataclasses.replace(RATING, better=(-1.0,))
    found = found_in(planted([400, 0, 0, 600], [1, 0, 0, 0], turned))
    assert found["sentences"][0].startswith("Criticism of “cancellations” costs most: it adds 0.40 points (0.1")
    assert found["notes"] == ["1 is taken as the good end of the scale, and 5 as the bad."]


def test_nps_is_told_in_its_own_points():
    labels = [3] * 200 + [10] * 800
    mentions = mentions_of(NPS, 1000, range(1000), [0] * 200 + [3] * 800, tone=[CRITICISM] * 1000, labels=labels)
    assert "it takes 40.0 NPS points (" in found_in(mentions)["sentences"][0]


def test_the_costliest_topic_opens_into_its_sub_topics():
    mentions = planted([400, 0, 0, 600], [-1, 0, 0, 0])
    subtopic = [5] * 300 + [4] * 100 + [-1] * 600
    mentions = mentions_of(RATING, 1000, mentions.document, mentions.topic, mentions.contribution, subtopic=subtopic)
    topics = topics_of(mentions, NAMES, general=["verdicts"], subtopics={"cancellations": ["refunds", "notice"]})
    told = "Within “cancellations”, people criticise “notice” (30%) and “refunds” (10%)."
    assert findings(topics, mentions)["sentences"][1] == told
    topics[0]["subtopics"][1]["name"] = "cancellations in general"  # which says nothing more than the topic does
    assert not any(sentence.startswith("Within") for sentence in findings(topics, mentions)["sentences"])


@pytest.mark.parametrize("target", [dataclasses.replace(RATING, better=None), SECTIONS, NONE])
def test_without_a_good_end_there_is_criticism_and_praise_but_no_cost(target):
    topic = np.repeat([0, 1, 1, 2], [100, 50, 150, 20])
    tone = np.repeat([CRITICISM, CRITICISM, PRAISE, PRAISE], [100, 50, 150, 20])
    found = found_in(mentions_of(target, 320, range(320), topic, tone=tone))
    said = [sentence.split(":")[0] for sentence in found["sentences"]]
    assert said == ["“food” is raised most", "“cancellations” is criticised most", "“food” is praised most"]
    assert "cost" not in " ".join([found["headline"], *found["sentences"]])


def test_a_persons_checks_are_told_with_their_interval():
    agreement = {"checks": 100, "random": 60, "topic": {"value": 0.82, "low": 0.71, "high": 0.9}}
    told = "Of 60 clauses drawn at random, a person agreed with the topic of 82% (71 to 90)."
    assert agreement_in_words(agreement) == told
    assert agreement_in_words({"checks": 4, "random": 0}).startswith("A person has checked 4 clauses, but too few")
    assert agreement_in_words(None).startswith("No person has checked")


def test_a_change_is_told_in_corrected_shares():
    cabin = np.repeat(["First", "Economy"], 200)
    mentions = mentions_of(NONE, 400, [*range(80), *range(200, 220)], [0] * 100, columns={"cabin": cabin.tolist()})
    (topic,) = topics_of(mentions, NAMES[:1], ["cabin"])
    topic["corrections"] = {"reach": {"ratio": 1.5, "below": 0.1, "above": 0.1}}
    found = findings([topic], mentions)
    assert found["sentences"][-1] == "Where cabin is “First”, 60% raise “cancellations”, against 15% of the rest."
    assert "Shares are corrected by a person’s checks." in found["notes"]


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


def test_a_part_that_a_sentence_quotes_is_rounded_as_the_sentence_rounds_it():
    parts = [-0.586, -0.347, -0.347]
    assert rounded_parts(parts, sum(parts)) == [-0.58, -0.35, -0.35]
    assert rounded_parts(parts, sum(parts), quoted=[True, False, False]) == [-0.59, -0.34, -0.35]
