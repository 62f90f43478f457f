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
from hintjax.data import Corpus, text_key
from hintjax.errors import TrainingError
from hintjax.explain.corpus import TopicTally
from hintjax.metrics import classification_metrics
from hintjax.report.training import HeldOut, training_report
from hintjax.runtime import devices, storage, workdir
from hintjax.runtime.checkpoints import Checkpoint, load_checkpoint
from hintjax.runtime.trained import TrainedModel
from hintjax.text.documents import Documents
from hintjax.training import encoding, word_vectors
from hintjax.training.initialise import initial_variables
from hintjax.training.loop import Trainer, check_terms, default_epochs

_log = logging.getLogger(__name__)
_PIECE_VALUES = 2_000_000  # words times classes that are analysed at once


def check(config: ConfigDict, path: Path | None = None, overwrite: bool = False) -> None:
    """Everything that can be refused before any data is read."""
    configuration.check(config)
    check_terms(config)
    if overwrite or not (path and workdir.has_run(path)):  # a checkpoint has the vectors in it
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
            longer = workdir.check_config(path, config, default_epochs(len(corpus.train), config.train.batch_size))
            if storage.read_manifest(path)["finished"] and not longer:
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
    encoded = encoding.encode_corpus(corpus, config, path and path / "cache" / "tokens.npz")
    documents = encoding.without_unknown_sentences(encoded.train.documents, config.data.max_unknown_share)
    if checkpoint:
        variables = {**checkpoint.arrays["best"], "constants": checkpoint.arrays["constants"]}
    else:
        variables = devices.from_writer(initial_variables(config, encoded.vocabulary, documents, len(corpus.classes)))
    model = TrainedModel(
        config=config,
        vocabulary=encoded.vocabulary,
        classes=corpus.classes,
        prior=tuple((np.bincount(encoded.train.labels, minlength=len(corpus.classes)) / len(corpus.train)).tolist()),
        variables=variables,
        columns=corpus.chosen,
        trained_on=np.unique(np.array([text_key(row.text) for row in corpus.train], np.uint64)),
    )
    fingerprints = encoding.fingerprints(corpus)

    def begin() -> None:
        # An earlier run is cleared only now, when this one is sure to start.
        if path and not checkpoint:
            workdir.clear(path)
        if path:
            storage.save_model(path, model, finished=False, data=fingerprints)

    devices.writer_does(begin)
    trainer = Trainer(config, model.settings, variables, encoded.train._replace(documents=documents), encoded.dev, path)
    if checkpoint:
        trainer.restore(checkpoint)
    result = trainer.run()
    del trainer, checkpoint
    model = dataclasses.replace(model, variables=result.variables, temperature=result.progress.temperature)

    if not devices.is_writer():
        return None
    run = {"steps": result.steps, "best_step": result.progress.best_step}
    _describe(model, corpus, encoded, run, result.progress.history)
    if path:
        storage.save_model(path, model, data=fingerprints)
    return model


def _describe(
    model: TrainedModel, corpus: Corpus, encoded: encoding.Encoded, run: dict[str, Any], history: list[dict[str, Any]]
) -> None:
    """Gives `model` its topics, metrics and report."""
    tally = TopicTally(model)
    for piece in _pieces(encoded.train.documents, len(model.classes), "Describing topics"):
        rows = corpus.train[piece[0] : piece[-1] + 1]
        tally.add(rows, encoded.train.documents.select(piece), encoded.train.labels[piece])
    model.topics, health = tally.topics(), tally.health()
    if health["collapsed"]:
        _log.warning(
            "The topics have collapsed: %(used)d of %(topics)d are used, and a sentence's largest topic weight "
            "averages %(mean_largest_z).3f. Their words mean little, whatever the accuracy.",
            health,
        )

    model.metrics, shown = {}, None
    for name in ("dev", "test"):
        split = getattr(encoded, name)
        if len(split.labels):
            pieces = _pieces(split.documents, 1, f"Scoring {name}")
            probabilities = np.concatenate([model.probabilities(split.documents.select(piece)) for piece in pieces])
            model.metrics[name] = classification_metrics(probabilities, split.labels, model.classes)
            shown = HeldOut(name, getattr(corpus, name), split.labels, probabilities)
    model.metrics |= {"topics": health, "train": {"documents": len(corpus.train), **run}}
    model.report = training_report(model, history, shown)


def _pieces(documents: Documents, classes: int, activity: str) -> Iterator[np.ndarray]:
    """Runs of consecutive documents that are small enough to analyse at once."""
    piece = np.cumsum(documents.word_counts + 1) * classes // _PIECE_VALUES
    hidden = None if _log.isEnabledFor(logging.INFO) else True
    with tqdm(total=len(documents), desc=activity, unit=" documents", leave=False, disable=hidden) as bar:
        for indices in np.split(np.arange(len(documents)), np.flatnonzero(np.diff(piece)) + 1):
            yield indices
            bar.update(len(indices))
