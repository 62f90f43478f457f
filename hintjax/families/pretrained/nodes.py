"""What trained topic nodes make of documents, and how that is shared among clauses and words.

This is `TopicNodes` in NumPy, so that a prediction compiles nothing and its parts add up in float64.
"""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.special import expit, exprel, softmax

from hintjax.analysis.tone import Tone
from hintjax.model.batching.clauses import ReadClauses
from hintjax.model.frozen.nodes import CONTEXT, DAMPING, EMPHASIS_BIAS, MOST_EMPHASIS, SUREST, paced
from hintjax.text.ragged import owners
from hintjax.text.spool import Vectors
from hintjax.text.vectors import sums_by

_UNITS = 128
_SAMPLE_CLAUSES, _CLAUSES_AT_ONCE = 20_000, 10_000
_TONE_SPREAD, _TONE_MEANS = 3.5, (0.0, 0.0, -3.0)  # of the logits: a prediction gains where most clauses take a side
_LEAST_TONE_SPREAD = 0.1  # or the rounding in a corpus of one text would be magnified
_LEAST_SPREAD = 0.3  # of the median
_PATH = (np.arange(8) + 0.5) / 8


class Reading(NamedTuple):
    """An affine map from a clause's vector to its `states` and then its three `tones`. It needs no labels."""

    weights: Float[np.ndarray, "width columns"]
    bias: Float[np.ndarray, " columns"]

    @classmethod
    def of(cls, vectors: Vectors, tone: Tone) -> "Reading":
        """The states are the principal components of these clauses, standardised.

        The tones' logits are standardised too, since the reported tone's scale and prior are set for the costs' sake.
        """
        sample = vectors[:: len(vectors) // _SAMPLE_CLAUSES + 1]
        centre, spread = sample.mean(0), sample.std(0)
        spread = np.maximum(spread, _LEAST_SPREAD * np.median(spread) + 1e-4)
        sample = (sample - centre) / spread
        directions = np.linalg.eigh(sample.T @ sample)[1][:, -_UNITS:] / spread[:, None]
        tones = tone.weights - tone.weights.mean(1, keepdims=True)
        tones *= _TONE_SPREAD / max((sample @ (tones * spread[:, None])).std(), _LEAST_TONE_SPREAD)
        weights = np.hstack([directions, tones])
        bias = np.append(np.zeros(directions.shape[1]), _TONE_MEANS) - centre @ weights
        return cls(weights.astype(np.float32), bias.astype(np.float32))

    def read(
        self,
        vectors: Float[np.ndarray, "clauses width"],
        mixture: Float[np.ndarray, "clauses topics"],
        starts: np.ndarray,
    ) -> ReadClauses:
        """What a row of `mixture` lacks of one is the chance of no topic."""
        found = (vectors @ self.weights + self.bias).astype(np.float32)
        mixture = np.column_stack([mixture, np.maximum(1 - mixture.sum(1), 0)])
        return ReadClauses(found[:, :-3], found[:, -3:], np.log(mixture + 1e-4).astype(np.float32), starts)


class Shares(NamedTuple):
    """Each clause's part of its document's scores, which is the sum of `by_tone`.

    Attributes:
        logits: Three of its tone, among the document's other clauses, and one of its emphasis.
        by_tone: What its praise and its criticism add.
    """

    logits: Float[np.ndarray, "clauses 4"]
    by_tone: Float[np.ndarray, "clauses 2 outputs"]

    def slopes(self, moved: Float[np.ndarray, "clauses 4"]) -> Float[np.ndarray, "clauses 4 outputs"]:
        """The mean slope of each part by its logits, on their way here from where they were before they `moved`.

        A part is taken to be in proportion to tone x emphasis. The slope at the end alone would be zero for a clause
        whose tone is plain, and so point at no word.
        """
        mean = np.zeros((len(moved), 4, 2))
        for back in _PATH:
            tones, emphasis = _squashed(self.logits - back * moved)
            of_logarithm = np.eye(4, 2) - np.hstack([tones, emphasis - 1])[:, :, None]
            mean += of_logarithm * (emphasis * tones[:, :2])[:, None] / len(_PATH)
        tones, emphasis = _squashed(self.logits)
        return mean @ (self.by_tone / np.maximum(emphasis * tones[:, :2], 1e-300)[:, :, None])


def _squashed(
    logits: Float[np.ndarray, "clauses 4"],
) -> tuple[Float[np.ndarray, "clauses 3"], Float[np.ndarray, "clauses 1"]]:
    """The tones' probabilities, and the emphasis as a share of the most."""
    return softmax(logits[:, :3], 1), expit(logits[:, 3:])


class Nodes(NamedTuple):
    """One copy's weights, as `paced` names them."""

    tone: Float[np.ndarray, "units 3"]
    tone_bias: Float[np.ndarray, " 3"]
    emphasis: Float[np.ndarray, "units 1"]
    sharpness: Float[np.ndarray, " 1"]
    topic_bias: Float[np.ndarray, " topics"]
    head: Float[np.ndarray, "2 topics outputs"]
    bias: Float[np.ndarray, " outputs"]

    @classmethod
    def of(cls, params: Any, copy: int = 0) -> "Nodes":
        """The first copy has seen every row."""
        return cls(**paced({name: np.asarray(values[copy], np.float64) for name, values in params.items()}))

    def reads(self, reading: Reading) -> Float[np.ndarray, "width 4"]:
        """How a clause's vector moves its own `Shares.logits`."""
        return reading.weights @ np.vstack([np.hstack([self.tone, self.emphasis]), np.eye(3, 4)])

    def scores(self, read: ReadClauses) -> Float[np.ndarray, "documents outputs"]:
        documents = np.arange(len(read.counts))
        pieces = map(read.only, np.array_split(documents, len(read.tones) // _CLAUSES_AT_ONCE + 1))
        by_piece = [np.tensordot(-np.expm1(-self._hazards(piece)[2]), self.head, 2) for piece in pieces]
        return np.concatenate(by_piece) + self.bias

    def shares(self, read: ReadClauses) -> Shares:
        """A node is 1 - exp(-H), where H is a sum over clauses. Each has the share of the node that it has of H."""
        logits, by_clause, by_document = self._hazards(read)
        of_nodes = by_clause * exprel(-by_document)[owners(read.counts)]
        return Shares(logits, np.einsum("ckt,kto->cko", of_nodes, self.head, optimize=True))

    def _hazards(self, read: ReadClauses) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The logits; -emphasis x log(1 - z x tone) by clause, tone and topic; and its sums by document."""
        document, documents = owners(read.counts), len(read.counts)
        states = read.states[:]
        alone, counts = read.tones + states @ self.tone + self.tone_bias, read.counts[document, None]
        logits = alone + CONTEXT * (sums_by(document, alone, documents)[document] - alone) / counts
        logits = np.hstack([logits, states @ self.emphasis + EMPHASIS_BIAS])
        tones, emphasis = _squashed(logits)
        mixture = softmax(self.sharpness * read.log_mixture + self.topic_bias, 1)
        said = (SUREST * counts**-DAMPING * tones[:, :2])[:, :, None] * mixture[:, None]
        hazards = -MOST_EMPHASIS * emphasis[:, None] * np.log1p(-said)
        sums = sums_by(document, hazards.reshape(len(document), 2 * mixture.shape[1]), documents)
        return logits, hazards, sums.reshape(documents, *hazards.shape[1:])
