"""HINT over frozen sentence encoders: the `pretrained` recipe.

`start` fits its tone, its topics and its linear head. The common loop trains its topic nodes.
"""

import dataclasses
import functools
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jax
import numpy as np
from jaxtyping import Float
from ml_collections import ConfigDict

from hintjax.analysis.mentions import NO_TOPIC, Codes
from hintjax.analysis.tone import Tone
from hintjax.analysis.topics.find.topics import Found
from hintjax.analysis.topics.rules import TopicMap
from hintjax.config.keys import moved_to
from hintjax.encoders.frozen.group import Clauses, Encoders
from hintjax.families.features import Features, clause_notes
from hintjax.families.pretrained.base import KEPT_TOPICS, UNFAMILIAR, FrozenFamily, Upper
from hintjax.families.pretrained.copies import Copies, unseen_scores
from hintjax.families.pretrained.nodes import Nodes, Reading
from hintjax.families.protocol import Family, Fit
from hintjax.files import Blob
from hintjax.model.batching.clauses import ClauseBatches, ReadClauses
from hintjax.model.frozen.nodes import TopicNodes
from hintjax.model.losses import TOPIC_TERMS
from hintjax.progress import Stage
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.spool import Spool
from hintjax.text.vectors import sums_by
from hintjax.text.vocabulary import UNKNOWN
from hintjax.training.compute import devices
from hintjax.training.folds import deal
from hintjax.training.loop import Task, Trainer, epochs_for
from hintjax.training.session import Session
from hintjax.training.step import step_settings
from hintjax.training.terms import check_terms
from hintjax.training.validation import Validation

if TYPE_CHECKING:
    from hintjax.families.pretrained.start import Start

_STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 160, 2, 40
_ABSENT_TERMS = (TOPIC_TERMS | {"mask"}) - {"drift"}
_LIKELIEST = 6  # topics kept for each clause


