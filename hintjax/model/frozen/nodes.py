"""Topic nodes: a document is pooled by topic before it is judged (HINT §3.2), over a frozen encoder's clauses.

docs/model.md has the measurements behind the constants.
"""

import math
from typing import Any

import flax.linen as nn
import flax.struct
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from hintjax.model.autoencoder import TopicCode
from hintjax.model.batching.clauses import ClauseBatch
from hintjax.model.context import Context
from hintjax.model.hint import Output
from hintjax.model.segments import segment_sum
from hintjax.model.topic_attention import TopicWords

CONTEXT = 0.5  # the weight of the document's other clauses in a clause's tone
DAMPING = 0.7  # a clause counts as its document's number of clauses to minus this power, so long texts do not saturate
SUREST = 0.999
MOST_EMPHASIS = 10.0
EMPHASIS_BIAS = -math.log(MOST_EMPHASIS - 1)  # so that every clause starts with an emphasis of one
_FIRST_SHARPNESS = 0.6  # the power of z. Below one, a clause reaches the nodes of nearby topics too
_CLAUSE_PRECISION, _HEAD_PRECISION = 20.0, 10.0
_HEAD_PACE, _MIXTURE_PACE = 10.0, 3.0  # Adam moves every weight alike, and these have further to go than the tone's


@flax.struct.dataclass
class NodeOutput(Output):
    """Its sentences are clauses, and its fields by word are empty.

    Attributes:
        nodes: How surely each document praises, and criticises, each topic.
        drift: How far the weights are from where they began, as each training document's share of a Gaussian prior.
    """

    nodes: Float[Array, "documents 2 topics"]
    drift: Float[Array, ""]


def paced(params: Any) -> dict[str, Any]:
    """The weights that `TopicNodes` computes with, in NumPy or in JAX. At zero, its tone is the label-free one."""
    return {
        "tone": params["tone"],
        "tone_bias": _HEAD_PACE * params["tone_bias"],
        "emphasis": params["emphasis"],
        "sharpness": _FIRST_SHARPNESS + _MIXTURE_PACE * params["sharpness"],
        "topic_bias": _MIXTURE_PACE * params["topic_bias"],
        "head": _HEAD_PACE * (params["common"] + params["head"]),
        "bias": _HEAD_PACE * params["bias"],
    }


def shapes(units: int, topics: int, outputs: int) -> dict[str, tuple[int, ...]]:
    """Of the params, which all start at zero. A node's weight is what all topics have in `common`, plus its own."""
    by_clause = {"tone": (units, 3), "tone_bias": (3,), "emphasis": (units, 1)}
    by_topic = {"sharpness": (1,), "topic_bias": (topics,)}
    return by_clause | by_topic | {"common": (2, 1, outputs), "head": (2, topics, outputs), "bias": (outputs,)}


class TopicNodes(nn.Module):
    """A topic's two nodes are 1 - prod (1 - z x tone)^emphasis over the document's clauses. A linear layer reads them.

    A clause's emphasis is learned from its vector, as the paper's label attention is (Eq. 2).
    """

    outputs: int

    @nn.compact
    def __call__(self, batch: ClauseBatch, train: bool = False) -> NodeOutput:
        states, first_tones, log_mixture, document = map(jnp.asarray, batch[:4])
        sizes, documents = shapes(states.shape[1], log_mixture.shape[1], self.outputs), len(batch.labels)
        params = {name: self.param(name, nn.initializers.zeros, shape) for name, shape in sizes.items()}
        weights = paced(params)

        alone = first_tones + states @ weights["tone"] + weights["tone_bias"][None]
        counts = segment_sum(jnp.ones_like(alone[:, :1]), document, documents + 1)[document]
        others = segment_sum(alone, document, documents + 1)[document] - alone
        tones = jax.nn.softmax(alone + CONTEXT * others / counts)[:, :2]
        topics = self.topics(batch, weights["sharpness"][None] * log_mixture + weights["topic_bias"][None])
        said = (SUREST * counts**-DAMPING * tones)[:, :, None] * topics.mixture[:, None]
        emphasis = MOST_EMPHASIS * jax.nn.sigmoid(states @ weights["emphasis"] + EMPHASIS_BIAS)
        nodes = -jnp.expm1(segment_sum(emphasis[:, None] * jnp.log1p(-said), document, documents))
        scores = jnp.einsum("dkt,kto->do", self.linked(nodes), weights["head"]) + weights["bias"][None]

        by_clause = _CLAUSE_PRECISION * (jnp.sum(params["tone"] ** 2) + jnp.sum(params["emphasis"] ** 2))
        drift = (by_clause + _HEAD_PRECISION * jnp.sum((_HEAD_PACE * params["head"]) ** 2)) / batch.taught
        no_words, none = jnp.zeros((0, 0)), states[:, :0]
        context = Context(jnp.zeros((0, 0, 3)), no_words, alone)
        topic_words = TopicWords(no_words, none, none, none, none, document < documents)
        return NodeOutput(scores, scores, context, topic_words, topics, False, nodes, drift)

    def topics(self, batch: ClauseBatch, logits: Float[Array, "clauses topics"]) -> TopicCode:
        """The topics are found before training, so there is no decoder. benchmarks/nodes.py tries one."""
        mixture = jax.nn.softmax(logits) * (batch.sentence_document < len(batch.labels))[:, None]
        return TopicCode(mixture, logits[:, :0], logits.T[:, :0])

    def linked(self, nodes: Float[Array, "documents 2 topics"]) -> Float[Array, "documents 2 topics"]:
        """No graph joins the nodes. benchmarks/nodes.py tries one."""
        return nodes
