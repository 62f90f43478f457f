"""Explanations of the baselines that have importances of their own: attention, a mask or linear weights."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from hintjax.baselines import linear
from hintjax.baselines.network import Baseline
from hintjax.baselines.settings import BaselineSettings
from hintjax.batching.packing import Batch
from hintjax.compute.inference import Levels
from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.predictor import Chunk, TrainedModel
from hintjax.text.documents import Documents
from hintjax.text.ragged import starts_of

_LISTED_WORDS, _LEAST_COUNT = 200, 5


def has_importances(model: TrainedModel) -> bool:
    return model.name in ("hint", "lstm_attention", "han", "linear") or model.config.model.mask != "none"


def check_importances(model: TrainedModel) -> None:
    if not has_importances(model):
        advice = "See its topics with `topics`" if model.name == "scholar" else "Train it with model.mask=vmask"
        raise InputError(f"A {model.name} model has no word importances of its own. {advice}, or use HINT.")


def _scores_and_importance(settings: BaselineSettings, variables: Any, batch: Batch) -> Levels:
    output: Any = Baseline(settings).apply(variables, batch)
    return Levels({"scores": output.scores}, {}, {"importance": output.importance})


def _importance(settings: BaselineSettings, variables: Any, batch: Batch) -> Levels:
    """Without the scores, so that the classifier behind a mask is not run at all."""
    return _scores_and_importance(settings, variables, batch)._replace(documents={})


def word_importance(model: TrainedModel, documents: Documents) -> Float[np.ndarray, " words"]:
    """Of a neural baseline. It has no sign."""
    return model.run(_importance, documents).words["importance"]


def explain_baseline(model: TrainedModel, rows: Iterable[Row]) -> Iterator[tuple[Row, dict[str, Any]]]:
    """Records like HINT's, without the fields that the model has nothing for."""
    check_importances(model)
    for chunk in model.chunks(rows):
        documents = chunk.documents
        if model.name == "linear":
            scores, words = model.scores(documents), model.calibrate(linear.contributions(model.variables, documents))
        else:
            found = model.run(_scores_and_importance, documents)
            scores, words = found.documents["scores"], found.words["importance"].astype(np.float64)
        probabilities, scores = model.probabilities(documents, scores), model.calibrate(scores)
        for index, own in enumerate(np.split(words, np.cumsum(documents.word_counts)[:-1])):
            yield chunk.rows[index], _record(model, chunk, index, probabilities[index], scores[index], own)


def _record(
    model: TrainedModel, chunk: Chunk, index: int, probabilities: np.ndarray, scores: np.ndarray, words: np.ndarray
) -> dict[str, Any]:
    row, segments, signed = chunk.rows[index], chunk.segments[index], model.name == "linear"

    def by_class(values: np.ndarray) -> dict[str, float]:
        return dict(zip(model.classes, values.tolist(), strict=True))

    def weighed(span: list[int], value: np.ndarray) -> dict[str, Any]:
        own = {"contribution": by_class(value)} if signed else {"importance": float(value)}
        return {"start": span[0], "end": span[1], **own}

    records = list(map(weighed, segments.word_spans.tolist(), words))
    edges, sentences = starts_of(segments.sentence_lengths), []
    for (start, end), first, last in zip(segments.sentence_spans.tolist(), edges[:-1], edges[1:], strict=True):
        whole = weighed([start, end], words[first:last].sum(0)) if signed or model.name == "han" else {}
        sentences.append({"start": start, "end": end, **whole, "words": records[first:last]})
    base = model.calibrate(model.variables["params"]["bias"][None])[0] if signed else None
    if not sentences:
        base = scores = np.log(model.prior) - np.log(model.prior).mean()
    return {
        "id": row.id,
        "text": row.text,
        "label": model.classes[probabilities.argmax()],
        "probabilities": by_class(probabilities),
        "scores": by_class(scores),
        **({"base": by_class(base)} if signed and base is not None else {}),
        "warnings": chunk.warnings[index],
        "sentences": sentences,
    }


def global_words(model: TrainedModel, counts: Int[np.ndarray, " vocabulary"]) -> list[dict[str, Any]] | None:
    """The most important words of a model that scores each without its context, among those seen five times or more."""
    ids = np.flatnonzero(model.vocabulary.is_word & (counts >= _LEAST_COUNT))
    words = [model.vocabulary.words[word] for word in ids]
    if model.name == "linear":
        weights = model.calibrate(linear.word_weights(model.variables, len(counts)))[ids]
        values, extras = weights.max(-1), [{"label": model.classes[best]} for best in weights.argmax(-1)]
    elif model.config.model.mask in ("vmask", "iba") and words:
        documents = model.vocabulary.encode_all(map(model.reader, words))
        sums = np.append(0, np.cumsum(word_importance(model, documents), dtype=np.float64))
        values = np.diff(sums[starts_of(documents.word_counts)]) / np.maximum(documents.word_counts, 1)
        extras = [{}] * len(words)
    else:
        return None
    best = np.argsort(-values, kind="stable")[:_LISTED_WORDS]
    return [{"word": words[place], "importance": float(values[place]), **extras[place]} for place in best]
