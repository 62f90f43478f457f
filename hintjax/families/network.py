"""What the families share that train a Flax network on packed words."""

import abc
import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from jaxtyping import Array, Float
from ml_collections import ConfigDict

from hintjax.encoders import checkpoints
from hintjax.encoders.words import tables
from hintjax.errors import InputError
from hintjax.families.features import Examples, Features, without_unknown_sentences
from hintjax.families.protocol import Family, Fit, Squashes
from hintjax.files import Blob
from hintjax.model.batching.batches import TrainingBatches
from hintjax.model.batching.packing import Batch, pack
from hintjax.model.segments import segment_sum
from hintjax.model.settings import TransformerSettings
from hintjax.text.documents import Documents
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import UNKNOWN
from hintjax.training.compute import devices, inference
from hintjax.training.compute.inference import Levels
from hintjax.training.labels import for_batches
from hintjax.training.loop import Task, Trainer, epochs_for
from hintjax.training.session import Session
from hintjax.training.step import StepSettings, step_settings
from hintjax.training.terms import check_terms
from hintjax.training.validation import Validation

_GRADIENT_STEPS = 16


class NetworkFamily(Family):
    module: ClassVar[type[nn.Module]]
    """Built from `settings` and an axis name, and called with a batch."""
    settings_type: ClassVar[type]
    whole_documents: ClassVar[bool] = False
    """Whether it reads straight through a document, as one sentence."""

    @classmethod
    def has_transformer(cls, config: ConfigDict) -> bool:
        return False

    @classmethod
    def check(cls, config: ConfigDict, resuming: bool = False) -> None:
        super().check(config)
        cls.check_network(config, resuming)

    @classmethod
    def check_network(cls, config: ConfigDict, resuming: bool) -> None:
        check_terms(config)
        if config.model.topics is None:
            raise InputError("model.topics must be set: only the pretrained recipe finds the number by itself.")
        if not resuming and "data.vectors" in cls.sources(config):  # a checkpoint has the vectors in it
            tables.check_source(config.data.vectors)

    @classmethod
    def sources(cls, config: ConfigDict) -> list[str]:
        return ["model.pretrained" if cls.has_transformer(config) else "data.vectors"]

    @classmethod
    def fetch(cls, config: ConfigDict, texts: Sequence[str]) -> dict[str, Blob]:
        if not cls.has_transformer(config):
            return {}
        settings, tokenizer = checkpoints.describe(config.model.pretrained)
        return {
            "transformer.json": Blob.of_json(dataclasses.asdict(settings)),
            "tokenizer.json": Blob(tokenizer.encode()),
        }

    @classmethod
    def reader(cls, config: ConfigDict, files: Mapping[str, Blob]) -> TextReader:
        if not cls.has_transformer(config):
            return TextReader(config)
        positions = TransformerSettings(**files["transformer.json"].json()).positions
        return TextReader(config, files["tokenizer.json"].text(), positions, cls.whole_documents)

    @classmethod
    def default_epochs(cls, config: ConfigDict, documents: int) -> int:
        """Enough for about 2,500 steps, but from 4 to 40. A pretrained transformer needs about 400, from 2 to 10."""
        steps, least, most = (400, 2, 10) if cls.has_transformer(config) else (2500, 4, 40)
        return epochs_for(steps, documents, config.train.batch_size, least, most)

    @functools.cached_property
    def transformer(self) -> TransformerSettings | None:
        found = self.files.get("transformer.json")
        return TransformerSettings(**found.json()) if found else None

    @functools.cached_property
    def settings(self) -> Any:
        return self.settings_for(self.variables)

    def settings_for(self, variables: Any, **own: Any) -> Any:
        """The config's `model` keys, with the sizes of the word vectors in `variables`."""
        vocabulary, vector_width = variables["params"]["vectors"].shape
        fields = {field.name for field in dataclasses.fields(self.settings_type)}
        found = {key: value for key, value in self.config.model.items() if key in fields}
        sizes = {"vocabulary": vocabulary, "vector_width": vector_width, "classes": len(self.target.names)}
        return self.settings_type(**found | sizes | own, transformer=self.transformer)

    @functools.cached_property
    def network(self) -> nn.Module:
        return self.module(self.settings)

    @property
    @abc.abstractmethod
    def absent_terms(self) -> frozenset[str]:
        """The loss terms that are another family's."""

    @abc.abstractmethod
    def initial_from(self, documents: Documents) -> Any:
        """The variables before the first step, from the training documents."""

    def drawn(self, documents: Documents, vectors: Float[np.ndarray, "rows width"] | None, constants: Any) -> Any:
        """Random weights around these constants, and these word vectors or else a pretrained transformer's."""
        encoder = None
        if self.transformer:
            vectors, encoder = checkpoints.read_weights(self.config.model.pretrained, self.transformer)
        network = self.module(self.settings_for({"params": {"vectors": vectors}, "constants": constants}))
        nothing = pack(documents.select(np.arange(0)))

        def draw(key: jax.Array) -> Any:
            """Leaves out what is replaced below, so that it is never computed."""
            drawn = traverse_util.flatten_dict(network.init(key, nothing))
            unused = {"constants", "vectors", "transformer"}
            return traverse_util.unflatten_dict({path: leaf for path, leaf in drawn.items() if unused.isdisjoint(path)})

        variables = devices.to_host(jax.jit(draw)(jax.random.key(self.config.seed)))
        params = variables["params"]
        variables["constants"], params["vectors"] = constants, vectors
        if encoder:
            params.get("context", params)["transformer"] = encoder
        return variables

    def first_variables(self, features: Features) -> Any:
        return devices.from_writer(self.initial_from(self._training_examples(features).documents))

    def _training_examples(self, features: Features) -> Examples:
        documents, labels = features.examples("train")
        return Examples(without_unknown_sentences(documents, self.config.data.max_unknown_share), labels)

    def as_read(self, documents: Documents) -> Documents:
        """The documents to pack. Their words keep their order."""
        return documents.merged() if self.whole_documents else documents

    @property
    def step_settings(self) -> StepSettings:
        network = self.module(self.settings, devices.AXIS)
        return step_settings(self.config, network, self.target, self.absent_terms, bool(self.transformer))

    def task(self, features: Features, shares: int | None = None) -> Task:
        """A batch is cut into `shares`, or else into as many as the devices and `train.step_words` ask for."""
        config, train, dev = self.config, self._training_examples(features), features.examples("dev")
        labels, targets = for_batches(self.target, train.labels)
        parts = 1 if shares else _parts(config, train.documents)
        batches = TrainingBatches(
            self.as_read(train.documents),
            labels,
            config.train.batch_size,
            config.seed,
            shares or parts * jax.device_count(),
            targets,
            config.train.balance_lengths,
        )

        def dev_logits(variables: Any, chosen: np.ndarray) -> np.ndarray:
            found = inference.run(batch_scores, self.network, variables, self.as_read(dev.documents.select(chosen)))
            scores = found.documents["scores"]
            return self.logits(scores) if isinstance(self, Squashes) else scores

        validation = Validation.of(config, self.target, train.labels, dev.labels, dev_logits)
        return Task(self.step_settings, batches, self.default_epochs(config, len(labels)), validation, parts=parts)

    def fit(self, features: Features, session: Session) -> Fit:
        variables, steps, progress = Trainer(self.config, self.task(features), self.variables, session).run()
        trained = dataclasses.replace(self, variables=variables, target=self.target.calibrated(progress.calibration))
        return Fit(trained, progress.history, steps, progress.best_step)

    @functools.cached_property
    def _placed(self) -> Any:
        return devices.on_local_devices(self.variables)

    def run(self, function: inference.BatchFunction, documents: Documents) -> Levels:
        return inference.run(function, self.network, self._placed, self.as_read(documents))

    def scores(self, documents: Documents) -> Float[np.ndarray, "documents outputs"]:
        return self.run(batch_scores, documents).documents["scores"]

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        return super().unfamiliar(documents) if self.transformer else unknown_words(self, documents)

    def integrated_gradients(self, documents: Documents) -> Float[np.ndarray, " words"]:
        """Of the predicted output's centred score, along the line from zero vectors, by the midpoint rule."""
        return self.run(_integrate, documents).words["gradients"]


