"""The one path from a corpus to a finished model: features, fit, topics, report, workdir."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ml_collections import ConfigDict

from hintjax.analysis.set_aside import passages_of, set_aside
from hintjax.api.analyse import analyse, check_dates
from hintjax.api.edit.keeping import KEEPS, earlier_run, with_earlier_edits, with_earlier_topics
from hintjax.api.scoring import score_run
from hintjax.config.files import is_stand_in
from hintjax.config.keys import check_values, moved_to
from hintjax.config.recipes import DEFAULT_VECTORS
from hintjax.data import Corpus, ReadOptions, Row
from hintjax.data.splits import text_key
from hintjax.data.targets import fit_target, target_of
from hintjax.encoders.hub import FALLBACK, HubError, HubUnreachableError
from hintjax.errors import TrainingError
from hintjax.families import family_of
from hintjax.families.features import PARTS, PASSAGES, Features, encode_corpus, fingerprints, stored_passages
from hintjax.families.protocol import Downloads, DrawsWeights, Fit, FitsFirst, HasStandIn, TrainsBySteps
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.progress import Stage
from hintjax.training.compute import devices
from hintjax.training.compute.inference import make_room_for_code
from hintjax.training.compute.process import release_freed_memory
from hintjax.training.terms import term_fingerprints
from hintjax.workdir.manifest import columns_of, read_manifest
from hintjax.workdir.ownership import has_run
from hintjax.workdir.results import Fitted
from hintjax.workdir.run import Run, open_run
from hintjax.workdir.sources import SOURCES

_log = logging.getLogger(__name__)
_OTHER_RECIPE = (
    "This is the {} model, which is less accurate on a small table than the usual pretrained one, because the model "
    "hub could not be reached to download that."
)
_OTHER_VECTORS = (
    "This model learned its word vectors from the training text alone, and may be less accurate than usual, because "
    "the model hub could not be reached to download them."
)


def check(config: ConfigDict, path: Path | None = None, overwrite: bool = False) -> None:
    """Everything that can be refused before any data is read."""
    check_values(config)
    target_of(config.data.target)
    family_of(config).check(config, resuming=bool(not overwrite and path and has_run(path)))


def begun_with(path: Path, overwrite: bool) -> ConfigDict | None:
    """The config of the run that `train` would go on with, if there is one."""
    run = Run(path, overwrite)
    return run.stored_config() if run.resuming else None


def read_before(path: Path) -> ReadOptions:
    """What a run that `train` goes on with needs to find the rows that it began with."""
    folder = Run(path, False).folder
    assert folder
    stored = columns_of(read_manifest(folder))
    return ReadOptions(stored.text_columns, as_written=True) if stored.as_written else ReadOptions()


def train(
    config: ConfigDict,
    corpus: Corpus,
    path: Path | None = None,
    overwrite: bool = False,
    new_topics: bool = False,
    groups: Sequence[str] | None = None,
) -> Fitted | None:
    """Trains in memory, or in the workdir `path`, where it resumes. Hosts other than the writer return None.

    A model that replaces the workdir's keeps its topics, edits and checks, unless `new_topics` is set.
    `groups` are the columns of groups and dates, if not those that look like it.
    """
    check(config, path, overwrite)
    make_room_for_code()
    data = fingerprints(corpus) | term_fingerprints(config)
    with Stage("Getting ready"), open_run(path, overwrite, corpus) as run:
        if run.resuming:
            config = _as_begun(config, run.stored_config())
            family = family_of(config)
            epochs = family.default_epochs(config, len(corpus.train)) if issubclass(family, TrainsBySteps) else None
            if run.is_done(config, data, epochs):
                _log.info("The run in %s has finished. Raise train.epochs to go on, or use --overwrite.", path)
                devices.leave_hosts()
                return run.finished() if devices.is_writer() else None
        check_dates(corpus, config.data.dates, groups)
        try:
            model, features = _resumed(config, corpus, run) if run.resuming else _begun(config, corpus, run.cache)
            is_same_run = run.resuming and run.folder == path
            keeps = (is_same_run or KEEPS in model.files) if run.resuming else not new_topics
            earlier = earlier_run(path, is_same_run) if keeps else None
            model = run.begin(model if run.resuming else with_earlier_topics(model, features.rows, earlier), data)
            with _stage("Fitting the model"):
                fit = model.family.fit(features, run)
            devices.leave_hosts()
            if not devices.is_writer():
                return None
            fitted = with_earlier_edits(_finished(model, fit, features, groups), earlier, is_same_run)
            del model, features, fit  # the encoded corpus, and what was fitted to it on the way
            with _stage("Writing the report"):
                run.finish(fitted, data)
            return fitted
        except OSError as error:
            raise TrainingError(
                f"Cannot write {error.filename or path}: {error.strerror or error}. Checkpoints already saved are "
                "intact. Mend the cause and run this again."
            ) from error


def _stage(name: str) -> Stage:
    """It begins with the memory that the stages before it still use, and none that they freed."""
    release_freed_memory()
    return Stage(name)


def _as_begun(config: ConfigDict, stored: ConfigDict) -> ConfigDict:
    """A run that began without the hub goes on with the recipe that stood in."""
    if config.recipe != "pretrained" or not is_stand_in(stored):
        return config
    _log.info("This run was begun with the %s recipe, and keeps it. --overwrite starts afresh.", stored.recipe)
    return moved_to(config, stored.recipe, {"data.text_rules": stored.data.text_rules})


def new_model(config: ConfigDict, corpus: Corpus, cache: Path | None) -> tuple[TrainedModel, Features]:
    """The model before its first gradient step, and the corpus as it reads it. For checks and benchmarks."""
    model, features = _begun(config, corpus, cache)
    if isinstance(model.family, FitsFirst):
        model = model.trained_as(model.family.before_steps(features, cache))
    return model, features


def _begun(config: ConfigDict, corpus: Corpus, cache: Path | None) -> tuple[TrainedModel, Features]:
    """A model that has learned nothing yet, and the corpus as it reads it."""
    config, files = _fetched(config, corpus)
    family = family_of(config)
    parts = family.learns_from(corpus)
    learned = [row for part in parts for row in getattr(corpus, part)]
    order = config.data.order or corpus.chosen.order
    target = fit_target(config.data.target, corpus.classes, [row.label for row in learned], order)
    files = files | _set_aside([row for part in PARTS for row in getattr(corpus, part)])
    reader = family.reader(config, files).keeping_apart(stored_passages(files))
    features = encode_corpus(corpus, config, target, reader, parts, cache)
    trained_on = np.unique(np.array([text_key(row.text) for row in learned if row.label is not None], np.uint64))
    model = TrainedModel(config, features.vocabulary, target, None, files, corpus.chosen, None, trained_on)
    if isinstance(model.family, DrawsWeights):
        model = dataclasses.replace(model, variables=model.family.first_variables(features))
    return model, features


def _set_aside(rows: Sequence[Row]) -> dict[str, Blob]:
    """Says which words are nobody's opinion, and returns the file by which the model knows them in later rows."""
    shared = passages_of(rows)
    for sentence in set_aside(rows, shared).sentences:
        _log.info("%s", sentence)
    return {PASSAGES: Blob.of_json(shared)} if shared else {}


