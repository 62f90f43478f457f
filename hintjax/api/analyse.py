"""From a model and some rows to an `Analysis`: their mentions, the topics' headings, and what is measured on them."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis import groups
from hintjax.analysis.examples import choose_examples
from hintjax.analysis.mentions import Codes, Mentions, Table
from hintjax.analysis.questions import QUESTION
from hintjax.analysis.records import Heading, RunMetrics
from hintjax.analysis.result import Analysis, Origin
from hintjax.analysis.topics.by_document import DocumentTopics
from hintjax.analysis.topics.describe import describe, health
from hintjax.analysis.topics.headings import Worded, head_topics
from hintjax.analysis.topics.news import whats_new
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data import Corpus, ReadOptions, Row, RowStream
from hintjax.data.cells import as_text
from hintjax.data.people import one_row_each
from hintjax.data.targets import Labels, nps
from hintjax.errors import InputError
from hintjax.families.explain.coding import codes_of
from hintjax.families.explain.document import explain
from hintjax.families.explain.parts import account_for
from hintjax.families.features import Features, clause_notes
from hintjax.families.protocol import HasDocumentTopics, HasSentenceTopics, ListsWords
from hintjax.families.trained import TrainedModel
from hintjax.progress import Bar
from hintjax.text.documents import Documents
from hintjax.text.masking import private_words
from hintjax.text.ragged import owners
from hintjax.text.vocabulary import UNKNOWN
from hintjax.training.history import Record
from hintjax.workdir.results import Fitted

_log = logging.getLogger(__name__)
_NO_TABLE = (
    "This model was made by release 0.1.0, which did not keep its training table. "
    "For intervals, costs and groups, give it the table (--data=FILE), or train again."
)


class _Read(NamedTuple):
    """A table's rows, as the model reads them, and its columns of groups and dates."""

    rows: Sequence[Row]
    documents: Documents
    spans: Int[np.ndarray, "clauses 4"]
    columns: dict[str, list[Any]]


def analyse(
    model: TrainedModel,
    features: Features,
    held_out: Float[np.ndarray, "documents outputs"],
    metrics: RunMetrics,
    history: Sequence[Record],
    by: Sequence[str] | None = None,
) -> Analysis:
    """Of the table that the model was just fitted to. `held_out` is NaN for the rows whose label it saw.

    `by` are the columns of groups and dates to keep, if not those that look like it.
    """
    everyone, silent = [*features.rows, *features.silent], (0, len(features.silent))
    starts = np.pad(features.documents.document_starts, silent, "edge")  # a silent row is a document of no sentences
    unordered = dataclasses.replace(features.documents, document_starts=starts)
    order = np.argsort([row.number for row in everyone], kind="stable")
    rows, documents = [everyone[number] for number in order], unordered.select(order)
    spans = features.spans[unordered.by_clause().sentences_of(order)]
    labels = model.target.encode([row.label for row in rows])
    held_out = np.pad(held_out, (silent, (0, 0)), constant_values=np.nan)[order]
    table = Table(model.target, [row.id for row in rows], [row.text for row in rows], labels, held_out)
    columns = _grouping_columns(model, rows, features.columns, model.columns, (), model.config.data.dates, by)
    blank = _blank(model, model.config.data.source, model.columns)
    analysis = _with_topics(model, blank, table, _Read(rows, documents, spans, columns))
    if "topics" in analysis.metrics and analysis.metrics["topics"]["collapsed"]:
        _log.warning(
            "The topics have collapsed: %(used)d of %(topics)d are used, and the largest weight in a mixture of "
            "topics averages %(mean_largest_z).3f. Their words mean little, whatever the accuracy.",
            analysis.metrics["topics"],
        )
    is_trained = np.isin(np.arange(len(features.rows)), features.parts["train"]).repeat(features.documents.word_counts)
    counts = np.bincount(features.documents.tokens[is_trained], minlength=len(model.vocabulary))
    places = choose_examples(table, model.config.report.examples) if model.methods else []
    explained = explain(model, [rows[place] for place in places], model.topic_map(None))
    known = {part for word in model.vocabulary.words for part in word.split("'")}
    return dataclasses.replace(
        analysis,
        metrics=metrics | analysis.metrics,
        history=history,
        words=model.family.global_words(counts) if isinstance(model.family, ListsWords) else None,
        examples={place: record for place, (_, record) in zip(places, explained, strict=True)},
        private=frozenset(private_words([row.text for row in rows]) & known),
    )


