"""A new model's figures on rows whose labels it did not see, beside a linear model's on the same rows."""

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.records import RunMetrics, Yardstick
from hintjax.families.features import Examples, Features
from hintjax.families.linear import LinearFamily
from hintjax.families.protocol import Fit
from hintjax.families.trained import TrainedModel
from hintjax.progress import Bar
from hintjax.text.documents import Documents
from hintjax.training.folds import Folds, deal

_LINEAR_WORDS = 8_000_000  # its memory grows with the corpus
_BRIEF = ("accuracy", "macro_f1", "micro_f1", "mean_absolute_error", "r2")


def score_run(
    model: TrainedModel, fit: Fit, features: Features
) -> tuple[RunMetrics, Float[np.ndarray, "documents outputs"]]:
    """The metrics, and each row's prediction by a model that did not see its label; NaN where there is none."""
    target, documents = model.target, features.documents
    labelled = target.labelled(features.labels)
    learned = np.flatnonzero(labelled[: features.learned])
    held_out = np.full((len(documents), len(target.names)), np.nan) if fit.held_out is None else fit.held_out.copy()
    unseen = np.setdiff1d(np.flatnonzero(np.isnan(held_out).any(-1)), learned)
    held_out[unseen] = _predictions(model, documents.select(unseen))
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
        if not fit.is_yardstick:
            metrics["linear"] = _yardstick(model, features, learned, judged)
    if fit.held_out is None:  # these labels chose the step and the calibration
        held_out[features.parts["dev"]] = np.nan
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
    examples, dev = features.chosen(sample), features.parts["dev"]
    predictions = np.zeros((len(features.documents), len(target.names)))
    outside = np.setdiff1d(np.concatenate(list(judged.values())), sample)
    fitted = family.fit_to(examples) if len(outside) else None
    if "cross_validation" in judged:
        predictions[sample], raw = cross_validate_linear(family, examples)
        target = family.calibrated(raw, examples.labels)
    elif fitted and len(dev):
        target = family.calibrated(fitted.scores(features.documents.select(dev)), features.labels[dev])
    if fitted:
        predictions[outside] = target.link(target.calibrate(fitted.scores(features.documents.select(outside))))
    found: Yardstick = {"documents": len(sample)}
    for name, rows in judged.items():
        figures = target.metrics(predictions[rows], features.labels[rows])
        found[name] = {key: figures[key] for key in figures if key in _BRIEF}  # type: ignore[literal-required]
    return found


def cross_validate_linear(
    family: LinearFamily, examples: Examples
) -> tuple[Float[np.ndarray, "documents outputs"], Float[np.ndarray, "documents outputs"]]:
    """Each document's prediction and raw scores, by a linear model fitted and calibrated without its fold."""
    documents, labels = examples

    def scorer(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        fitted = family.fit_to(Examples(documents.select(np.flatnonzero(inside)), labels[inside]))
        return fitted.scores(documents.select(np.flatnonzero(outside)))

    fold = deal(documents.copies(), family.config.seed)
    folds = Folds(fold, len(family.target.names), scorer)
    predictions = np.tile(family.target.prior, (len(documents), 1))
    for number in np.unique(fold).tolist() if fold.any() else ():
        raw, inside = folds.scores(number), fold != number
        target = family.calibrated(raw[inside], labels[inside])
        predictions[~inside] = target.link(target.calibrate(raw[~inside]))
    return predictions, folds.scores()
