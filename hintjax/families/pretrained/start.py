"""The `pretrained` recipe's weights that take no steps: the tone, the topics, and a head from the closed form."""

import io
import re
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.answers import Notes
from hintjax.analysis.scale import document_tones, ordered_by_tone
from hintjax.analysis.tone import fit_tone, listed_words, written_clauses
from hintjax.analysis.topics.find.library import LIBRARY
from hintjax.analysis.topics.find.topics import Found, find_topics, kept_topics
from hintjax.data.targets import Target
from hintjax.encoders.frozen.vectors import ClauseVectors, weighted_sums
from hintjax.encoders.frozen.written import embed, shipped_for_tone, shipped_for_topics
from hintjax.encoders.languages import identify
from hintjax.families.features import Features
from hintjax.families.pretrained.base import KEPT_TOPICS
from hintjax.families.pretrained.closed_form import ClosedForm, Rows
from hintjax.families.pretrained.copies import lacking_folds
from hintjax.families.pretrained.ngrams import Ngrams
from hintjax.families.pretrained.nodes import Reading
from hintjax.model.frozen.nodes import shapes
from hintjax.text.documents import Documents
from hintjax.text.function_words import topic_word_mask
from hintjax.text.ragged import owners
from hintjax.text.spool import Spool
from hintjax.text.vectors import unit
from hintjax.text.vocabulary import UNKNOWN
from hintjax.training.compute import devices
from hintjax.training.folds import Folds

_NGRAM_WEIGHTS, _MOST_NGRAMS = 16_000_000, 1_000_000
_SAMPLE_WORDS = 50_000
_LEAST_SPREAD = 0.3  # of the median; an encoder has dimensions that hardly move, and hold only rounding


class Start(NamedTuple):
    """The closed form's constants, and each document's raw scores with its own label left out of the regressions.

    Attributes:
        nodes: The topic nodes' scores, once they are part of the head.
    """

    constants: dict[str, Any]
    scores: Float[np.ndarray, "documents outputs"]
    closed_form: ClosedForm | None
    nodes: Folds | None = None


def first_variables(family: Any, features: Features, start: Start, notes: Notes) -> Any:
    """The variables of a `PretrainedFamily` before its first step."""
    constants, encoders = dict(start.constants), family.vectors.encoders
    learned = features.documents.select(np.arange(features.learned)).by_clause()
    is_opinion = ~(notes.set_aside | notes.says_nothing)[: learned.document_starts[-1]]
    is_opinion |= not is_opinion.any()
    learned = learned.keep_sentences(is_opinion)
    vectors = family.vectors.of_corpus(features.documents).only(np.flatnonzero(is_opinion))
    english = identify([row.text for row in features.rows]).english
    texts, tones = written_clauses(multilingual=not english)
    written = shipped_for_tone(encoders, texts)
    listed = listed_words(family.vocabulary.words, english)
    tone = fit_tone(written, tones, listed, vectors.only(columns=encoders.tone_columns), learned)
    reading = Reading.of(vectors.only(columns=encoders.tone_columns), tone)
    found = _find_topics(family, features, learned, vectors.only(columns=encoders.topic_columns), english)
    sample = learned.sample_indices(_SAMPLE_WORDS, family.config.seed)
    vectors = vectors[learned.sentences_of(sample)]
    leaves = found.space.place(vectors[:, encoders.topic_columns], learned.select(sample))[1]
    ids = np.arange(len(found.topic_map.trained))[:, None]
    members = ((found.leaf_ids == ids) | (found.parent == ids)) @ leaves.T
    means = members @ vectors / np.maximum(members.sum(1, keepdims=True), 1e-9)
    topic_words = topic_word_mask(family.vocabulary, np.bincount(learned.tokens, minlength=len(family.vocabulary)))
    topic_words[UNKNOWN] = True
    constants |= {
        "tone": tone._asdict(),
        "topic_space": found.arrays(),
        "topic_states": (means - constants["centre"]) / constants["spread"] * members.any(1, keepdims=True),
        "topic_words": topic_words,
    }
    if start.closed_form is None:
        return _from_writer({"constants": constants})
    lacking = lacking_folds(start.closed_form.folds)
    sizes = shapes(len(reading.bias) - 3, len(found.names) + 1, len(family.target.names))
    params = {name: np.zeros((len(lacking), *shape), np.float32) for name, shape in sizes.items()}
    return _from_writer({"params": params, "constants": constants | {"reading": reading._asdict(), "lacking": lacking}})