@dataclasses.dataclass(frozen=True, eq=False)
class PretrainedFamily(FrozenFamily):
    """Its constants hold the "topic_space" and the "tone" too.

    With labels, its params are those of every copy of the topic nodes. The constant "reading" makes their input, and
    "lacking" says which folds each has not seen. The head has a "node_map" once they are trained.
    """

    @classmethod
    def check(cls, config: ConfigDict, resuming: bool = False) -> None:
        check_terms(config)

    @classmethod
    def fetch(cls, config: ConfigDict, texts: Sequence[str]) -> dict[str, Blob]:
        return Encoders.choose(config, texts).files

    @classmethod
    def offline_config(cls, config: ConfigDict) -> ConfigDict | None:
        """Nothing stands in for an encoder that the user named."""
        if config.model.pretrained != "auto":
            return None
        return moved_to(config, "lstm", {"data.text_rules": config.data.text_rules})

    @classmethod
    def default_epochs(cls, config: ConfigDict, documents: int) -> int:
        return epochs_for(_STEPS, documents, config.train.batch_size, _LEAST_EPOCHS, _MOST_EPOCHS)

    def before_steps(self, features: Features, cache: Path | None) -> "PretrainedFamily":
        return self._begun(features, cache)[0]

    def fit(self, features: Features, session: Session) -> Fit:
        """Takes a fixed number of steps, so that no label chooses among them, and blends the nodes into the head."""
        from hintjax.families.pretrained import start  # only training needs its imports

        model, begun = self._begun(features, session.cache)
        if begun.closed_form is None:  # there are no labels
            return Fit(model, [], 0, 0)
        task, copies = model.training(features)

        def conclude(params: Any) -> Any:
            nonlocal begun
            folds = copies.folds(lambda copy, rows: Nodes.of(params, copy).scores(copies.read.only(rows)))
            begun = start.with_nodes(begun, features, model.target, folds, Nodes.of(params).bias)
            return model.constants | begun.constants

        variables, steps, progress = Trainer(self.config, task, model.variables, session).run(conclude)
        variables = {name: variables[name] for name in model.variables}  # it has no batch statistics
        target, held_out = start.judged(model, features, begun)
        return Fit(
            dataclasses.replace(model, variables=variables, target=target), progress.history, steps, steps, held_out
        )

    def _begun(self, features: Features, cache: Path | None) -> tuple["PretrainedFamily", "Start"]:
        """Encodes the corpus, fits the linear head, and learns the tone and the topics unless it is resuming."""
        from hintjax.families.pretrained import start

        begun = start.closed_form(self, features, cache)
        notes = clause_notes(self.files, features.rows, features.documents, features.spans)
        with Stage("Finding the topics and the tone"):
            variables = self.variables or start.first_variables(self, features, begun, notes)
        variables = variables | {"constants": variables["constants"] | begun.constants}
        model = dataclasses.replace(self, variables=variables, encoded=self.vectors)
        target = start.calibrated(model, features, begun) if begun.closed_form else model.target
        return dataclasses.replace(model, target=start.with_good_end(model, features, target, notes)), begun

    def task(self, features: Features, shares: int | None = None) -> Task:
        return self.training(features, shares)[0]

    def training(self, features: Features, shares: int | None = None) -> tuple[Task, Copies]:
        """The loop's task, and the copies that it trains. A dev row is scored by nodes that have not seen it."""
        from hintjax.families.pretrained.start import taught_rows

        config, target, documents, dev = self.config, self.target, features.documents, features.parts["dev"]
        rows, lacking, fold = taught_rows(features, target), self.constants["lacking"], np.full(len(documents), -1)
        fold[rows] = deal(documents.select(rows).copies(), config.seed) % lacking.shape[1]
        read = self._read_all(documents)
        copies = Copies(read.only(rows), features.labels[rows], fold[rows], lacking, target, config)

        def dev_logits(variables: Any, own: np.ndarray) -> np.ndarray:
            return unseen_scores(devices.to_host(variables["params"]), read.only(dev[own]), fold[dev[own]])

        shares, alike = shares or jax.device_count(), np.ones(len(target.names), np.float32)
        task = Task(
            step_settings(config, TopicNodes(len(target.names)), target, _ABSENT_TERMS),
            ClauseBatches(copies.read, copies.lessons, config.train.batch_size, config.seed, shares),
            self.default_epochs(config, len(features.parts["train"])),
            Validation(target, features.labels[dev], dev_logits, alike, config.train.calibrate),
            keeps_last=True,
            constants={},
        )
        return task, copies

    def trained_topics(self) -> TopicMap:
        return self.found.topic_map

    def lent_topics(self, heir: Family) -> dict[str, Blob] | None:
        if not isinstance(heir, PretrainedFamily):
            return None
        own, theirs = ({**family.vectors.encoders.manifest, "precision": None} for family in (self, heir))
        if own != theirs:
            return None
        space, file = self.found.space, io.BytesIO()
        words = heir.vocabulary.encode([self.vocabulary.words[word] for word in space.name_words])
        known = words != UNKNOWN
        space = space._replace(
            name_words=words[known], name_effects=space.name_effects[known], anchors=space.points[:0]
        )
        np.savez(file, **dataclasses.replace(self.found, space=space).arrays())
        return {KEPT_TOPICS: Blob(file.getvalue())}

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        vectors = self.vectors.of(documents).vectors[:, self.vectors.encoders.topic_columns]
        return [
            UNFAMILIAR if unlike else None for unlike in self.found.space.unfamiliar(vectors, documents.by_clause())
        ]

    def upper(self, documents: Documents, clauses: Clauses) -> Upper:
        """A clause's words share its part of the nodes by how far each moves its logits from the mean clause's."""
        encoders, (vectors, leaves) = self.vectors.encoders, self._placed(documents, clauses)
        codes, node_map = self._codes(documents, clauses, vectors, leaves), self.constants["head"].get("node_map", 0)
        if not np.any(node_map):
            slopes = np.zeros((len(vectors), 0, len(self.target.names)), np.float32)
            return Upper(codes, np.zeros((encoders.width, 0), np.float32), slopes, np.zeros_like(codes.scores))
        nodes, read = Nodes.of(self.variables["params"]), self._read(documents, clauses, leaves)
        nodes = nodes._replace(head=nodes.head @ node_map, bias=np.zeros_like(nodes.bias))
        alone = nodes.scores(read._replace(starts=documents.first_clauses))[owners(np.diff(documents.first_clauses))]

        reads = np.zeros((encoders.width, 4), np.float32)
        reads[encoders.tone_columns] = nodes.reads(Reading(**self.constants["reading"]))
        moved, shares = clauses.vectors @ reads - self.constants["centre"] @ reads, nodes.shares(read)
        slopes = shares.slopes(moved)
        evenly = shares.by_tone.sum(1) - np.einsum("cu,cuo->co", moved, slopes)
        reads, slopes = reads * self.constants["spread"][:, None], slopes / clauses.shares[:, :1, None]
        return Upper(
            codes._replace(scores=alone.astype(np.float32)), reads, slopes.astype(np.float32), evenly.astype(np.float32)
        )

    def tones(self, documents: Documents, clauses: Clauses) -> Float[np.ndarray, "clauses 3"]:
        """Returns each clause's tone. No label has a part in it: the nodes' tone is the predictor's own."""
        vectors = clauses.vectors[:, self.vectors.encoders.tone_columns]
        return Tone(**self.constants["tone"]).probabilities(vectors, documents.by_clause()).astype(np.float16)

    def _placed(self, documents: Documents, clauses: Clauses) -> tuple[np.ndarray, np.ndarray]:
        return self.found.space.place(clauses.vectors[:, self.vectors.encoders.topic_columns], documents)

    def _read(self, documents: Documents, clauses: Clauses, leaves: Float[np.ndarray, "clauses leaves"]) -> ReadClauses:
        """The nodes are those of the topics. The sub-topics' predict no better."""
        mixture = sums_by(self.found.parent, leaves.T, len(self.found.names)).T
        vectors, starts = clauses.vectors[:, self.vectors.encoders.tone_columns], documents.by_clause().document_starts
        return Reading(**self.constants["reading"]).read(vectors, mixture, starts)

    def _read_all(self, documents: Documents) -> ReadClauses:
        """Of a whole corpus, whose states stay on disk."""
        starts, others = documents.by_clause().document_starts, []
        states = Spool(int(starts[-1]), len(self.constants["reading"]["bias"]) - 3)
        for numbers, piece, clauses in self.vectors.in_pieces(documents):
            read = self._read(piece, clauses, self._placed(piece, clauses)[1])
            states[starts[numbers[0]] : starts[numbers[-1] + 1]] = read.states[:]
            others.append((read.tones, read.log_mixture))
        tones, log_mixture = map(np.concatenate, zip(*others, strict=True))
        return ReadClauses(states, tones, log_mixture, starts)

    def _codes(self, documents: Documents, clauses: Clauses, vectors: np.ndarray, probabilities: np.ndarray) -> Codes:
        leaves = np.argsort(-probabilities, kind="stable")[:, :_LIKELIEST]
        likeliest, chances = (
            self.found.leaf_ids[leaves],
            np.take_along_axis(probabilities, leaves, -1).astype(np.float16),
        )
        return Codes(
            likeliest=np.where(chances > 0, likeliest, NO_TOPIC).astype(np.int16),
            chances=chances,
            largest_z=probabilities.max(-1),
            fit=np.sum(self.found.topic_map.trained[likeliest[:, 0]] * vectors, -1),
            vectors=vectors,
            scores=np.zeros((len(vectors), len(self.target.names)), np.float32),
            tones=self.tones(documents, clauses),
            set_aside=np.zeros(len(vectors), bool),
            key=np.zeros(len(vectors), np.uint64),
        )

    @functools.cached_property
    def found(self) -> Found:
        return Found.from_arrays(self.constants["topic_space"])
