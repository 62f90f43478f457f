"""The report: the page that a run ends with, and that `topics` writes for any table."""

import dataclasses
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
from hintjax.report.rows import Rows, page_rows, total_rows
from hintjax.report.script_data import Facet, Notable, PageData
from hintjax.report.sharing import HOLDS, MASKED, Quotes
from hintjax.results import Topic
from hintjax.targets import Target
from hintjax.text.masking import masked_all
from hintjax.topics.groups import LEAST, SMALL, Grouping, folded, grouping, identify_people, usual_groupings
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
    """The page, with everything in it masked. Its topics' and its own lists of words must hold no private word."""
    target, documents, topics, quotes = report.target, report.documents, report.topics, _quotes(report)
    if topics and quotes == "none":
        topics = [topic | {"examples": [], "examples_by_class": {}} for topic in topics]
    data = card_settings(target) | PageData(label=report.label or "label", workdir=report.workdir)
    data |= PageData(small=SMALL, least=LEAST, totals=quotes != "all")
    if documents is not None and identify_people(documents.ids, report.id_column):
        documents, data["id_name"] = _numbered(documents), "row"
    found, rows, groupings = None, None, []
    if isinstance(documents, Mentions) and topics:
        topics = _with_estimates(topics, documents)
        groupings = [folded(grouping(documents.columns, by)) for by in topics[0]["by"]]
        found = findings(topics, documents)
    if documents is not None:
        if quotes == "all":
            rows = page_rows(target, documents, groupings, report.examples, topic_sums.mention_bytes(target))
        else:
            rows = total_rows(target, documents, groupings)
        data |= PageData(labels=rows.labels, unhappy=rows.unhappy, facets=[_facet(one) for one in groupings])
        held = {card.get("row") for card in rows.cards}
        data["examples"] = [place + 1 for place in report.examples if place + 1 in held]
    if isinstance(documents, Mentions) and topics and found and rows:
        data |= PageData(units=topic_sums.page_units(target), measures=topic_sums.measures(target))
        data["topics"] = topic_sums.topic_data(topics, documents, rows)
        data["changes"] = _notable(found, list(topics[0]["by"]))
    shown = dict(  # noqa: C408
        source=PurePath(report.source).name,
        headline=_headline(target, topics or [], found),
        facts=_facts(report, groupings),
        fallback=report.fallback,
        holds=f"{HOLDS[quotes]} {MASKED}",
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
    return "".join(render("report.html", **masked_all(shown)))


def _quotes(report: ReportInput) -> Quotes:
    """What was asked for, or as much of it as there is text for."""
    if report.documents is None:
        has_quotes = report.quotes != "none" and any(topic["examples"] for topic in report.topics or ())
        return "few" if has_quotes else "none"
    return "none" if report.documents.texts is None else report.quotes


def _numbered(documents: Mentions | Judged) -> Mentions | Judged:
    ids = list(range(1, len(documents.ids) + 1))
    return documents._replace(ids=ids) if isinstance(documents, Judged) else dataclasses.replace(documents, ids=ids)


def _with_estimates(topics: Sequence[Topic], mentions: Mentions) -> list[Topic]:
    """By the groups that the user asked for, or else by the usual ones."""
    if topics[0].get("by"):
        return list(topics)
    found = estimates(mentions, [topic["topic"] for topic in topics], usual_groupings(mentions.columns))
    return [cast(Topic, {**topic, **found[topic["topic"]]}) for topic in topics]


def _facet(groups: Grouping) -> Facet:
    return {"name": groups.column, "period": groups.period, "values": groups.values, "dated": groups.dated}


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
    if isinstance(documents, Mentions) and (dates := next((one for one in groupings if one.period), None)):
        periods = grouping(documents.columns, f"{dates.column}:{dates.period}")  # the first and last may be folded
        facts.append(" to ".join(dict.fromkeys([periods.values[0], periods.values[periods.dated - 1]])))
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
        unsure=rows.unsure,
        sentences=len(topic),
        without_topic=int(np.sum(topic == NO_TOPIC)),
    )
