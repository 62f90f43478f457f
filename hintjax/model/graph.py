"""The graph over a document's sentences, and the classifier on top of it (HINT §3.2)."""

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from hintjax.model.holding import held
from hintjax.model.layers import dropout
from hintjax.model.segments import masked_softmax, segment_softmax, segment_sum
from hintjax.model.settings import HintSettings


def edge_weights(
    mixture: Float[Array, "sentences topics"], linked: Bool[Array, "sentences sentences"], sharpness: float
) -> Float[Array, "sentences sentences"]:
    """e = softmax(sharpness * z . z), among the sentences of one document. They are static: no gradient passes."""
    chex.assert_shape(linked, (len(mixture), len(mixture)))
    return held(masked_softmax(sharpness * mixture @ mixture.T, linked))


class GraphLayer(nn.Module):
    """s_i <- relu(sum_j e_ij W s_j) (Eq. 19).

    >>> swap, nodes = jnp.array([[0.0, 1.0], [1.0, 0.0]]), jnp.array([[2.0], [-3.0]])
    >>> GraphLayer().apply({"params": {"mix": {"kernel": jnp.ones((1, 1))}}}, nodes, swap).tolist()
    [[0.0], [2.0]]
    """

    @nn.compact
    def __call__(
        self, nodes: Float[Array, "sentences units"], edges: Float[Array, "sentences sentences"]
    ) -> Float[Array, "sentences units"]:
        return nn.relu(edges @ nn.Dense(nodes.shape[1], use_bias=False, name="mix")(nodes))


class DocumentHead(nn.Module):
    """From sentence states to class scores.

    With the edges and the attention over sentences held fixed, this must stay piecewise linear, and every constant
    term must be a parameter named "bias": exact contributions depend on both.

    >>> head = DocumentHead(HintSettings(vocabulary=10, classes=2, topics=4))
    >>> states, mixture = jnp.ones((3, 8)), jnp.eye(3, 4)
    >>> found, _ = jax.eval_shape(lambda: head.init_with_output(key, states, mixture, jnp.array([0, 0, 1]), 2))
    >>> found.shape
    (2, 2)
    """

    settings: HintSettings

    @nn.compact
    def __call__(
        self,
        states: Float[Array, "sentences states"],
        mixture: Float[Array, "sentences topics"],
        sentence_document: Int[Array, " sentences"],
        documents: int,
        train: bool = False,
        hold_attention: bool = False,
    ) -> Float[Array, "documents classes"]:
        chex.assert_equal_shape_prefix([states, mixture, sentence_document], 1)
        settings = self.settings
        hidden = nn.Dense(settings.attention_units, name="project")(dropout(states, settings.sentence_dropout, train))
        nodes = nn.Dense(settings.node_units, name="nodes")(hidden)
        linked = sentence_document[:, None] == sentence_document[None, :]
        edges = edge_weights(mixture, linked, settings.edge_sharpness)
        for layer in range(settings.graph_layers):
            nodes = GraphLayer(name=f"graph_{layer}")(nodes, edges)

        if settings.head == "printed":
            logits = jnp.zeros_like(nodes[:, 0])
        else:
            keys = jnp.tanh(nn.Dense(settings.node_units, name="keys")(nodes))
            logits = nn.Dense(1, use_bias=False, name="query")(keys)[:, 0]
        attention = segment_softmax(logits, sentence_document, documents)
        if hold_attention:
            attention = jax.lax.stop_gradient(attention)
        pooled = segment_sum(attention[:, None] * nodes, sentence_document, documents)
        if settings.head == "printed":
            pooled = nn.leaky_relu(nn.Dense(settings.attention_units, name="hidden")(pooled))
        draw = nn.initializers.lecun_normal() if settings.classes else nn.initializers.zeros  # which needs no fan-out
        return nn.Dense(settings.classes, kernel_init=draw, name="classes")(pooled)
