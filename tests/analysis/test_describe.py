import numpy as np
import pytest

import hintjax
from hintjax.analysis.topics.words import name_of
from hintjax.api.read import open_model
from hintjax.report.page.views import ranked_topics
from tests.reviews import OPINIONS, THEMES, make_reviews


def test_the_planted_themes_are_found(workdir):
    opinions = {*OPINIONS["neg"], *OPINIONS["pos"]}
    found = {frozenset(topic["words"]) - opinions for topic in hintjax.load(workdir).describe_topics()}
    assert found == set(map(frozenset, THEMES.values()))


def test_the_planted_complaint_drives_the_negative_class(workdir):
    first = ranked_topics(hintjax.load(workdir).describe_topics())["neg"][0]
    assert "waiter" in first["words"]
    assert first["reach_by_class"] == {"neg": 1, "pos": 0}
    assert first["contribution"]["neg"] > 0.5
    assert all(example.rstrip(".").split()[-1] in OPINIONS["neg"] for example in first["examples_by_class"]["neg"])
    assert len(first["examples"]) == 4


def test_figures_agree_with_the_documents_explanations_however_the_stream_is_cut(workdir, monkeypatch):
    model, (texts, labels) = hintjax.load(workdir), make_reviews(24, seed=3)
    groups = [
        (label, group) for label, record in zip(labels, model.explain(texts), strict=True) for group in record["topics"]
    ]
    monkeypatch.setattr(type(open_model(workdir).model.family), "words_at_once", 300)
    for topic in model.describe_topics(texts, labels):
        own = [(label, group) for label, group in groups if group["topic"] == topic["topic"]]
        assert topic["documents"] == len(own)
        assert topic["share"] == sum(len(g["sentences"]) for _, g in own) / sum(len(g["sentences"]) for _, g in groups)
        pushes = [(label, group["contribution"]["neg"]) for label, group in own]
        assert topic["contribution"]["neg"] == pytest.approx(np.mean([push for _, push in pushes]), abs=1e-4)
        assert topic["drive_by_class"]["neg"] == pytest.approx(sum(p for y, p in pushes if y == "neg") / 8, abs=1e-4)
        assert topic["words"] == model.describe_topics()[topic["topic"]]["words"]


def test_unlabelled_rows_count_under_their_predicted_class(workdir):
    model, (texts, labels) = hintjax.load(workdir), make_reviews(12, seed=3)
    for unlabelled, labelled in zip(model.describe_topics(texts), model.describe_topics(texts, labels), strict=True):
        for field in ("reach_by_class", "share_by_class", "drive_by_class", "examples_by_class"):
            assert unlabelled[field] == labelled[field]


def test_a_name_passes_over_forms_of_one_word():
    assert name_of(["actor", "actors", "cast", "casting", "role", "script"]) == "actor, cast, role"