def check_dates(corpus: Corpus, order: str | None, by: Sequence[str] | None = None) -> None:
    """Refuses, before any training, the dates that `analyse` would refuse after it."""
    rows = [*corpus.train, *corpus.dev, *corpus.test, *corpus.unlabelled, *corpus.silent]
    places = {name: place for place, name in enumerate(corpus.columns) if by is None or name in by}
    groups.check_dates({name: [row.cells[place] for row in rows] for name, place in places.items()}, order)


def topics_of(
    fitted: Fitted, stream: RowStream | None = None, by: Sequence[str] = (), dates: str | None = None
) -> Analysis:
    """The model's topics, measured on the training table or on `stream`, and in the groups of each `by`.

    Without `by`, the groups are the usual ones. `dates` is an order such as "dmy", where the cells show none.
    """
    model, by = fitted.model, list(dict.fromkeys(by))
    model.check_topics()
    if QUESTION in by and (own := fitted.analysis.mentions) and own.questions and QUESTION not in own.columns:
        by.remove(QUESTION)  # such a table is always split by question
    if (by or dates) and model.coder is None:
        raise InputError(f"Groups and dates go by each topic's sentences, and a {model.name} model has none.")
    if stream is not None:
        return _of_rows(fitted, stream, by, dates or model.config.data.dates)
    if dates and model.config.data.dates not in (None, dates):
        raise InputError(f"--dates cannot change how training read them ({model.config.data.dates}). Give --data.")
    analysis = fitted.analysis
    if analysis.topics is None:
        raise InputError("This run has not finished, so its topics are not described. Finish it, or give it rows.")
    if analysis.mentions is None and by:
        raise InputError(_NO_TABLE)
    if analysis.mentions is None and model.coder:
        _log.info(_NO_TABLE)
    if (mentions := analysis.mentions) is None or not (by or dates):
        return analysis
    labels = {model.columns.label_column or "label": model.target.decode(mentions.labels)} if model.target.names else {}
    if dates and not model.config.data.dates and groups.with_dates(mentions.columns, dates) == mentions.columns:
        _log.warning("--dates changes nothing: the training table's cells showed their order, and were read in it.")
    asked = groups.asked_columns(mentions.columns | labels, by, dates)
    table = dataclasses.replace(mentions, columns=groups.with_dates(mentions.columns, dates) | asked)
    return describe(dataclasses.replace(analysis, table=table), analysis.topics, model.link, by)


def with_news(fitted: Fitted, analysis: Analysis) -> Analysis:
    """The analysis of new rows, with the topics that rose or fell since training and the subjects that have none."""
    if fitted.model.coder is None or analysis.mentions is None or not fitted.topics:
        return analysis
    return dataclasses.replace(analysis, news=whats_new(fitted.model.coder, fitted.analysis, analysis.mentions))


