import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from hintjax.analysis.estimates import estimates
from hintjax.analysis.intervals import p_values
from hintjax.analysis.mentions import TONES
from hintjax.analysis.sides import tones_by_contribution
from hintjax.data.targets import fit_target
from tests.made_up_mentions import NONE, RATING, SECTIONS, TAGS, YES_NO, drawn, headings_of, mentions_of

SHARES, AMOUNTS = ("reach", "praised", "criticised"), ("gain", "cost")


def measured(mentions, topics, by=()):
    headings = [{"topic": topic, "name": str(topic), "words": [], "paper_score": {}} for topic in range(topics)]
    return estimates(mentions, headings, by)


def values(topic, names):
    return {name: topic[name]["value"] for name in names}


def tones(mentions):
    """As a model with no tone of its own reads them."""
    found = tones_by_contribution(mentions.target, mentions.contribution, mentions.trained.scores)
    return [TONES[tone] for tone in found.argmax(-1)]


def test_a_topic_that_half_love_and_half_hate_has_no_impact_but_a_gain_and_a_cost():
    writers = np.arange(2000)
    food = measured(mentions_of(RATING, 4000, writers, [0] * 2000, [1.0, -1.0] * 1000), 1)[0]
    assert food["impact"]["rating"]["value"] == pytest.approx(0)
    assert values(food, SHARES) == {"reach": 0.5, "praised": 0.25, "criticised": 0.25}
    assert values(food, AMOUNTS) == pytest.approx({"gain": 0.25, "cost": 0.25}, abs=1e-3)
    assert (food["reach"]["low"], food["reach"]["high"]) == pytest.approx((0.4845, 0.5155), abs=1e-4)  # Wilson's


def test_impact_on_classes_is_the_fall_in_the_mean_probability():
    found = measured(mentions_of(YES_NO, 2, [0, 0], [0, 1], [[1, -1], [-0.25, 0.25]]), 1)[0]
    fall = (expit(-1.5) - expit(0.5)) / 2
    assert found["impact"]["yes"]["value"] == pytest.approx(fall)
    assert found["impact"]["no"]["value"] == pytest.approx(-fall)


def test_a_bare_fact_among_angry_reviews_is_not_praise():
    mentions = mentions_of(RATING, 3, [0, 1, 2], [0, 0, 0], [0.5, 0.9, -0.1], alone=[[3.0], [4.8], [1.1]])
    assert tones(mentions) == ["neither", "praise", "criticism"]


def test_where_most_give_five_stars_three_stars_is_criticism():
    happy = fit_target("rating", ["rating"], [1] + [5] * 19)
    mentions = mentions_of(happy, 2, [0, 1], [0, 0], [-0.5, -0.1], alone=[[2.9], [4.0]])
    assert tones(mentions) == ["criticism", "neither"]


def test_criticism_counts_in_a_document_whose_prediction_is_already_certain():
    assert tones(mentions_of(YES_NO, 1, [0, 0], [0, 1], [[1, -1], [400, -400]])) == ["criticism"] * 2


def test_a_document_that_praises_and_criticises_counts_in_both():
    found = measured(mentions_of(RATING, 1, [0, 0, 0], [0, 0, 0], [0.5, -1.0, -1.0]), 1)[0]
    assert values(found, SHARES) == {"reach": 1, "praised": 1, "criticised": 1}


@pytest.mark.parametrize("target", [SECTIONS, TAGS, NONE])
def test_outcomes_without_an_order_have_no_praise_or_cost(target):
    found = measured(drawn(target, np.random.default_rng(0), np.full((40, 2), 0.5)), 2)[0]
    assert set(found) == {"reach", "impact", "by"}
    assert tuple(found["impact"]) == target.names


def test_rows_without_a_label_count_as_the_others_do():
    mentions = drawn(YES_NO, np.random.default_rng(0), np.full((80, 2), 0.5))
    unlabelled = dataclasses.replace(mentions, labels=np.where(np.arange(80) < 40, mentions.labels, -1))
    same = (*SHARES, "impact")
    for whole, part in zip(measured(mentions, 2).values(), measured(unlabelled, 2).values(), strict=True):
        assert [whole[name] for name in same] == [part[name] for name in same]
        assert part["cost"]["value"] == pytest.approx(part["cost_each"]["value"] * whole["criticised"]["value"])


