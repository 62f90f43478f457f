"""The report: the page that a run ends with, and that `topics` writes for any table."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hintjax.analysis.examples import checked_and_wrong
from hintjax.analysis.groups import LEAST, SMALL, Grouping, folded, grouping, identify_people
from hintjax.analysis.mentions import NO_TOPIC, Mentions, Table
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.steps import at_both_levels
from hintjax.data.targets import Target, nps
from hintjax.data.wording import counted
from hintjax.report.findings import UNTITLED, Findings, agreement_in_words, findings
from hintjax.report.page.cards import Mark
from hintjax.report.page.change import change_data
from hintjax.report.page.charts import learning_curves
from hintjax.report.page.quality import quality
from hintjax.report.page.render import card_settings, render
from hintjax.report.page.rows import Rows, page_rows, total_rows
from hintjax.report.page.script_data import Facet, Notable, PageData
from hintjax.report.page.sums import mention_bytes, sums
from hintjax.report.page.topic_data import topic_data
from hintjax.report.sharing import HOLDS, MASKED, Quotes, chosen_quotes, shown_topics
from hintjax.report.units import percent, signed
from hintjax.text.masking import masked_all, masked_words


class _Counts(NamedTuple):
    """Of documents, but for the last two."""

    documents: int = 0
    with_text: int = 0
    checked: int = 0
    wrong: int = 0
    wrong_with_text: int = 0
    unsure: int = 0
    mentions: int = 0
    without_topic: int = 0


def report_page(analysis: Analysis, quotes: str | None = None, workdir: str | None = None) -> str:
    """The page, with everything in it masked. A workdir's own report finds its folder without `workdir`."""
    return "".join(render("report.html", **report_values(analysis, quotes, workdir), app=None))


def report_values(analysis: Analysis, quotes: str | None = None, workdir: str | None = None) -> dict[str, Any]:
    """All that the template draws."""
    target, documents, origin = analysis.target, analysis.table, analysis.origin
    quotes = _as_far_as_held(analysis, chosen_quotes(analysis, quotes))
    topics = shown_topics(analysis, quotes)
    data = card_settings(target) | PageData(label=origin.label_column or "label", workdir=workdir)
    data |= PageData(small=SMALL, least=LEAST, totals=quotes != "all")
    if documents is not None and identify_people(documents.ids, origin.id_column):
        documents, data["id_name"] = dataclasses.replace(documents, ids=list(range(1, len(documents) + 1))), "row"
    found, rows, added, groupings = None, None, None, []
    if isinstance(documents, Mentions) and topics:
        by = dict.fromkeys([*topics[0]["by"], *documents.columns.keys() & {nps.COLUMN}])
        groupings = [folded(grouping(documents.columns, name)) for name in by]
        found = findings(topics, documents)
    if documents is not None:
        if quotes == "all":
            each = mention_bytes(documents) if isinstance(documents, Mentions) else 0
            rows = page_rows(target, documents, groupings, analysis.examples, each)
        else:
            rows = total_rows(target, documents, groupings)
        data |= PageData(labels=rows.labels, unhappy=rows.unhappy, facets=[_facet(one) for one in groupings])
        held = {card.get("row") for card in rows.cards}
        data["examples"] = [place + 1 for place in analysis.examples if place + 1 in held]
    if isinstance(documents, Mentions) and topics and found and rows:
        data |= topic_data(topics, documents, analysis.trained) | PageData(questions=documents.questions)
        data["columns"], added = sums(topics, documents, rows, data["totals"])
        data["changes"] = _notable(found, list(topics[0]["by"]))
    was_scored = "train" in analysis.metrics
    shown = dict(  # noqa: C408
        source=origin.source,
        headline=found["headline"] if found else UNTITLED if topics else "What the model has learned",
        facts=_facts(analysis, groupings),
        fallback=analysis.metrics.get("fallback"),
        holds=f"{HOLDS[quotes]} {MASKED}",
        findings=found,
        change=change_data(topics, documents) if isinstance(documents, Mentions) and topics else None,
        checked=agreement_in_words(analysis.agreement),
        is_checked=analysis.agreement is not None,
        data=data,
        cards=rows.cards if rows else [],
        counts=_counts(target, documents, rows) if documents is not None and rows else _Counts(),
        topics=topics,
        words=[one for one in analysis.words or () if masked_words(one["word"], analysis.private) == one["word"]],
        metrics=analysis.metrics if was_scored else None,
        quality=quality(target, analysis.metrics) if was_scored else None,
        curves=learning_curves(analysis.history),
        ordered=target.better is not None,
        is_rating=not target.in_shares,
    )
    return masked_all(shown) | {"sums": added}


