import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hintjax
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.data.targets import fit_target
from hintjax.report.units import Units
from tests.reviews import OPINIONS, THEMES

SURVEYS = Path(__file__).parents[1] / "data" / "surveys"


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    score = rng.integers(0, 11, 90)
    liked = [f"The {rng.choice(['food', 'staff', 'room'])} was {'great' if one > 6 else 'fine'}." for one in score]
    disliked = [f"The {rng.choice(['wait', 'bill'])} was awful." if one < 7 else None for one in score]
    used = rng.choice(["Pool", "Gym", "Pool;Gym"], 90)
    table = pd.DataFrame({"liked": liked, "disliked": disliked, "nps": score, "used": used})
    table.loc[::3, ["liked", "disliked"]] = None
    return table


def nps_of(scores):
    return 100 * ((scores >= 9).mean() - (scores <= 6).mean())


def test_the_nps_and_every_group_are_those_of_everyone_who_answered(survey, tiny_flags, tmp_path):
    survey.to_csv(tmp_path / "a.csv", index=False)
    run = f"--workdir={tmp_path / 'run'}"
    assert main(["train", f"--data={tmp_path / 'a.csv'}", "--target=nps", run, *tiny_flags]) == 0
    fitted = open_model(tmp_path / "run")
    mentions, by = fitted.analysis.mentions, fitted.topics[0]["by"]
    assert mentions.target.outcome(mentions.labels).mean() == pytest.approx(nps_of(survey["nps"]))
    assert set(mentions.document) == set(survey.index[survey["liked"].notna()])
    kinds = pd.cut(survey["nps"], [-1, 6, 8, 10], labels=["detractor", "passive", "promoter"])
    sizes = {name: {group["value"]: group["documents"] for group in by[name]} for name in by}
    assert sizes == {"NPS group": dict(kinds.value_counts()), "used": dict(survey["used"].str.get_dummies(";").sum())}
    assert fitted.results.metrics["cross_validation"]["documents"] == 60
    assert Units.of(mentions.target).amount(-3.25) == "3.2 NPS points"
    assert main(["audit", run, f"--out={tmp_path / 'audit.jsonl'}"]) == 0
    assert [bool(json.loads(line)["text"]) for line in (tmp_path / "audit.jsonl").read_text().splitlines()] == [
        True
    ] * 60
    assert main(["topics", run, f"--data={tmp_path / 'a.csv'}", f"--out={tmp_path / 'a.xlsx'}"]) == 0


def test_an_estimator_counts_missing_texts_and_predicts_nps_points(survey, tiny):
    model = hintjax.HintRegressor(config=tiny | {"data.target": "nps"})
    model.fit(survey["liked"], survey["nps"])
    assert len(model._fitted.analysis.table) == 90
    assert len(model.audit()) == 60
    great, fine = model.predict(["The food was great.", "The food was fine."])
    assert -100 <= fine < -70 < 0 < great <= 100
    wrote = survey.dropna(subset="liked")
    assert model.score(wrote["liked"], wrote["nps"]) > 0.6


def test_nps_refuses_another_scale(survey):
    with pytest.raises(hintjax.InputError, match=r"from 0 to 10, .* runs from 1 to 5"):
        hintjax.HintRegressor(config={"data.target": "nps"}).fit(survey["liked"], survey["nps"] % 5 + 1)


@pytest.mark.parametrize(
    ("kind", "names", "labels", "expected"),
    [
        ("rating", ["rating"], [1.0, 4.5], [1, 4.5]),
        ("nps", ["rating"], [0.0, 6.0, 7.0, 8.0, 9.0, 10.0], [-100, -100, 0, 0, 100, 100]),
        ("class", ["neg", "neutral", "pos"], ["pos", "neutral", "neg"], [1, 0.5, 0]),
    ],
)
def test_the_outcome_of_each_ordered_target(kind, names, labels, expected):
    target = fit_target(kind, names, labels)
    np.testing.assert_array_equal(target.outcome(target.encode([*labels, None])), [*expected, np.nan])


@pytest.fixture(scope="module")
def asked():
    """Bare answers to two questions, on a scale where 1 is best. Every fifth person wrote nothing."""
    rng = np.random.default_rng(0)
    words = [*THEMES["food"], *THEMES["room"]]
    table = pd.DataFrame({name: [f"The {word}" for word in rng.choice(words, 100)] for name in ("liked", "disliked")})
    table["score"] = rng.integers(1, 6, 100)
    table.loc[table["score"] < 3, "disliked"], table.loc[table["score"] > 4, "liked"] = "Nothing", "Nothing"
    table.loc[::5, ["liked", "disliked"]] = None
    table.loc[1::10, "disliked"] = "n/a"
    return table