def with_nodes(start: Start, features: Features, target: Target, nodes: Folds, bias: np.ndarray) -> Start:
    """The head, blended again with the topic nodes as one more path. It takes over their `bias`."""
    assert start.closed_form is not None
    head = start.closed_form.head(nodes)
    own = {name: getattr(head, name) for name in [*start.constants["head"], "node_map"]}
    own["bias"] = (head.bias + bias @ head.node_map).astype(np.float32)
    scores = np.full_like(start.scores, np.nan)  # the finished model scores the rows that it has not seen
    scores[taught_rows(features, target)] = head.left_out
    return Start(start.constants | {"head": _from_writer(own)}, _from_writer(scores), start.closed_form, nodes)


def taught_rows(features: Features, target: Target) -> Int[np.ndarray, " rows"]:
    """The numbers of the labelled documents that the model learns from."""
    return np.flatnonzero(target.labelled(features.labels[: features.learned]))


def calibrated(family: Any, features: Features, start: Start) -> Target:
    target, rows = family.target, taught_rows(features, family.target)
    if not family.config.train.calibrate:
        return target
    return target.calibrated(target.fit_calibration(start.scores[rows], features.labels[rows]))


def judged(
    family: Any, features: Features, start: Start
) -> tuple[Target, Float[np.ndarray, "documents outputs"] | None]:
    """The calibrated target, and each learned or dev row's prediction by a fit in which nothing saw its label."""
    if start.closed_form is None:
        return family.target, None
    target, dev = calibrated(family, features, start), features.parts["dev"]
    held_out = np.full(start.scores.shape, np.nan)
    held_out[dev] = target.link(target.calibrate(start.scores[dev]))
    held_out[taught_rows(features, target)] = start.closed_form.unseen_predictions(start.nodes)
    return target, held_out


def with_good_end(family: Any, features: Features, target: Target, notes: Notes) -> Target:
    """The target with the order that the texts' tone shows, unless `data.order` or the kind of score gives one."""
    if family.config.data.order or target.kind == "nps":
        return target
    documents = features.documents
    pieces = family.vectors.in_pieces(documents)
    tones = notes.lent(np.concatenate([family.tones(piece, clauses) for _, piece, clauses in pieces]))
    by_document = document_tones(tones, owners(documents.by_clause().sentence_counts), len(documents))
    return ordered_by_tone(target, features.labels, by_document)


