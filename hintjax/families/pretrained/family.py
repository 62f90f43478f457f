"""HINT over frozen sentence encoders: the `pretrained` recipe. `start` fits its head, its tone and its topics."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
from ml_collections import ConfigDict

from hintjax.analysis.mentions import NO_TOPIC, Codes
from hintjax.analysis.tone import Tone
from hintjax.analysis.topics.find.topics import Found
from hintjax.analysis.topics.rules import TopicMap
from hintjax.config.keys import moved_to
from hintjax.encoders.frozen.group import Clauses, Encoders
from hintjax.families.features import Features, clause_notes
from hintjax.families.pretrained.base import UNFAMILIAR, FrozenFamily, Upper
from hintjax.families.protocol import Fit
from hintjax.files import Blob
from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.training.session import Session
from hintjax.training.terms import check_terms

_LIKELIEST = 6  # topics kept for each clause


@dataclasses.dataclass(frozen=True, eq=False)
class PretrainedFamily(FrozenFamily):
    """Its constants hold the "topic_space" and the "tone" too."""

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

    def fit(self, features: Features, session: Session) -> Fit:
        """Encodes the corpus, fits the head, and learns the tone and the topics, which need no labels."""
        from hintjax.families.pretrained import start  # only training needs its imports

        begun = start.closed_form(self, features, session.cache)
        notes = clause_notes(self.files, features.rows, features.documents, features.spans)
        variables = self.variables or start.first_variables(self, features, begun, notes)
        model = dataclasses.replace(self, variables=variables, encoded=self.vectors)
        target, held_out = start.judged(model, features, begun)
        target = start.with_good_end(model, features, target, notes)
        return Fit(dataclasses.replace(model, target=target), [], 0, 0, held_out)

    def trained_topics(self) -> TopicMap:
        return self.found.topic_map

    def unfamiliar(self, documents: Documents) -> list[str | None]:
        vectors = self.vectors.of(documents).vectors[:, self.vectors.encoders.topic_columns]
        return [
            UNFAMILIAR if unlike else None for unlike in self.found.space.unfamiliar(vectors, documents.by_clause())
        ]

    def upper(self, documents: Documents, clauses: Clauses) -> Upper:
        outputs = len(self.target.names)
        reads = np.zeros((self.vectors.encoders.width, 0), np.float32)
        return Upper(self.codes(documents, clauses), reads, np.zeros((len(clauses.vectors), 0, outputs), np.float32))

    def codes(self, documents: Documents, clauses: Clauses) -> Codes:
        """Each clause's topics and tone."""
        encoders, by_clause = self.vectors.encoders, documents.by_clause()
        vectors, probabilities = self.found.space.place(clauses.vectors[:, encoders.topic_columns], documents)
        leaves = np.argsort(-probabilities, kind="stable")[:, :_LIKELIEST]
        likeliest, chances = (
            self.found.leaf_ids[leaves],
            np.take_along_axis(probabilities, leaves, -1).astype(np.float16),
        )
        document = owners(by_clause.sentence_counts)
        tones = Tone(**self.constants["tone"]).probabilities(clauses.vectors[:, encoders.tone_columns], document)
        return Codes(
            likeliest=np.where(chances > 0, likeliest, NO_TOPIC).astype(np.int16),
            chances=chances,
            largest_z=probabilities.max(-1),
            fit=np.sum(self.found.topic_map.trained[likeliest[:, 0]] * vectors, -1),
            vectors=vectors,
            scores=np.zeros((len(vectors), len(self.target.names)), np.float32),
            tones=tones.astype(np.float16),
            set_aside=np.zeros(len(vectors), bool),
            key=np.zeros(len(vectors), np.uint64),
        )

    @functools.cached_property
    def found(self) -> Found:
        return Found.from_arrays(self.constants["topic_space"])
