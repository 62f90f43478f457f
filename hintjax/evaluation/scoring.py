"""A new model's figures on rows whose labels it did not see, beside a linear model's on the same rows."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.families.linear import LinearFamily
from hintjax.families.protocol import Fit
from hintjax.features.corpus import Examples, Features
from hintjax.predictor import TrainedModel
from hintjax.progress import Bar
from hintjax.results import RunMetrics, Yardstick
from hintjax.targets import Labels, Target
from hintjax.targets.metrics import Metrics
from hintjax.text.documents import Documents

_LINEAR_WORDS = 8_000_000  # its memory grows with the corpus
_FOLDS = 5
_BRIEF = ("accuracy", "macro_f1", "micro_f1", "mean_absolute_error", "r2")


def score_run(
    model: TrainedModel, fit: Fit, features: Features
) -> tuple[RunMetrics, Float[np.ndarray, "documents outputs"]]:
    """The metrics, and each row's prediction by a model that did not see its label; NaN where there is none."""
    target, documents = model.target, features.documents
    labelled = target.labelled(features.labels)
    learned = np.flatnonzero(labelled[: features.learned])
    if fit.held_out is None:
        held_out = np.full((len(documents), len(target.names)), np.nan)
        unseen = np.setdiff1d(np.arange(len(documents)), learned)
        held_out[unseen] = _predictions(model, documents.select(unseen))
    else:
        held_out = model.predictions(documents, fit.held_out)

    judged = {name: features.parts[name] for name in ("dev", "test")}
    if fit.held_out is not None:
        judged["cross_validation"] = learned
    judged = {name: rows for name, rows in judged.items() if len(rows) and target.names}
    metrics: RunMetrics = {}
    for name, rows in judged.items():
        metrics[name] = target.metrics(held_out[rows], features.labels[rows])  # type: ignore[literal-required]
    metrics["train"] = {"documents": len(learned) or features.learned}
    if fit.steps is not None and fit.best_step is not None:
        metrics["train"] |= {"steps": fit.steps, "best_step": fit.best_step}
    if judged:
        own_test = "test" in judged and judged["test"][0] >= features.learned
        metrics["headline"] = "test" if own_test else list(judged)[-1]
        if not isinstance(model.family, LinearFamily):
            metrics["linear"] = _yardstick(model, features, learned, judged)
    return metrics, held_out


def _predictions(model: TrainedModel, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
    found = [np.zeros((0, len(model.target.names)))]
    with Bar("Scoring", len(documents), "documents") as bar:
        for numbers in documents.pieces_of(2_000_000):
            found.append(model.predictions(documents.select(numbers)))
            bar.advance(len(numbers))
    return np.concatenate(found)


def _yardstick(
    model: TrainedModel, features: Features, learned: Int[np.ndarray, " learned"], judged: dict[str, np.ndarray]
) -> Yardstick:
    """Where the model is judged on rows that it learned from, the linear model is cross-validated on them."""
    target = model.target
    family = LinearFamily(model.config, model.vocabulary, target, None, {})
    sample = learned[features.documents.select(learned).sample_indices(_LINEAR_WORDS, model.config.seed)]
    raw = np.zeros((len(features.documents), len(target.names)))
    outside = np.setdiff1d(np.concatenate(list(judged.values())), sample)
    if len(outside):
        raw[outside] = family.fitted(family.fit_to(features.chosen(sample))).scores(features.documents.select(outside))
    if "cross_validation" in judged:
        raw[sample] = cross_validate_linear(family, features.chosen(sample))
    basis = judged.get("cross_validation", judged.get("dev"))
    if basis is not None:
        target = family.calibrated(raw[basis], features.labels[basis])
    found: Yardstick = {"documents": len(sample)}
    for name, rows in judged.items():
        found[name] = _brief(target, raw[rows], features.labels[rows])  # type: ignore[literal-required]
    return found


def cross_validate_linear(family: LinearFamily, examples: Examples) -> Float[np.ndarray, "documents outputs"]:
    """Each document's raw scores from the linear model of the other folds. Copies of a text share a fold."""
    documents, labels = examples
    raw = np.zeros((len(documents), len(family.target.names)))
    fold = documents.folds(_FOLDS, family.config.seed)
    for number in np.unique(fold) if fold.any() else ():
        inside, outside = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        fit = family.fit_to(Examples(documents.select(inside), labels[inside]))
        raw[outside] = family.fitted(fit).scores(documents.select(outside))
    return raw


def _brief(target: Target, raw: Float[np.ndarray, "documents outputs"], labels: Labels) -> Metrics:
    found = target.metrics(target.link(target.calibrate(raw)), labels)
    return {key: value for key, value in found.items() if key in _BRIEF}  # type: ignore[return-value]