def test_a_data_frame_of_questions_lends_their_tones_and_splits_by_them(asked, tiny):
    answers = asked[["liked", "disliked"]]
    model = hintjax.HintRegressor(config=tiny).fit(answers, asked["score"])
    assert model._fitted.model.target.better == (-1,)
    mentions = pd.DataFrame(model.records("mentions"))
    real = mentions[mentions["clause"] != "Nothing"]
    assert set(zip(real["question"], real["tone"], strict=True)) == {("liked", "praise"), ("disliked", "criticism")}
    assert mentions[mentions["clause"] == "Nothing"]["general"].all()
    assert "n/a" not in set(mentions["clause"])
    groups = pd.DataFrame(model.records("groups", by="question"))
    assert dict(zip(groups["value"], groups["documents"], strict=True)) == {"liked": 80, "disliked": 70}
    raised = mentions.groupby(["topic", "question"])["id"].nunique()
    for group in groups.itertuples():
        assert group.reach * group.documents == pytest.approx(raised.get((group.topic, group.value), 0))
    [record] = model.explain(pd.DataFrame({"liked": [None], "disliked": ["The soup"]}))
    assert [(one["question"], one["tone"]) for one in record["sentences"][0]["mentions"]] == [("disliked", "criticism")]
    with pytest.raises(hintjax.InputError, match="one column"):
        model.predict(asked)


@pytest.mark.parametrize(("order", "better"), [(None, (1, 0)), ("no,yes", (0, 1))])
def test_yes_is_worse_where_it_means_a_complaint_unless_the_user_says(order, better, tiny):
    said = [(word, label) for label, words in OPINIONS.items() for word in words]
    texts = [f"The {dish} was {word}." for dish in THEMES["food"] for word, _ in said]
    complained = ["yes" if label == "neg" else "no" for _ in THEMES["food"] for _, label in said]
    model = hintjax.HintClassifier(config=tiny | {"data.order": order}).fit(texts, complained)
    assert model._fitted.model.target.better == better


def test_shared_passages_have_no_mention_in_training_or_after_loading(tiny_flags, tmp_path):
    stamp, footer = (
        "✅ Trip Verified | ",
        " Write to the manager or the cashier or the porter by the tram or by the taxi.",
    )
    own = [f"The {thing} was {word}." for thing in THEMES["food"] + THEMES["room"] for word in ("lovely", "awful")]
    table = pd.DataFrame({"review": [stamp + text + footer * (n % 3 == 0) for n, text in enumerate(own)]})
    table.assign(rating=[5, 1] * 12).to_csv(tmp_path / "a.csv", index=False)
    run, data = f"--workdir={tmp_path / 'run'}", f"--data={tmp_path / 'a.csv'}"
    assert main(["train", data, "--target=rating", run, *tiny_flags]) == 0
    model = hintjax.load(tmp_path / "run")
    assert [one["clause"] for one in model.records("mentions")] == own
    for topics in (model.describe_topics(), model.describe_topics(table["review"])):
        assert sum(topic["documents"] for topic in topics) == len(own)
        assert not {"trip", "verified", "manager", "tram"} & {word for topic in topics for word in topic["words"]}
    [record] = model.explain([stamp + own[0] + footer])
    found = [one for sentence in record["sentences"] for one in sentence["mentions"] if one["topic"] is not None]
    assert [record["text"][one["start"] : one["end"]] for one in found] == own[:1]


def test_the_default_model_reads_bare_answers_by_their_question(default_encoders):
    table = pd.read_csv(SURVEYS / "liked-disliked.csv")[:60]
    model = hintjax.HintRegressor().fit(table[["liked", "disliked"]], table["rating"])
    mentions = pd.DataFrame(model.records("mentions")).query("clause == 'The breakfast'")
    assert dict(zip(mentions["question"], mentions["tone"], strict=True)) == {
        "liked": "praise",
        "disliked": "criticism",
    }
    assert all(topic["cost"]["value"] > 0 for topic in model.describe_topics() if not topic["general"])


@pytest.mark.parametrize(
    ("name", "wrote", "unsaid"),
    [("non-answers", 90, "Nothing|No comments"), ("boilerplate", 140, "confidential|Trip Verified|Translated by")],
)
def test_words_that_are_nobodys_opinion_have_no_mention_and_their_writers_count(
    name, wrote, unsaid, tiny_flags, tmp_path
):
    data = SURVEYS / f"{name}.csv"
    assert main(["train", f"--data={data}", "--target=rating", f"--workdir={tmp_path}", *tiny_flags]) == 0
    mentions, table = open_model(tmp_path).analysis.mentions, pd.read_csv(data)
    assert (len(mentions), mentions.wrote.sum()) == (len(table), wrote)
    assert mentions.labels.mean() == pytest.approx(table["rating"].mean())
    clauses = pd.DataFrame(hintjax.load(tmp_path).records("mentions"))["clause"]
    assert not clauses.str.contains(unsaid).any()


def test_where_one_is_best_a_complaint_is_criticism_and_has_a_cost(default_encoders, tmp_path, capsys):
    assert (
        main(["train", f"--data={SURVEYS / 'scale-one-is-best.csv'}", "--target=rating", f"--workdir={tmp_path}"]) == 0
    )
    assert "1 is taken as the good end of the scale, and 5 as the bad" in capsys.readouterr().out
    model = hintjax.load(tmp_path)
    assert {one["tone"] for one in model.records("mentions") if "inedible" in one["clause"]} == {"criticism"}
    assert max(topic["cost"]["low"] for topic in model.describe_topics()) > 0
