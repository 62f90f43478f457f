"""Makes what a model's workdir shows: its topics, its most important words and its report."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, cast, get_args

import numpy as np
from jaxtyping import Float

from hintjax.errors import InputError
from hintjax.explain.document import explain
from hintjax.features.corpus import Features
from hintjax.files import Blob
from hintjax.predictor import TrainedModel
from hintjax.report.inputs import Judged, ReportInput, choose_examples
from hintjax.report.sharing import Quotes, shown_topic
from hintjax.report.training import training_report
from hintjax.results import Heading, RunMetrics, Topic, TopicHealth
from hintjax.text.masking import masked_words, private_words
from hintjax.topic_map import EDITS, Edits
from hintjax.topics.describe import describe, health, renamed
from hintjax.topics.groups import kept_columns, usual_groupings
from hintjax.topics.headings import trained_headings
from hintjax.topics.mentions import Mentions, training_mentions
from hintjax.topics.scholar import ScholarTally
from hintjax.topics.stored import MENTIONS, mentions_file, packed, stored_mentions, unpacked
from hintjax.training.history import Record

_log = logging.getLogger(__name__)

_REPORT_DATA = "report_data.npz"
"""What `refresh` needs besides: headings, history, explained examples, private words and a baseline's documents."""


def publish(
    model: TrainedModel,
    features: Features,
    metrics: RunMetrics,
    held_out: Float[np.ndarray, "documents outputs"],
    history: list[Record],
) -> None:
    """Fills `model.results`. `held_out` is NaN for the rows whose label the model saw."""
    order = np.argsort([row.number for row in features.rows], kind="stable")
    rows = [features.rows[number] for number in order]
    texts = [row.text for row in rows] if model.config.report.examples else None
    judged = Judged([row.id for row in rows], texts, features.labels[order], held_out[order])
    headings = None
    if model.family.has_sentence_topics:
        mentions, documents = training_mentions(model, features, held_out)
        headings, metrics["topics"] = trained_headings(model, mentions, documents), health(model, mentions)
        others = {name: cells for name, cells in mentions.columns.items() if name not in model.columns.columns}
        columns = kept_columns(others, model.config.data.get("dates"))
        kept = dataclasses.replace(mentions, texts=texts, columns=columns)
        model.results[MENTIONS] = mentions_file(kept)
    elif model.family.has_topics:
        topics, metrics["topics"] = _document_topics(model, features)
        model.results["topics.json"] = Blob.of_json(topics)
    if "topics" in metrics and metrics["topics"]["collapsed"]:
        _log.warning(
            "The topics have collapsed: %(used)d of %(topics)d are used, and the largest weight in a mixture of "
            "topics averages %(mean_largest_z).3f. Their words mean little, whatever the accuracy.",
            metrics["topics"],
        )
    counts = np.bincount(features.examples("train").documents.tokens, minlength=len(model.vocabulary))
    if (words := model.family.global_words(counts)) is not None:
        model.results["words.json"] = Blob.of_json(words)
    model.results["metrics.json"] = Blob.of_json(metrics)

    stored = stored_mentions(model)
    if stored is not None:
        _write_topics(model, stored, headings)
    places = choose_examples(model.target, judged, model.config.report.examples) if model.family.methods else []
    explained = [record for _, record in explain(model, [rows[place] for place in places])]
    lists: dict[str, Any] = {"headings": headings, "history": history}
    lists["examples"] = list(zip(places, explained, strict=True))
    known = {part for word in model.vocabulary.words for part in word.split("'")}
    lists["private"] = sorted(private_words([row.text for row in rows]) & known)
    arrays = {}
    if stored is None:
        lists |= {"ids": judged.ids, "texts": judged.texts}
        arrays = {"labels": judged.labels, "held_out": judged.held_out}
    model.results[_REPORT_DATA] = packed(lists, arrays)
    _write_report(model, stored)


def refresh(model: TrainedModel) -> None:
    """Makes topics.json and report.html again from the other results, under the edits, without running the model."""
    mentions, headings = stored_mentions(model), _report_data(model).get("headings")
    if EDITS in model.results:
        edits: Edits = model.results[EDITS].json()
        headings = edits["steps"][-1]["topics"] if edits["steps"] else edits["trained"]
        if mentions is None:
            model.results["topics.json"] = Blob.of_json(renamed(edits["trained"], headings))
    if mentions is not None:
        _write_topics(model, mentions, headings)
    _write_report(model, mentions)


def chosen_quotes(model: TrainedModel, quotes: str | None, of_new_rows: bool = False) -> Quotes:
    """How much text to pass on: what was asked for, by default "all", or "none" under `report.examples=0`."""
    if quotes not in (None, *get_args(Quotes)):
        raise InputError(f"quotes={quotes!r}: choose from {', '.join(get_args(Quotes))}.")
    if quotes in ("all", "few") and not (model.config.report.examples or of_new_rows):
        raise InputError("This model was trained with report.examples=0, so it holds no text to quote. Give it rows.")
    return cast(Quotes, quotes or ("all" if model.config.report.examples else "none"))


def shown_topics(model: TrainedModel, topics: Sequence[Topic], quotes: Quotes) -> list[Topic]:
    """The topics as they may be passed on: with no personal detail in their names, words or quotations."""
    private = private_words_of(model)
    return [shown_topic(topic, private, quotes) for topic in topics]


def private_words_of(model: TrainedModel) -> set[str]:
    """The training texts' `private_words`. For an older workdir they are found in whatever text it holds."""
    data = _report_data(model)
    if "private" in data:
        return set(data["private"])
    mentions = stored_mentions(model)
    quotations = [text for topic in model.topics or () for text in (topic["name"], *topic["examples"])]
    return private_words((mentions.texts if mentions else data.get("texts")) or quotations)


def _document_topics(model: TrainedModel, features: Features) -> tuple[list[Topic], TopicHealth]:
    tally = ScholarTally(model)
    for piece in features.documents.pieces_of(model.family.chunk_words):
        tally.add(*features.chosen(piece))
    return tally.topics(), tally.health()


def _write_topics(model: TrainedModel, mentions: Mentions, headings: list[Heading] | list[Topic] | None) -> None:
    model.results["topics.json"] = Blob.of_json(describe(model, mentions, usual_groupings(mentions.columns), headings))


def _report_data(model: TrainedModel) -> dict[str, Any]:
    return unpacked(model, _REPORT_DATA) if _REPORT_DATA in model.results else {}


def _write_report(model: TrainedModel, mentions: Mentions | None) -> None:
    data, private, quotes = _report_data(model), private_words_of(model), chosen_quotes(model, None)
    words = model.results["words.json"].json() if "words.json" in model.results else []
    report = ReportInput(
        target=model.target,
        source=PurePath(model.config.data.source or "").name,
        label=model.columns.label_column,
        documents=Judged(*(data[name] for name in Judged._fields)) if "ids" in data else mentions,
        topics=[shown_topic(topic, private, quotes) for topic in model.topics or ()],
        metrics=model.metrics,
        history=data.get("history", ()),
        words=[one for one in words if masked_words(one["word"], private) == one["word"]],
        examples=dict(data.get("examples", ())),
        quotes=quotes,
        id_column=model.columns.id_column,
        fallback=(model.metrics or {}).get("fallback"),
    )
    model.results["report.html"] = Blob(training_report(report).encode(errors="backslashreplace"))
