import json

import numpy as np
import pandas as pd
import pytest

import hintjax
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.data.targets import fit_target
from hintjax.report.units import Units
from tests.reviews import frozen_flags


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


def test_the_nps_and_every_group_are_those_of_everyone_who_answered(survey, tiny_bert, tmp_path):
    survey.to_csv(tmp_path / "a.csv", index=False)
    run = f"--workdir={tmp_path / 'run'}"
    assert main(["train", f"--data={tmp_path / 'a.csv'}", "--target=nps", run, *frozen_flags(tiny_bert)]) == 0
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


def test_an_estimator_counts_missing_texts_and_predicts_nps_points(survey):
    model = hintjax.HintRegressor(config={"data.target": "nps", "model.name": "linear"})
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