def _of_rows(fitted: Fitted, stream: RowStream, by: Sequence[str], dates: str | None) -> Analysis:
    """A label that the model does not know counts as none."""
    model, rows = fitted.model, list(one_row_each(stream).rows)
    if not rows:
        raise InputError("There are no documents to find the topics of.")
    columns = _grouping_columns(model, rows, stream.columns, stream.chosen, by, dates)  # a typo fails early
    labels = model.target.encode([model.known_label(row.label) for row in rows])
    if model.target.names and (unlabelled := int(np.sum(~model.target.labelled(labels)))):
        message = "%d of %d rows have no label that the model knows. Where one is needed, its prediction stands in."
        _log.info(message, unlabelled, len(rows))
    segments = [model.reader(row.text, row.place) for row in rows]
    documents, spans = model.encode(segments), np.concatenate([one.mention_spans for one in segments])
    model.warn_of_unknown_words(int(np.sum(documents.tokens == UNKNOWN)), len(documents.tokens))
    unjudged = np.full((len(rows), len(model.target.names)), np.nan)
    table = Table(model.target, [row.id for row in rows], [row.text for row in rows], labels, unjudged)
    blank = _blank(model, stream.name, stream.chosen)
    blank = dataclasses.replace(
        blank, topics=fitted.topics, edits=fitted.results.edits, private=fitted.analysis.private
    )
    analysis = _with_topics(model, blank, table, _Read(rows, documents, spans, columns), by, fitted.analysis)
    fallback = fitted.results.metrics.get("fallback")
    return dataclasses.replace(analysis, metrics={"fallback": fallback} if fallback else {})


def _blank(model: TrainedModel, source: str | None, chosen: ReadOptions) -> Analysis:
    origin = Origin(PurePath(source or "").name, model.columns.label_column, chosen.id_column)
    return Analysis(model.target, origin, most_examples=model.config.report.examples)


def _grouping_columns(
    model: TrainedModel,
    rows: Sequence[Row],
    names: Sequence[str],
    chosen: ReadOptions,
    by: Sequence[str],
    dates: str | None,
    only: Sequence[str] | None = None,
) -> dict[str, list[Any]]:
    """The columns that `by` names, and those others that `only` lists, or else that look like groups or dates."""
    cells = {
        name: [row.cells[place] for row in rows] for place, name in enumerate(names) if only is None or name in only
    }
    made: dict[str, list[Any]] = {}
    if model.target.kind == "nps" and nps.COLUMN not in cells and any(row.label is not None for row in rows):
        made[nps.COLUMN] = [nps.group_of(row.label) for row in rows]
    asked = groups.asked_columns(made | cells, by, dates)
    others = {name: column for name, column in cells.items() if name not in (*chosen.columns, *asked)}
    listed = {name: [as_text(cell).strip() or None for cell in cells[name]] for name in only or ()}
    return made | listed | groups.kept_columns(others, dates) | asked


def _with_topics(
    model: TrainedModel,
    analysis: Analysis,
    table: Table,
    read: _Read,
    by: Sequence[str] = (),
    trained: Analysis | None = None,
) -> Analysis:
    """Adds the table, the topics under the headings that `analysis` has or else new ones, and their health.

    `trained` is the analysis of the training table, where these are other rows.
    """
    is_training, documents = trained is None, read.documents
    headings: Sequence[Heading] | None = analysis.topics
    if model.coder:
        topic_map = model.topic_map(analysis.edits)
        assert topic_map is not None
        table = _mentions(model, topic_map, table, read)
        if not is_training:
            wrote = documents.sentence_counts[:, None] > 0
            table = dataclasses.replace(table, held_out=np.where(wrote, table.predictions, np.nan))
        headings = _trained_headings(model, table, documents) if headings is None else headings
        analysis = dataclasses.replace(analysis, metrics={"topics": health(table, len(model.coder.topics.top))})
    elif isinstance(model.family, HasDocumentTopics):
        tally = _document_topics(model, documents, table.labels)
        analysis = dataclasses.replace(analysis, topics=tally.topics(), metrics={"topics": tally.health()})
        headings = analysis.topics if headings is None else headings
    if is_training and not analysis.most_examples:
        table = dataclasses.replace(table, texts=None)
    analysis = dataclasses.replace(analysis, table=table if is_training or model.coder else None)
    if headings is None:
        return analysis
    return describe(analysis, headings, model.link, by, trained.mentions if trained else None)