def _fetched(config: ConfigDict, corpus: Corpus) -> tuple[ConfigDict, dict[str, Blob]]:
    """The family's files, or else the config of the recipe that needs none."""
    family = family_of(config)
    if not issubclass(family, Downloads):
        return config, {}
    try:
        return config, family.fetch(config, [row.text for row in corpus.train + corpus.unlabelled])
    except HubError as error:
        if not issubclass(family, HasStandIn) or (other := family.offline_config(config)) is None:
            raise
        if not isinstance(error, HubUnreachableError):
            advice = f"A less accurate model needs no download: --config={other.recipe} --config.data.vectors=corpus."
            raise HubError(f"{error} {advice}") from error
        fallback = _OTHER_RECIPE.format(other.recipe)
        _log.warning("%s %s When it can be reached, train again with --overwrite.", error, fallback)
        return other, {FALLBACK: Blob.of_json(fallback)}


def _fallback(model: TrainedModel) -> str | None:
    """What the model does without, for want of the hub. It is read from files that a resumed run has too."""
    if FALLBACK in model.files:
        return model.files[FALLBACK].json()
    sources = model.files[SOURCES].json() if SOURCES in model.files else {}
    learned = [key for key, source in sources.items() if source["name"] == "corpus"]
    return _OTHER_VECTORS if any(model.config[key] == DEFAULT_VECTORS for key in learned) else None


def _resumed(config: ConfigDict, corpus: Corpus, run: Run) -> tuple[TrainedModel, Features]:
    model = dataclasses.replace(run.resumed_model(), config=config, columns=corpus.chosen)
    return model, encode_corpus(corpus, config, model.target, model.reader, model.family.learns_from(corpus), run.cache)


def _finished(begun: TrainedModel, fit: Fit, features: Features, groups: Sequence[str] | None) -> Fitted:
    model = begun.trained_as(fit.family)
    with _stage("Judging the model"):
        metrics, held_out = score_run(model, fit, features)
    if fallback := _fallback(model):
        metrics["fallback"] = fallback
    with _stage("Measuring the topics"):
        analysis = analyse(model, features, held_out, metrics, fit.history, groups)
    return Fitted(dataclasses.replace(model), analysis)  # without what it has cached
