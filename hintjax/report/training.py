"""The report: the page that a run ends with, and that `topics` writes for any table."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, cast

import numpy as np

from hintjax.data.wording import counted
from hintjax.families.protocol import NO_TOPIC
from hintjax.report import topic_sums
from hintjax.report.cards import Mark
from hintjax.report.charts import learning_curves
from hintjax.report.findings import Findings, findings
from hintjax.report.findings_units import percent
from hintjax.report.inputs import Judged, ReportInput, checked_and_wrong
from hintjax.report.pages import card_settings, render
from hintjax.report.quality import quality
from hintjax.report.rows import Rows, page_rows
from hintjax.report.script_data import Facet, Notable, PageData
from hintjax.results import Topic
from hintjax.targets import Target
from hintjax.topics.groups import NO_DATE, SMALL, Grouping, grouping, usual_groupings
from hintjax.topics.mentions import Mentions
from hintjax.topics.statistics import estimates


class _Counts(NamedTuple):
    """Of documents, but for the last two."""

    documents: int = 0
    with_text: int = 0
    checked: int = 0
    wrong: int = 0
    wrong_with_text: int = 0
    unsure: int = 0
    sentences: int = 0
    without_topic: int = 0


def training_report(report: ReportInput) -> str:
    target, documents, topics = report.target, report.documents, report.topics
    data = card_settings(target) | PageData(label=report.label or "label", small=SMALL, workdir=report.workdir)
    found, rows, groupings = None, None, []
    if isinstance(documents, Mentions) and topics:
        topics = _with_estimates(topics, documents)
        groupings = [grouping(documents.columns, by) for by in topics[0]["by"]]
        found = findings(topics, documents)
    if documents is not None:
        rows = page_rows(target, documents, groupings, report.examples, topic_sums.mention_bytes(target))
        data |= PageData(labels=rows.labels, unhappy=rows.unhappy, facets=[_facet(one) for one in groupings])
        data["examples"] = [place + 1 for place in report.examples if "row" in rows.cards[rows.place[place]]]
    if isinstance(documents, Mentions) and topics and found and rows:
        data |= PageData(units=topic_sums.page_units(target), measures=topic_sums.measures(target))
        data["topics"] = topic_sums.topic_data(topics, documents, rows)
        data["changes"] = _notable(found, list(topics[0]["by"]))
    page = render(
        "report.html",
        source=PurePath(report.source).name,
        headline=_headline(target, topics or [], found),
        facts=_facts(report, groupings),
        findings=found,
        data=data,
        cards=rows.cards if rows else [],
        counts=_counts(target, documents, rows) if documents is not None and rows else _Counts(),
        topics=topics,
        words=report.words,
        metrics=report.metrics,
        quality=None if report.metrics is None else quality(target, report.metrics),
        curves=learning_curves(report.history),
        ordered=target.better is not None,
        is_rating=not target.in_shares,
    )
    return "".join(page)


def _with_estimates(topics: Sequence[Topic], mentions: Mentions) -> list[Topic]:
    """By the groups that the user asked for, or else by the usual ones."""
    if topics[0].get("by"):
        return list(topics)
    found = estimates(mentions, [topic["topic"] for topic in topics], usual_groupings(mentions.columns))
    return [cast(Topic, {**topic, **found[topic["topic"]]}) for topic in topics]


def _facet(groups: Grouping) -> Facet:
    dated = len(groups.values) - (NO_DATE in groups.values) if groups.period else 0
    return {"name": groups.column, "period": groups.period, "values": groups.values, "dated": dated}


def _notable(found: Findings, by: list[str]) -> list[Notable]:
    return [
        Notable(topic=one["topic"], facet=by.index(one["by"]), sentence=one["sentence"], among=bool(one["among"]))
        for one in found["changes"]
    ]


def _headline(target: Target, topics: Sequence[Topic], found: Findings | None) -> str:
    if found is None:
        return "What people write about" if topics else "What the model has learned"
    subjects = [topic for topic in topics if not topic.get("general") and topic["reach"]["value"]]
    claims = (
        [_most(subjects, "cost", -1, ("costs", "cost")), _most(subjects, "gain", 1, ("earns", "earn"))]
        if target.better
        else []
    )
    raised = _most(subjects, "reach", 1, ("is raised", "are raised"))
    return "; ".join(filter(None, claims)) or raised or "What people write about"


def _most(
    topics: list[Topic], field: Literal["reach", "gain", "cost"], sign: int, verbs: tuple[str, str]
) -> str | None:
    """Names the second topic too where its interval meets the first's."""
    moving = [topic for topic in topics if sign * topic[field]["value"] > 0]
    leaders = sorted(moving, key=lambda topic: -sign * topic[field]["value"])[:2]
    if len(leaders) == 2 and max(one[field]["low"] for one in leaders) <= min(one[field]["high"] for one in leaders):
        return f"“{leaders[0]['name']}” and “{leaders[1]['name']}” {verbs[1]} most"
    return f"“{leaders[0]['name']}” {verbs[0]} most" if leaders else None


def _facts(report: ReportInput, groupings: Sequence[Grouping]) -> list[str]:
    """The line under the title: how many documents, from when, and how they came out."""
    target, documents = report.target, report.documents
    if documents is None:
        return []
    facts = [counted(len(documents.ids), "document")]
    for facet in [_facet(groups) for groups in groupings if groups.period][:1]:
        facts.append(" to ".join(dict.fromkeys([facet["values"][0], facet["values"][facet["dated"] - 1]])))
    labels = documents.labels[target.labelled(documents.labels)]
    if len(labels) and target.better:
        mean, best = target.matrix(labels).mean(0), int(np.argmax(target.better))
        share = f"{percent(float(mean[best]))} “{target.names[best]}”"
        outcome = share if target.in_shares else f"mean {mean[0]:,.{card_settings(target)['decimals']}f}"
        of = "" if len(labels) == len(documents.ids) else f" of the {len(labels):,} labelled"
        facts.append(f"{report.label or ('label' if target.in_shares else 'rating')}: {outcome}{of}")
    return facts


def _counts(target: Target, documents: Mentions | Judged, rows: Rows) -> _Counts:
    checked, wrong = checked_and_wrong(target, documents)
    with_text = [card for card in rows.cards if "row" in card]
    topic = documents.topic if isinstance(documents, Mentions) else np.zeros(0)
    return _Counts(
        documents=len(documents.ids),
        with_text=len(with_text),
        checked=int(checked.sum()),
        wrong=int(wrong.sum()),
        wrong_with_text=sum(bool(card["marks"] & Mark.WRONG) for card in with_text),
        unsure=sum(card.get("count", 1) for card in rows.cards if card["marks"] & Mark.UNSURE),
        sentences=len(topic),
        without_topic=int(np.sum(topic == NO_TOPIC)),
    )