def _mentions(model: TrainedModel, topic_map: TopicMap, table: Table, read: _Read) -> Mentions:
    """They are as precise as a workdir keeps them, so that an analysis is the same before saving and after."""
    found: list[tuple[Any, ...]] = []
    by_clause, asked, whole = read.documents.by_clause(), list[str](), list[np.ndarray]()
    for piece, numbers in _pieces(model, read.documents):
        predictions, parts = account_for(model, piece, words=False)
        rows, clauses = [read.rows[number] for number in numbers], by_clause.sentences_of(numbers)
        notes = clause_notes(model.files, rows, piece, read.spans[clauses])
        asked += notes.question
        found.append((predictions, parts.scores, parts.base, parts.clauses))
        own = codes_of(model, parts, notes)
        whole = whole or [np.empty_like(field, shape=(len(read.spans), *field.shape[1:])) for field in own]
        for field, values in zip(whole, own, strict=True):  # joining pieces would hold the vectors twice
            field[clauses] = values
    predictions, scores, base, contribution = map(np.concatenate, zip(*found, strict=True))
    codes = Codes(*whole)
    fullest_first = sorted((row.answers for row in read.rows), key=len, reverse=True)
    questions = list(dict.fromkeys(question for answers in fullest_first for question, _, _ in answers))
    return Mentions(
        **vars(table),
        columns=read.columns,
        questions=questions,
        scores=scores,
        base=base,
        predictions=predictions,
        document=owners(by_clause.sentence_counts),
        spans=read.spans[:, :2],
        sentence_spans=read.spans[:, 2:],
        question=np.array([questions.index(question) if question else -1 for question in asked], int),
        contribution=contribution.astype(np.float32).astype(np.float64),
        trained=codes,
        **topic_map.code(codes)._asdict(),
    )


def _pieces(model: TrainedModel, documents: Documents) -> Iterator[tuple[Documents, Int[np.ndarray, " piece"]]]:
    with Bar("Finding the topics' mentions", len(documents), "documents") as bar:
        for numbers in documents.pieces_of(model.chunk_words):
            yield documents.select(numbers), numbers
            bar.advance(len(numbers))


def _trained_headings(model: TrainedModel, mentions: Mentions, documents: Documents) -> list[Heading]:
    """With what the paper's method (HINT §4) says of each topic's own vector."""
    assert model.coder is not None and isinstance(model.family, HasSentenceTopics)
    topics, worded = model.coder.topics, Worded(model.vocabulary, documents.by_clause(), np.arange(len(mentions.topic)))
    headings = head_topics(model.coder, mentions, topics.top, list(topics.names.values()), worded, topics.names)
    taken = [*topics.names.values(), *(heading["name"] for heading in headings)]
    subtopics = head_topics(model.coder, mentions, list(topics.parents), taken, worded, topics.names)
    words, scores = model.family.paper_topics()
    alone = model.target.by_output(model.link(scores))
    for heading in (*headings, *subtopics):
        topic = heading["topic"]
        heading["name"], heading["paper_score"] = heading["name"] or f"Topic {topic}", alone[topic]
        heading["general"] = topics.parents.get(topic, topic) in topics.general
        if topic in topics.mixed:
            heading["mixed"] = True
        heading["subtopics"] = [one for one in subtopics if topics.parents[one["topic"]] == topic]
        if words:
            heading["paper_words"] = words[topic]
    return headings


def _document_topics(model: TrainedModel, documents: Documents, labels: Labels) -> DocumentTopics:
    assert isinstance(model.family, HasDocumentTopics)
    words, alone = model.family.paper_topics()
    assert words is not None
    tally = DocumentTopics(model.target, words, model.link(alone), model.target.calibrate(model.family.topic_push()))
    for piece, numbers in _pieces(model, documents):
        tally.add(*model.family.document_topics(piece), labels[numbers])
    return tally
