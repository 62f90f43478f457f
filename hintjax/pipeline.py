"""The one path from a corpus to a finished model: encode, train, calibrate, describe the topics, report."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict
from tqdm import tqdm

from hintjax import config as configuration
from hintjax.compute import devices
from hintjax.data import Corpus, text_key
from hintjax.errors import TrainingError
from hintjax.explain.importance import global_words
from hintjax.features import corpus as encoding
from hintjax.features import pretrained, word_vectors
from hintjax.features.reading import TextReader
from hintjax.predictor import TrainedModel
from hintjax.report.training import HeldOut, training_report
from hintjax.targets.metrics import classification_metrics
from hintjax.text.documents import Documents
from hintjax.topics.describe import has_topics, tally_for
from hintjax.training import linear
from hintjax.training.initialise import initial_variables
from hintjax.training.loop import Trainer, check_terms, default_epochs
from hintjax.workdir import ownership as workdir
from hintjax.workdir import storage
from hintjax.workdir.checkpoints import Checkpoint, load_checkpoint

_log = logging.getLogger(__name__)
_PIECE_VALUES = 2_000_000  # words times classes that are analysed at once
_LINEAR_WORDS = 8_000_000  # for the linear model that stands beside a network; its memory grows with the corpus


def check(config: ConfigDict, path: Path | None = None, overwrite: bool = False) -> None:
    """Everything that can be refused before any data is read."""
    configuration.check(config)
    check_terms(config)
    resuming = not overwrite and path and workdir.has_run(path)  # a checkpoint has the vectors in it
    if not resuming and config.model.name not in ("bert", "linear"):
        word_vectors.check_source(config.data.vectors)


def train(config: ConfigDict, corpus: Corpus, path: Path | None = None, overwrite: bool = False) -> TrainedModel | None:
    """Trains in memory, or in the workdir `path`, where it resumes. Hosts other than the writer return None."""
    check(config, path, overwrite)
    with contextlib.ExitStack() as stack:
        resuming = False
        if path:
            devices.writer_does(lambda: stack.enter_context(workdir.locked(path)))
            resuming = not overwrite and workdir.has_run(path)
        if path and resuming:
            workdir.check_data(path, encoding.fingerprints(corpus))
            longer = workdir.check_config(path, config, default_epochs(config, len(corpus.train)))
            if storage.read_manifest(path)["finished"] and (not longer or config.model.name == "linear"):
                _log.info("The run in %s has finished. Raise train.epochs to go on, or use --overwrite.", path)
                return storage.load_model(path) if devices.is_writer() else None
        try:
            return _run(config, corpus, path, _checkpoint(path) if path and resuming else None)
        except OSError as error:
            raise TrainingError(
                f"Cannot write {error.filename or path}: {error.strerror or error}. Checkpoints already saved are "
                "intact. Mend the cause and run this again."
            ) from error


def _checkpoint(path: Path) -> Checkpoint:
    checkpoint = load_checkpoint(path / "checkpoints")
    if checkpoint is None:
        raise TrainingError(f"{path} has no checkpoint to go on from. Use a new --workdir, or --overwrite.")
    return checkpoint


def _run(config: ConfigDict, corpus: Corpus, path: Path | None, checkpoint: Checkpoint | None) -> TrainedModel | None:
    model, encoded, train = _prepare(config, corpus, path, checkpoint)
    fingerprints = encoding.fingerprints(corpus)

    def begin() -> None:
        # An earlier run is cleared only now, when this one is sure to start.
        if path and not checkpoint:
            workdir.clear(path)
        if path:
            storage.save_model(path, model, finished=False, data=fingerprints)

    devices.writer_does(begin)
    run, history = {"documents": len(corpus.train)}, []
    if model.name == "linear":
        model = linear.fit_linear(model, train, encoded.dev)
    else:
        trainer = Trainer(config, model.settings, model.variables, train, encoded.dev, path)
        if checkpoint:
            trainer.restore(checkpoint)
        variables, steps, progress = trainer.run()
        del trainer, checkpoint
        model = dataclasses.replace(model, variables=variables, temperature=progress.temperature)
        run, history = run | {"steps": steps, "best_step": progress.best_step}, progress.history

    if not devices.is_writer():
        return None
    model.metrics, shown = _score(model, corpus, encoded)
    model.metrics["train"] = run
    if shown and model.name != "linear":
        model.metrics["linear"] = _score_linear(model, corpus, encoded)
    if has_topics(model):
        model.topics, model.metrics["topics"] = _describe_topics(model, corpus, encoded.train)
    if model.name == "linear" or config.model.mask != "none":
        model.words = global_words(model, np.bincount(encoded.train.documents.tokens, minlength=len(model.vocabulary)))
    model.report = training_report(model, history, shown)
    if path:
        storage.save_model(path, model, data=fingerprints)
    return model


def _prepare(
    config: ConfigDict, corpus: Corpus, path: Path | None, checkpoint: Checkpoint | None
) -> tuple[TrainedModel, encoding.Encoded, encoding.Split]:
    """The model before its first step, or as the checkpoint has it; the encoded corpus; and what to train on."""
    encoder = None
    if configuration.uses_transformer(config):
        encoder = storage.load_pretrained(path) if path and checkpoint else pretrained.describe(config.model.pretrained)
    encoded = encoding.encode_corpus(
        corpus, config, TextReader(config, encoder), path and path / "cache" / "tokens.npz"
    )
    documents = encoding.without_unknown_sentences(encoded.train.documents, config.data.max_unknown_share)
    classes, variables = len(corpus.classes), checkpoint and checkpoint.best_variables
    if not checkpoint and config.model.name != "linear":
        variables = initial_variables(config, encoded.vocabulary, documents, classes, encoder and encoder.settings)
        variables = devices.from_writer(variables)
    model = TrainedModel(
        config=config,
        vocabulary=encoded.vocabulary,
        classes=corpus.classes,
        prior=tuple((np.bincount(encoded.train.labels, minlength=classes) / len(corpus.train)).tolist()),
        variables=variables,
        columns=corpus.chosen,
        trained_on=np.unique(np.array([text_key(row.text) for row in corpus.train], np.uint64)),
        pretrained=encoder,
    )
    return model, encoded, encoded.train._replace(documents=documents)


def _score(model: TrainedModel, corpus: Corpus, encoded: encoding.Encoded) -> tuple[dict[str, Any], HeldOut | None]:
    """The metrics of the dev and test splits, and the last of them that has any rows."""
    metrics, shown = {}, None
    for name in ("dev", "test"):
        split = getattr(encoded, name)
        if len(split.labels):
            pieces = _pieces(split.documents, 1, f"Scoring {name}")
            probabilities = np.concatenate([model.probabilities(split.documents.select(piece)) for piece in pieces])
            metrics[name] = classification_metrics(probabilities, split.labels, model.classes)
            shown = HeldOut(name, getattr(corpus, name), split.labels, probabilities)
    return metrics, shown


def _score_linear(model: TrainedModel, corpus: Corpus, encoded: encoding.Encoded) -> dict[str, Any]:
    train = linear.sample(encoded.train, _LINEAR_WORDS, model.config.seed)
    metrics, _ = _score(linear.fit_linear(model, train, encoded.dev), corpus, encoded)
    brief = {name: {key: found[key] for key in ("accuracy", "macro_f1")} for name, found in metrics.items()}
    return {"documents": len(train.labels), **brief}


def _describe_topics(
    model: TrainedModel, corpus: Corpus, train: encoding.Split
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    tally = tally_for(model)
    for piece in _pieces(train.documents, len(model.classes), "Describing topics"):
        tally.add(corpus.train[piece[0] : piece[-1] + 1], train.documents.select(piece), train.labels[piece])
    health = tally.health()
    if health["collapsed"]:
        _log.warning(
            "The topics have collapsed: %(used)d of %(topics)d are used, and the largest weight in a mixture of "
            "topics averages %(mean_largest_z).3f. Their words mean little, whatever the accuracy.",
            health,
        )
    return tally.topics(), health


def _pieces(documents: Documents, classes: int, activity: str) -> Iterator[np.ndarray]:
    """Runs of consecutive documents that are small enough to analyse at once."""
    piece = np.cumsum(documents.word_counts + 1) * classes // _PIECE_VALUES
    hidden = None if _log.isEnabledFor(logging.INFO) else True
    with tqdm(total=len(documents), desc=activity, unit=" documents", leave=False, disable=hidden) as bar:
        for indices in np.split(np.arange(len(documents)), np.flatnonzero(np.diff(piece)) + 1):
            yield indices
            bar.update(len(indices))
