"""A report of made-up mentions, and how to read its page's figures."""

import dataclasses

import numpy as np
import pytest

from hintjax.analysis.result import Analysis, Origin
from hintjax.data.targets import nps
from hintjax.report.page.report import report_page
from hintjax.report.tidy import both_levels
from tests.made_up_mentions import NPS, YES_NO, mentions_of, topics_of

MARKUP = '</script><img src=x onerror="window.ran=1">'
NAMES = ["delays", "hidden", "food", MARKUP, "verdicts"]
SUBTOPICS = {"delays": ["late", "cancelled"]}
LATE, CANCELLED = 5, 6
QUESTIONS = ["Why?", "What else?"]
BY = ["cabin", "date:year"]
DOCUMENTS, SILENT, WRONG = 400, 20, 33
CHART = "canvas => Chart.getChart(canvas).data.datasets.map(set => set.data)"
FIGURES = "reach", "praised", "criticised", "cost", "gain", "cost_each", "gain_each"


def topics_in(mentions, by=BY):
    """Topic 1 is hidden, so a topic's place is not its id."""
    topics = topics_of(mentions, NAMES, by, general=["hidden", "verdicts"], subtopics=SUBTOPICS)
    return [topics[0], *topics[2:]]


def made_up(target):
    """Delays are criticised, and triple in 2023. No mention is sure of its topic or its tone."""
    rng = np.random.default_rng(0)
    years, cabins = np.repeat([2020, 2021, 2022, 2023], DOCUMENTS // 4), np.tile(["economy", MARKUP], DOCUMENTS // 2)
    reach = np.full((DOCUMENTS, 5), 0.4)
    reach[:, 0] = np.where(years == 2023, 0.75, 0.25)
    reach[:: DOCUMENTS // SILENT] = 0
    document, topic = np.nonzero(rng.random(reach.shape) < reach)
    push = rng.normal(np.array([-0.9, 0, 0.6, -0.5, 0.2])[topic], 0.3)
    contribution = np.zeros((len(topic), len(target.names)))
    contribution[:, -1:] = push[:, None] * (100 if target is NPS else 1)
    mentions = mentions_of(
        target,
        DOCUMENTS,
        document,
        np.where(topic == 1, -1, topic),
        target.centre(contribution),
        {"cabin": cabins.tolist(), "date": [f"{year}-06-01" for year in years]},
        tone=np.select([push > 0.1, push < -0.1], [0, 1], 2),
        subtopic=np.where(topic == 0, rng.choice([LATE, CANCELLED], len(topic), p=[0.7, 0.3]), -1),
        questions=QUESTIONS,
        question=rng.integers(2, size=len(topic)),
    )
    labels = mentions.labels.copy()
    if target is YES_NO:
        labels[:WRONG] = 1 - labels[:WRONG]
    if target is NPS:
        mentions.columns[nps.COLUMN] = list(map(nps.group_of, target.decode(labels)))
    mentions = dataclasses.replace(
        mentions,
        labels=labels,
        ids=[f"review-{number}" for number in range(DOCUMENTS)],
        chances=(mentions.chances * rng.uniform(0.6, 1, (len(topic), 1))).tocsc(),
        tones=0.7 * mentions.tones + 0.3 * rng.dirichlet([1, 1, 1], len(topic)),
    )
    metrics = {"train": {"documents": DOCUMENTS}}
    if target.names:
        metrics |= {"headline": "test", "test": target.metrics(mentions.held_out, labels)}
    return Analysis(target, Origin("reviews.csv", "verdict"), mentions, topics_in(mentions), metrics=metrics)


def written(report, folder, quotes=None):
    (folder / "report.html").write_text(report_page(report, quotes), encoding="utf-8")
    return folder / "report.html"


def figure(page, topic, measure):
    return page.locator(f"#table [data-topic='{topic}'] [data-measure={measure}] a")


def assert_figures_agree(page, topics, scale, chosen=lambda topic: topic):
    """What the script works out from its rows is what the command does, for `chosen` of each topic and sub-topic."""
    for topic, _ in both_levels(topics):
        found, record = page.evaluate("id => hintjax.figures(id)", topic["topic"]), chosen(topic)
        expected = {key: record[key] for key in FIGURES if key in record}
        if "cost" not in record:
            expected |= {f"impact:{name}": estimate for name, estimate in record["impact"].items()}
        assert found.pop("costliest") == record.get("costliest", False)
        assert set(found) >= set(expected) - {"cost_each", "gain_each"} or topic["general"]
        for key, estimate in found.items():
            factor = 1 if key in ("reach", "praised", "criticised") else scale
            for part, value in expected[key].items():
                assert estimate[part] == pytest.approx(factor * value, rel=1e-4, abs=2e-5 * factor), (
                    topic["name"],
                    key,
                    part,
                )