def test_general_opinion_has_no_cost_and_takes_none_from_its_causes():
    angry = np.repeat(np.arange(1000) < 300, 2)  # everyone who criticises the seats adds "Never again"
    tone = np.where(angry, TONES.index("criticism"), TONES.index("neither"))
    pushes = angry * np.tile([-1.0, 0.0], 1000)
    mentions = mentions_of(RATING, 1000, np.repeat(np.arange(1000), 2), [0, 1] * 1000, pushes, tone=tone)
    seats, verdicts = estimates(mentions, headings_of(["Seats", "Verdicts"], ["Verdicts"])).values()
    assert seats["cost_each"]["value"] == pytest.approx(1, abs=0.01) and seats["costliest"]
    assert verdicts["cost"] == {"value": 0, "low": 0, "high": 0} and not verdicts["costliest"]


def test_with_a_thousand_classes_impact_keeps_those_that_move_most():
    names = [f"c{number}" for number in range(1000)]
    push = np.zeros((2, 1000))
    push[:, 617] = 5
    mentions = mentions_of(fit_target("class", names, names), 2, [0, 1], [0, 0], push, {"shop": ["a", "b"]})
    found = measured(mentions, 1, ["shop"])[0]
    assert (len(found["impact"]), len(found["by"]["shop"][0]["impact"])) == (20, 3)
    assert found["by"]["shop"][0]["impact"]["c617"]["value"] == pytest.approx(found["impact"]["c617"]["value"])


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(1, 70), st.sampled_from([RATING, YES_NO]))
def test_the_groups_make_up_the_whole(seed, documents, target):
    rng = np.random.default_rng(seed)
    shops = rng.choice(["a", "b", ""], documents).tolist()
    mentions = drawn(target, rng, np.full((documents, 2), 0.4), columns={"shop": shops})
    for topic in measured(mentions, 3, ["shop"]).values():
        groups = topic["by"]["shop"]
        assert sum(group["documents"] for group in groups) == documents
        assert all(group["small"] == (group["documents"] < 30) for group in groups)
        assert topic["praised"]["value"] + topic["criticised"]["value"] <= topic["reach"]["value"] + 1e-9
        for name in (*SHARES, *AMOUNTS):
            total = sum(group[name]["value"] * group["documents"] for group in groups)
            assert total / documents == pytest.approx(topic[name]["value"])
            assert all(one[name]["low"] <= one[name]["value"] <= one[name]["high"] for one in (topic, *groups))


def test_a_95_percent_interval_covers_the_truth_about_95_times_in_100():
    """Topics are drawn apart from one another, so each of the 600 is a trial of its own."""
    mentions = drawn(RATING, np.random.default_rng(0), np.full((300, 600), 0.2), push=-0.2)
    truth = {"reach": 0.2, "criticised": 0.2 * stats.norm(-0.2, 0.3).cdf(0), "impact": 0.2 * -0.2}
    found = [topic | {"impact": topic["impact"]["rating"]} for topic in measured(mentions, 600).values()]
    for name, true in truth.items():
        assert 0.92 <= np.mean([topic[name]["low"] <= true <= topic[name]["high"] for topic in found]) <= 0.975, name


def test_a_planted_difference_is_found_and_a_shuffled_column_shows_none():
    rng = np.random.default_rng(0)
    cabin = rng.choice(["economy", "premium", "business", "first"], 1500)
    reach = np.full((1500, 25), 0.15)
    reach[cabin == "business", 3] = 0.27
    shuffled = {f"shuffled {number}": rng.permutation(cabin).tolist() for number in range(60)}
    mentions = drawn(NONE, rng, reach, columns={"cabin": cabin.tolist(), **shuffled})
    found = measured(mentions, 25, list(mentions.columns))

    def differing(by):
        return [(topic, group["value"]) for topic in found for group in found[topic]["by"][by] if group["differs"]]

    assert (3, "business") in differing("cabin")
    assert {topic for topic, _ in differing("cabin")} == {3}
    assert sum(bool(differing(by)) for by in shuffled) <= 5  # 3 in 60 are allowed for; uncorrected, nearly all would


@pytest.mark.parametrize(("count", "size", "in_all", "documents"), [(9, 20, 15, 100), (0, 40, 20, 100), (3, 3, 3, 3)])
def test_the_comparison_is_fishers(count, size, in_all, documents):
    table = [[count, size - count], [in_all - count, documents - size - in_all + count]]
    smaller = min(stats.fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert p_values(*np.array([[count], [size], [in_all]]), documents) == pytest.approx(min(2 * smaller, 1))
