"""The gradient check: of the objective that training differentiates, and of the paper's regularisers alone."""

import contextlib
import copy
import dataclasses
import logging
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from ml_collections import ConfigDict

from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.api import fit
from hintjax.data import Row
from hintjax.errors import InputError
from hintjax.families import family_of
from hintjax.families.features import PARTS, Features
from hintjax.families.protocol import FitsFirst, HasSentenceTopics, TrainsBySteps
from hintjax.families.trained import TrainedModel
from hintjax.model.losses import TERMS
from hintjax.research.gradcheck.differences import Check
from hintjax.research.gradcheck.made_up import WORDS, made_up_corpus, made_up_rows, rows_of_sentences
from hintjax.research.gradcheck.objective import Subject, check_objective
from hintjax.research.gradcheck.regularisers import Gap, Probe, check_regularisers, equation_14_gap, probe_of
from hintjax.training.step import Fixed, State

_log = logging.getLogger(__name__)
_DOCUMENTS = 40
_BATCH_SIZE = 7  # which few numbers of devices divide, so that the shares are uneven and have padding
_COMMON_WORDS = 2000
_JITTER = 0.02


class Findings(NamedTuple):
    """`equation_14` is None for a model that has no autoencoder."""

    checks: list[Check]
    equation_14: Gap | None


def _check_is_hint(config: ConfigDict) -> None:
    if not issubclass(family_of(config), HasSentenceTopics):
        raise InputError(f"gradcheck is for HINT's objective, and this is a {config.model.name} model.")
    if config.data.target == "none" and issubclass(family_of(config), FitsFirst):
        raise InputError(f"Without labels the {config.recipe} recipe takes no steps, so it has no gradient to check.")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """What training would say of made-up text is of no interest."""
    logger = logging.getLogger("hintjax")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def random_model(config: ConfigDict) -> TrainedModel:
    """As training would start it on made-up text, with no vector file, and with no weight left at zero."""
    _check_is_hint(config)
    config = copy.deepcopy(config)
    config.data.vectors, config.data.order = "corpus", None
    config.model.topic_vectors = "encoder" if config.model.topic_vectors == "encoder" else "corpus"
    fit.check(config)
    with _quietly():
        model, _ = fit.new_model(config, made_up_corpus(config.data.target, _DOCUMENTS, config.seed), None)
    if model.config.recipe != config.recipe:
        raise InputError(
            "The hub cannot be reached, so there is no encoder to check. Name a folder in model.pretrained."
        )
    rng = np.random.default_rng(config.seed)
    jittered = jax.tree.map(
        lambda leaf: leaf + _JITTER * rng.standard_normal(leaf.shape, np.float32), model.variables["params"]
    )
    return dataclasses.replace(model, variables={**model.variables, "params": jittered})


def check_model(model: TrainedModel, rows: Sequence[Row] | None = None, mentions: Mentions | None = None) -> Findings:
    """On a batch drawn from `rows`, or else from documents made of the sentences of `mentions` or the model's words."""
    _check_is_hint(model.config)
    subject = subject_of(model, rows or _random_rows(model, mentions))
    with jax.enable_x64():
        probe = _probe(subject) if "autoencoder" in subject.state.params else None
        checks = check_objective(subject)
        for term in subject.terms:
            if all(check.gradient_norm == 0 for check in checks if check.term == term):
                _log.warning("The term %s has no gradient in this batch, so its check shows little.", term)
        if probe is None:
            return Findings(checks, None)
        return Findings([*check_regularisers(probe), *checks], equation_14_gap(probe))


def subject_of(model: TrainedModel, rows: Sequence[Row] | None = None) -> Subject:
    model = dataclasses.replace(model, config=_checkable(model.config))
    family = model.family
    if not isinstance(family, TrainsBySteps):
        raise InputError("This model is from an earlier release, whose steps are no longer taken. Train it again.")
    with _quietly():
        features = features_of(model, rows or _random_rows(model, None))
        whole, shared = (family.task(features, shares) for shares in (1, max(jax.local_device_count(), 2)))
    # Unequal weights, since a mistake in applying equal ones would not show.
    class_weights = np.linspace(0.5, 1.5, len(model.target.names))
    variables, batches = _in_float64(model.variables), _in_float64([task.batches.batch(0) for task in (whole, shared)])
    state: Any = State(np.zeros((), np.int32), variables["params"], variables.get("batch_stats", {}), {})
    constants = variables["constants"] if whole.constants is None else whole.constants
    fixed = Fixed(constants, class_weights, jax.random.PRNGKey(model.config.seed))
    return Subject(whole.step, state, fixed, *batches)


def _checkable(config: ConfigDict) -> ConfigDict:
    config = copy.deepcopy(config)
    config.model.dtype, config.train.batch_size = "float32", _BATCH_SIZE
    for name, weight in config.loss.items():
        if weight and name not in (*TERMS, "mask"):
            _log.warning("The term %s is not checked. Add --config=FILE, the file that defines it.", name)
            config.loss[name] = 0.0
    return config


def _random_rows(model: TrainedModel, mentions: Mentions | None) -> list[Row]:
    target, vocabulary, seed = model.target, model.vocabulary, model.config.seed
    raw = np.random.default_rng(seed).normal(0, 2, (_DOCUMENTS, len(target.names)))
    labels = target.decode(target.decide(target.link(target.calibrate(raw))))
    if mentions and mentions.texts is not None:  # random words may all fit no topic
        placed = np.flatnonzero(mentions.trained.topic != NO_TOPIC)
        shortest = placed[np.argsort(np.diff(mentions.spans[placed])[:, 0], stable=True)[: len(placed) // 2]]
        if len(shortest):
            return rows_of_sentences(labels, [mentions.sentence(number) for number in shortest], seed)
    words = [vocabulary.words[word] for word in np.flatnonzero(vocabulary.is_word)[:_COMMON_WORDS]]
    return made_up_rows(labels, words or WORDS, seed)


def features_of(model: TrainedModel, rows: Sequence[Row]) -> Features:
    """All are training rows, in the model's own vocabulary."""
    segments = [model.reader(row.text, row.place) for row in rows]
    spans = np.concatenate([one.mention_spans for one in segments])
    labels = model.target.encode([row.label for row in rows])
    parts = dict.fromkeys(PARTS, np.arange(0)) | {"train": np.arange(len(rows))}
    return Features(model.vocabulary, list(rows), model.encode(segments), spans, labels, parts, len(rows))


def _in_float64(tree: Any) -> Any:
    return jax.tree.map(lambda leaf: np.asarray(leaf, np.float64) if leaf.dtype == np.float32 else leaf, tree)


def _probe(subject: Subject) -> Probe:
    network, (_, params, batch_stats, _) = subject.settings.network, subject.state
    variables = {"params": params, "batch_stats": batch_stats, "constants": subject.fixed.constants}
    output = jax.jit(network.apply)(variables, jax.tree.map(lambda array: array[0], subject.whole))
    if not output.topic_words.has_topic.any():
        raise InputError("None of the batch's sentences has a topic. Give --data with text like the training text.")
    return probe_of(network.settings, params["autoencoder"], output)