def _parts(config: ConfigDict, documents: Documents) -> int:
    """How many parts of a device's share hold about `train.step_words` each. A document is never cut."""
    if config.train.step_words is None:
        return 1
    share = math.ceil(min(config.train.batch_size, len(documents)) / jax.device_count())
    return max(min(math.ceil(share * documents.word_counts.mean() / config.train.step_words), share), 1)


def unknown_words(family: Family, documents: Documents) -> list[str | None]:
    """The warnings of a model that reads only the words of its vocabulary."""
    warnings: list[str | None] = []
    for tokens in np.split(documents.tokens, np.cumsum(documents.word_counts))[:-1]:
        unknown = np.count_nonzero(tokens == UNKNOWN)
        if not family.vocabulary.is_word[tokens].any():
            warnings.append("The model knows none of these words.")
        elif unknown > len(tokens) / 2:
            warnings.append(f"{unknown} of the {len(tokens)} words are unknown to the model.")
        else:
            warnings.append(None)
    return warnings


def batch_scores(network: Any, variables: Any, batch: Batch) -> Levels:
    return Levels({"scores": network.apply(variables, batch).scores}, {}, {})


def _integrate(network: Any, variables: Any, batch: Batch) -> Levels:
    predicted = network.apply(variables, batch).scores.argmax(-1)
    # Each slot gets a vector of its own, so that two uses of one word have separate gradients.
    slots = batch.pieces.slot_id if batch.pieces else batch.slot_word
    rows, own = batch.vector_rows[slots.ravel()], np.arange(slots.size).reshape(slots.shape)
    if batch.pieces:
        apart = batch._replace(pieces=batch.pieces._replace(ids=rows, slot_id=own))
    else:
        apart = batch._replace(words=rows, slot_word=own)
    vectors = variables["params"]["vectors"][rows]

    def margin(vectors: Float[Array, "slots width"]) -> Float[Array, ""]:
        scores = network.apply(variables, apart, False, vectors).scores
        return jnp.sum(jnp.take_along_axis(scores, predicted[:, None], -1)[:, 0] - scores.mean(-1))

    shares = (jnp.arange(_GRADIENT_STEPS) + 0.5) / _GRADIENT_STEPS
    parts = jax.lax.map(lambda share: jnp.sum(jax.grad(margin)(share * vectors) * vectors, -1), shares).mean(0)
    if batch.pieces:
        parts = segment_sum(parts, batch.pieces.word.ravel(), batch.slot_word.size)
    return Levels({}, {}, {"gradients": parts.reshape(batch.slot_word.shape)})