def closed_form(family: Any, features: Features, cache: Path | None) -> Start:
    """Fits the head to every labelled row that the model learns from."""
    config, target, documents, encoders = family.config, family.target, features.documents, family.vectors.encoders
    family.vectors.of_corpus(documents, cache)
    pooled, centre, spread = _pooled(family.vectors, documents, features.learned)
    constants: dict[str, Any] = {"centre": centre, "spread": spread}
    if not target.names:
        nothing = {"weights": np.zeros((encoders.width, 0), np.float32), "bias": np.zeros(0, np.float32)}
        return Start(constants | {"head": nothing}, np.zeros((len(documents), 0), np.float32), None)

    own = taught_rows(features, target)
    seen, labels = features.chosen(own)
    ngrams = Ngrams.of(seen, min(_NGRAM_WEIGHTS // len(target.names), _MOST_NGRAMS)) if config.model.ngrams else None
    rows = Rows(pooled.only(own), ngrams and ngrams.terms(seen), labels, seen.copies())
    topics = encoders.topic_columns
    views = [slice(0, encoders.width), *([slice(0, topics.start), topics] if topics.start else [])]
    solver = ClosedForm(rows, target, views, _name_paths(family, spread), config)
    head = solver.head()

    scores = pooled @ head.weights + head.bias
    constants["head"] = {"weights": head.weights, "bias": head.bias}
    if ngrams:
        constants["ngrams"], constants["head"]["ngram_weights"] = ngrams._asdict(), head.ngram_weights
        others = np.setdiff1d(np.arange(len(documents)), own)
        scores[others] += ngrams.terms(documents.select(others)).scores(head.ngram_weights)
    scores[own] = head.left_out
    return Start(constants, _from_writer(scores), solver)


def _pooled(
    vectors: ClauseVectors, documents: Documents, learned: int
) -> tuple[Spool, Float[np.ndarray, " width"], Float[np.ndarray, " width"]]:
    """Each document's standardised vector, and the centre and the spread of the first `learned` that have words."""
    from sklearn.preprocessing import StandardScaler  # slow to import

    encoders, has_words = vectors.encoders, documents.sentence_counts > 0
    pooled, scaler = Spool(len(documents), encoders.width), StandardScaler()
    for numbers, piece, clauses in vectors.in_pieces(documents):
        pooled[numbers] = weighted_sums(piece, encoders.sum_clauses(piece, clauses))
    for _, block in pooled.only(np.flatnonzero(has_words[:learned])).blocks():
        scaler.partial_fit(block)
    centre, spread = scaler.mean_.astype(np.float32), np.sqrt(scaler.var_).astype(np.float32)
    for own in encoders.blocks:
        spread[own] = np.maximum(spread[own], _LEAST_SPREAD * np.median(spread[own]) + 1e-4)
    for rows, block in pooled.blocks():
        pooled[rows] = (block - centre) / spread * has_words[rows, None]
    return pooled, centre, spread


def _name_paths(family: Any, spread: Float[np.ndarray, " width"]) -> list[Float[np.ndarray, "width outputs"]]:
    """For the last two blocks, the weights that measure a text's likeness to each name. Numbers say nothing."""
    names = [re.sub(r"[_\W]+", " ", name).strip() for name in family.target.names]
    if len(names) < 2 or not all(re.search(r"[^\W\d]", name) for name in names):
        return []
    vectors, paths = embed(family.vectors.encoders, names), []
    for block in family.vectors.encoders.blocks[-2:]:
        path = np.zeros((len(spread), len(names)))
        path[block] = (unit(vectors[:, block] - vectors[:, block].mean(0)) * spread[block]).T
        paths.append(path)
    return paths


def _find_topics(family: Any, features: Features, learned: Documents, vectors: Spool, english: bool) -> Found:
    config, encoders, rows = family.config, family.vectors.encoders, features.rows[: features.learned]
    texts, count = [row.text for row in rows], config.model.topics
    if KEPT_TOPICS in family.files:
        with np.load(io.BytesIO(family.files[KEPT_TOPICS].data)) as arrays:
            return kept_topics(Found.from_arrays(arrays), vectors, learned, texts)
    columns = {name: [row.cells[place] for row in rows] for place, name in enumerate(features.columns)}

    def among_topics(texts: list[str]) -> np.ndarray:
        return embed(encoders, texts)[:, encoders.topic_columns]

    library = shipped_for_topics(encoders, LIBRARY)
    return find_topics(
        vectors, learned, family.vocabulary, texts, columns, library, among_topics, count, config.seed, english
    )


def _from_writer(tree: Any) -> Any:
    """Hosts may round differently."""
    return jax.tree.map(lambda shared, own: np.asarray(shared, own.dtype), devices.from_writer(tree), tree)