def named_parts(analysis: Analysis) -> dict[str, Any]:
    """All that a rename changes on the page: the topics' names by their ids, and the sentences that have them."""
    topics = shown_topics(analysis, "none")
    assert analysis.mentions is not None
    found = findings(topics, analysis.mentions)
    names = [(one["topic"], one["name"]) for one in at_both_levels(topics)]
    changes = _notable(found, list(topics[0]["by"]))
    return masked_all(
        {"names": names, "headline": found["headline"], "sentences": found["sentences"], "changes": changes}
    )


def _as_far_as_held(analysis: Analysis, quotes: Quotes) -> Quotes:
    if analysis.table is None:
        return "few" if quotes != "none" and any(topic["examples"] for topic in analysis.topics or ()) else "none"
    return "none" if analysis.table.texts is None else quotes


def _facet(groups: Grouping) -> Facet:
    return {"name": groups.column, "period": groups.period, "values": groups.values, "dated": groups.dated}


def _notable(found: Findings, by: list[str]) -> list[Notable]:
    return [
        Notable(topic=one["topic"], facet=by.index(one["by"]), sentence=one["sentence"], among=bool(one["among"]))
        for one in found["changes"]
    ]


def _facts(analysis: Analysis, groupings: Sequence[Grouping]) -> list[str]:
    """The line under the title: how many documents, from when, and how they came out."""
    target, documents = analysis.target, analysis.table
    if documents is None:
        return []
    facts = [counted(len(documents.ids), "document")]
    if isinstance(documents, Mentions) and not documents.wrote.all():
        facts = [f"{len(documents):,} answered, {documents.wrote.sum():,} wrote"]
    if isinstance(documents, Mentions) and (dates := next((one for one in groupings if one.period), None)):
        periods = grouping(documents.columns, f"{dates.column}:{dates.period}")  # the first and last may be folded
        facts.append(" to ".join(dict.fromkeys([periods.values[0], periods.values[periods.dated - 1]])))
    labels = documents.labels[target.labelled(documents.labels)]
    if len(labels) and target.better:
        mean, best = target.matrix(labels).mean(0), int(np.argmax(target.better))
        share = f"{percent(float(mean[best]))} “{target.names[best]}”"
        outcome = share if target.in_shares else f"mean {mean[0]:,.{card_settings(target)['decimals']}f}"
        outcome = f"NPS {signed(mean[0], 1)}" if target.kind == "nps" else outcome
        of = "" if len(labels) == len(documents.ids) else f" of the {len(labels):,} labelled"
        facts.append(f"{analysis.origin.label_column or ('label' if target.in_shares else 'rating')}: {outcome}{of}")
    return facts


def _counts(target: Target, documents: Table, rows: Rows) -> _Counts:
    checked, wrong = checked_and_wrong(documents)
    with_text = [card for card in rows.cards if "row" in card]
    topic = documents.topic if isinstance(documents, Mentions) else np.zeros(0)
    return _Counts(
        documents=len(documents.ids),
        with_text=len(with_text),
        checked=int(checked.sum()),
        wrong=int(wrong.sum()),
        wrong_with_text=sum(bool(card["marks"] & Mark.WRONG) for card in with_text),
        unsure=rows.unsure,
        mentions=len(topic),
        without_topic=int(np.sum(topic == NO_TOPIC)),
    )
