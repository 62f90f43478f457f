"""The papers' neural baselines, with or without a mask over their words."""

from typing import Any, ClassVar

import flax.linen as nn
import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from hintjax.analysis.records import GlobalWord
from hintjax.encoders.checkpoints import read_weights
from hintjax.encoders.words.tables import training_text, word_vectors
from hintjax.families.linear import LEAST_COUNT, LISTED_WORDS
from hintjax.families.network import NetworkFamily
from hintjax.families.protocol import Parts
from hintjax.model.baselines.han import Han
from hintjax.model.baselines.network import Baseline
from hintjax.model.baselines.readers import Cnn, Lstm
from hintjax.model.baselines.settings import BaselineSettings
from hintjax.model.batching.packing import Batch
from hintjax.model.losses import TOPIC_TERMS
from hintjax.text.documents import Documents
from hintjax.text.ragged import starts_of
from hintjax.training.compute.inference import Levels

_MASKS_WITH_A_COST = ("vmask", "iba")


class _BaselineFamily(NetworkFamily):
    module, settings_type = Baseline, BaselineSettings
    reads_with: ClassVar[type[nn.Module] | None]

    def settings_for(self, variables: Any, **own: Any) -> BaselineSettings:
        return super().settings_for(variables, reader=self.reads_with, **own)

    @property
    def absent_terms(self) -> frozenset[str]:
        return TOPIC_TERMS if self.config.model.mask in _MASKS_WITH_A_COST else TOPIC_TERMS | {"mask"}

    def initial_from(self, documents: Documents) -> Any:
        config = self.config
        if self.transformer:
            vectors = read_weights(config.model.pretrained, self.transformer)[0]
        else:
            text = training_text(self.vocabulary, documents, config.seed)
            vectors, _ = word_vectors(config.data.vectors, "encoder", text, config.seed, config.data.rescale_vectors)
        constants = {}
        if config.model.mask != "none":
            # The floor is for the vectors of a small corpus, which leave some dimensions empty until training.
            constants["mask"] = {"centre": vectors.mean(0), "spread": np.maximum(vectors.std(0), vectors.std() / 2)}
        return self.drawn(documents, vectors, constants)


class _Attending(_BaselineFamily):
    """Its attention, or its mask, gives each word an importance."""

    methods = ("importance",)

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        found = self.run(_scores_and_importance, documents)
        return Parts(found.documents["scores"], importance=found.words["importance"].astype(np.float64))


class _Masked(_Attending):
    def global_words(self, counts: Int[np.ndarray, " vocabulary"]) -> list[GlobalWord] | None:
        ids = np.flatnonzero(self.vocabulary.is_word & (counts >= LEAST_COUNT))
        if self.config.model.mask not in _MASKS_WITH_A_COST or not len(ids):
            return None
        words = [self.vocabulary.words[word] for word in ids]
        documents = self.vocabulary.encode_all(map(self.reader(self.config, self.files), words))
        importance: Float[np.ndarray, " words"] = self.run(_importance, documents).words["importance"]
        sums = np.append(0, np.cumsum(importance, dtype=np.float64))
        values = np.diff(sums[starts_of(documents.word_counts)]) / np.maximum(documents.word_counts, 1)
        best = np.argsort(-values, kind="stable")[:LISTED_WORDS]
        return [{"word": words[place], "importance": float(values[place])} for place in best]


class CnnFamily(_BaselineFamily):
    reads_with, whole_documents = Cnn, True


class LstmFamily(_BaselineFamily):
    reads_with, whole_documents = Lstm, True


class BertFamily(_BaselineFamily):
    reads_with, whole_documents = None, True

    @classmethod
    def has_transformer(cls, config: ConfigDict) -> bool:
        return True


class MaskedCnnFamily(_Masked, CnnFamily): ...


class MaskedLstmFamily(_Masked, LstmFamily): ...


class MaskedBertFamily(_Masked, BertFamily): ...


class LstmAttentionFamily(_Attending, LstmFamily):
    def settings_for(self, variables: Any, **own: Any) -> BaselineSettings:
        return super().settings_for(variables, pooling="attention")


class HanFamily(_Attending):
    reads_with = Han

    def parts(self, documents: Documents, words: bool = True) -> Parts:
        """A word's importance is its own attention times its sentence's, so a sentence's is the sum of its words'."""
        found = super().parts(documents)
        assert found.importance is not None
        return found._replace(sentence_importance=documents.sum_sentences(found.importance[:, None])[:, 0])


def _scores_and_importance(network: Any, variables: Any, batch: Batch) -> Levels:
    output = network.apply(variables, batch)
    return Levels({"scores": output.scores}, {}, {"importance": output.importance})


def _importance(network: Any, variables: Any, batch: Batch) -> Levels:
    """Without the scores, so that the classifier behind a mask is not run at all."""
    return _scores_and_importance(network, variables, batch)._replace(documents={})
