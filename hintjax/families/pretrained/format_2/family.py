"""Whole sentences, and a graph over them."""

import dataclasses
import functools
import itertools
import logging

import numpy as np
from jaxtyping import Float
from scipy.special import softmax

from hintjax.analysis.mentions import NO_TOPIC, Codes
from hintjax.analysis.topics.find.library import GENERAL
from hintjax.analysis.topics.rules import TopicMap
from hintjax.encoders.frozen.group import Clauses
from hintjax.encoders.frozen.vectors import sentence_weights
from hintjax.families.features import Features
from hintjax.families.pretrained.base import UNFAMILIAR, FrozenFamily, Upper
from hintjax.families.pretrained.format_2.space import SentenceSpace
from hintjax.families.protocol import Fit
from hintjax.text.documents import Documents
from hintjax.text.vectors import unit
from hintjax.training.session import Session

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class SentenceGraphFamily(FrozenFamily):
    """Its params are those of the autoencoder and of the graph (HINT Eqs. 8 and 19)."""

    def fit(self, features: Features, session: Session) -> Fit:
        """Finishes a run that was stopped, with its best weights so far. It takes no more steps."""
        from hintjax.families.pretrained.start import closed_form, judged  # only training needs its imports

        assert session.checkpoint is not None
        _log.info(
            "Release 0.2.0 made this run, and stopped at step %d. It keeps its best weights so far, and takes no more "
            "steps. For today's model, which reads clauses, train with --overwrite.",
            session.checkpoint.step,
        )
        target, held_out = judged(self, features, closed_form(self, features, session.cache))
        progress, model = session.checkpoint.progress, dataclasses.replace(self, target=target, encoded=self.vectors)
        return Fit(model, progress["history"], session.checkpoint.step, progress["best_step"], held_out)

    def trained_topics(self) -> TopicMap:
        general = [len(self._space.subjects)] if len(self._space.verdicts) else []
        centres = unit(self.variables["params"]["autoencoder"]["decoder"])
        return TopicMap(centres, general=frozenset(general), names=dict.fromkeys(general, GENERAL))

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        vectors = self.vectors.of(documents).vectors[:, self.vectors.encoders.topic_columns]
        return [UNFAMILIAR if unlike else None for unlike in self._space.unfamiliar(vectors, documents)]

    def upper(self, documents: Documents, clauses: Clauses) -> Upper:
        params, sharpness = self.variables["params"], self.config.model.topic_sharpness
        placed = self._space.place(clauses.vectors[:, self.vectors.encoders.topic_columns], documents)
        mixture = softmax(sharpness * unit(placed.attended) @ unit(params["autoencoder"]["encoder"]).T, -1)
        mixture *= placed.has_topic[:, None]
        reads = params["nodes"]["kernel"][:, : None if params["classes"].any() else 0]  # most runs kept no step
        nodes = (clauses.vectors - self.constants["centre"]) / self.constants["spread"] @ reads
        slopes = np.zeros((*nodes.shape, len(self.target.names)), np.float32)
        alone = np.zeros((len(nodes), len(self.target.names)), np.float32)
        if nodes.size:
            weights = sentence_weights(documents)
            for own in itertools.starmap(slice, itertools.pairwise(documents.document_starts)):
                if own.stop > own.start:
                    edges = softmax(self.config.model.edge_sharpness * mixture[own] @ mixture[own].T, -1)
                    slopes[own] = self._slopes(nodes[own], edges, weights[own])
            alone = (
                functools.reduce(lambda seen, mix: np.maximum(seen @ mix, 0), self._layers, nodes) @ params["classes"]
            )
        topic = mixture.argmax(-1)
        fit = np.sum(self.trained_topics().trained[topic] * placed.vectors, -1)
        topic = np.where(placed.has_topic, topic, NO_TOPIC)
        return Upper(
            Codes.certain(topic, mixture.max(-1), fit, placed.vectors, alone), reads, slopes, np.zeros_like(alone)
        )

    @functools.cached_property
    def _space(self) -> SentenceSpace:
        return SentenceSpace(**self.constants["topic_space"])

    @property
    def _layers(self) -> list[Float[np.ndarray, "units units"]]:
        graph = self.variables["params"].get("graph", {})
        return [graph[f"graph_{layer}"]["mix"]["kernel"] for layer in range(len(graph))]

    def _slopes(
        self,
        nodes: Float[np.ndarray, "sentences units"],
        edges: Float[np.ndarray, "sentences sentences"],
        weights: Float[np.ndarray, " sentences"],
    ) -> Float[np.ndarray, "sentences units outputs"]:
        """The gradient of one document's scores. With no bias, slopes times nodes add up to those scores."""
        active = []
        for mix in self._layers:
            nodes = np.maximum(edges @ nodes @ mix, 0)
            active.append(nodes > 0)
        slopes = weights[:, None, None] * self.variables["params"]["classes"]
        for mix, is_active in zip(self._layers[::-1], active[::-1], strict=True):
            slopes = mix @ np.tensordot(edges.T, slopes * is_active[..., None], 1)
        return slopes
