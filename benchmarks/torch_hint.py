"""The lstm recipe in PyTorch, for speed.py to time: the same weights, noise, loss terms and lazy Adam."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from ml_collections import ConfigDict
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from hintjax.text.documents import Documents
from hintjax.text.ragged import owners
from hintjax.text.vocabulary import UNKNOWN

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_BUCKETS = 6


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, device=DEVICE)


def _segment_sum(values: Tensor, segment: Tensor, count: int) -> Tensor:
    return values.new_zeros((count, *values.shape[1:])).index_add(0, segment, values)


def _segment_softmax(logits: Tensor, segment: Tensor, count: int) -> Tensor:
    top = logits.new_full((count,), -1e30).scatter_reduce(0, segment, logits.detach(), "amax")
    weights = (logits - top[segment]).exp()
    return weights / _segment_sum(weights, segment, count)[segment]


def _unit(vectors: Tensor) -> Tensor:
    return vectors * torch.rsqrt((vectors**2).sum(-1, keepdim=True) + 1e-12)


def _linear(params: dict[str, np.ndarray]) -> nn.Linear:
    layer = nn.Linear(params["kernel"].shape[0], params["kernel"].shape[1], bias="bias" in params)
    layer.load_state_dict({"weight" if name == "kernel" else name: torch.tensor(v.T) for name, v in params.items()})
    return layer


def _lstm(params: dict[str, np.ndarray], direction: str) -> nn.LSTM:
    inputs, recurrent, bias = (params[f"{direction}_{part}"] for part in ("input", "recurrent", "bias"))
    lstm = nn.LSTM(len(inputs), len(recurrent))
    arrays = {"weight_ih_l0": inputs.T, "weight_hh_l0": recurrent.T, "bias_ih_l0": bias, "bias_hh_l0": 0 * bias}
    lstm.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
    return lstm


class TorchHint(nn.Module):
    """`layout` is how sentences reach `nn.LSTM`: "packed" sequences, or padded length "buckets"."""

    def __init__(self, config: ConfigDict, variables: Any, layout: str) -> None:
        super().__init__()
        params, constants = variables["params"], variables["constants"]
        self.config, self.layout = config, layout
        self.vectors = nn.Embedding.from_pretrained(torch.tensor(params["vectors"]), freeze=False, sparse=True)
        self.word_weights, self.topic_vectors = (_tensor(constants[k]) for k in ("word_weights", "topic_vectors"))
        self.lstms = nn.ModuleList(_lstm(params["context"]["lstm"], name) for name in ("forward", "backward"))
        dense = {f"word_{name}": params["context"][name] for name in ("keys", "query")}
        dense |= {name: params["topic_attention"][name] for name in ("mean", "log_variance")}
        dense |= {name: layer.get("mix", layer) for name, layer in params["head"].items()}
        self.dense = nn.ModuleDict({f"to_{name}": _linear(layer) for name, layer in dense.items()})
        self.norms = nn.ModuleDict(
            {name: nn.BatchNorm1d(self.topic_vectors.shape[1]) for name in ("mean", "log_variance")}
        )
        for name, norm in self.norms.items():
            own = (
                params["topic_attention"][f"{name}_norm"] | variables["batch_stats"]["topic_attention"][f"{name}_norm"]
            )
            names = {"weight": "scale", "bias": "bias", "running_mean": "mean", "running_var": "variance"}
            norm.load_state_dict({theirs: torch.tensor(own[ours]) for theirs, ours in names.items()}, strict=False)
        self.encoder, self.decoder = (
            nn.Parameter(torch.tensor(params["autoencoder"][k])) for k in ("encoder", "decoder")
        )
        self.to(DEVICE)

    def train_on(self, batches: Iterable[tuple[Documents, np.ndarray]], optimisers: list[Any]) -> None:
        """Returns once the steps have finished."""
        for documents, labels in batches:
            self.zero_grad()
            self.train()(documents, labels)[1].backward()
            for optimiser in optimisers:
                optimiser.step()
        if DEVICE.type == "cuda":
            torch.cuda.synchronize()

    def optimisers(self) -> list[torch.optim.Optimizer]:
        dense = [value for name, value in self.named_parameters() if name != "vectors.weight"]
        rates = self.config.train
        return [
            torch.optim.Adam(dense, rates.learning_rate, fused=True),
            torch.optim.SparseAdam([self.vectors.weight], rates.vector_learning_rate),
        ]

    def forward(self, documents: Documents, labels: np.ndarray | None = None) -> tuple[Tensor, Tensor | None]:
        """The class scores, and the loss if there are labels."""
        settings, sentences = self.config.model, len(documents.sentence_lengths)
        tokens = _tensor(documents.tokens).long()
        sentence, document = (_tensor(owners(n)) for n in (documents.sentence_lengths, documents.sentence_counts))

        read = tokens
        if self.training:
            read = tokens.masked_fill(torch.rand(len(tokens), device=DEVICE) < settings.word_dropout, UNKNOWN)
        distinct, place = read.unique(return_inverse=True)
        vectors = functional.dropout(self.vectors(distinct), settings.vector_dropout, self.training)
        words = self._word_states(vectors, place, documents)
        attention = self.dense["to_word_query"](self.dense["to_word_keys"](words).tanh())[:, 0]
        states = _segment_sum(_segment_softmax(attention, sentence, sentences)[:, None] * words, sentence, sentences)

        has_topic, start, mean, log_variance, own_mixture = self._topics(tokens, sentence)
        mixture = own_mixture.new_zeros((sentences, settings.topics)).index_copy(0, has_topic, own_mixture.detach())
        nodes = self.dense["to_project"](functional.dropout(states, settings.sentence_dropout, self.training))
        apart = document[:, None] != document[None]
        edges = (settings.edge_sharpness * mixture @ mixture.T).masked_fill(apart, -1e30).softmax(-1)
        nodes = (edges @ self.dense["to_graph_0"](self.dense["to_nodes"](nodes))).relu()
        attention = self.dense["to_query"](self.dense["to_keys"](nodes).tanh())[:, 0]
        pooled = _segment_softmax(attention, document, len(documents))[:, None] * nodes
        scores = self.dense["to_classes"](_segment_sum(pooled, document, len(documents)))
        if labels is None:
            return scores, None

        owner, decoder, weights = document[has_topic], _unit(self.decoder), self.config.loss
        share = 1 / torch.bincount(owner, minlength=len(documents))[owner]
        rebuilt, gram = own_mixture @ decoder, decoder @ decoder.T
        overlap = (_unit(rebuilt.detach()) * _unit(states[has_topic])[:, : rebuilt.shape[1]]).sum(-1) ** 2
        by_sentence = weights.reconstruction * (1 - (rebuilt * start).sum(-1)) + weights.orthogonality * overlap
        by_sentence += weights.kl * 0.5 * (mean**2 + log_variance.expm1() - log_variance).mean(-1)
        g = _segment_sum(share[:, None] * own_mixture, owner, len(documents))[owner.unique()]
        discrepancy = torch.linalg.matrix_norm(1 - g[:, :, None] * g[:, None] * gram).sum()
        loss = ((share * by_sentence).sum() + weights.discrepancy * discrepancy) / len(documents)
        loss += weights.uniqueness * torch.linalg.matrix_norm(gram - torch.eye(len(gram), device=DEVICE))
        return scores, loss + weights.cross_entropy * functional.cross_entropy(scores, _tensor(labels).long())

    def _topics(self, tokens: Tensor, sentence: Tensor) -> tuple[Tensor, ...]:
        used = self.word_weights[tokens] > 0
        has_topic, sentence = sentence[used].unique(return_inverse=True)
        vectors, log_weights, count = (
            self.topic_vectors[tokens[used]],
            self.word_weights[tokens[used]].log(),
            len(has_topic),
        )
        start = _unit(_segment_sum(_segment_softmax(log_weights, sentence, count)[:, None] * vectors, sentence, count))
        mean, log_variance = (self.norms[name](self.dense[f"to_{name}"](start)) for name in ("mean", "log_variance"))
        omega = mean + (0.5 * log_variance).exp() * torch.randn_like(mean) if self.training else mean
        attention = _segment_softmax((omega[sentence] * vectors).sum(-1) + log_weights, sentence, count)
        attended = _segment_sum(attention[:, None] * vectors, sentence, count)
        mixture = (self.config.model.topic_sharpness * _unit(attended) @ _unit(self.encoder).T).softmax(-1)
        return has_topic, start, mean, log_variance, mixture

    def _word_states(self, vectors: Tensor, place: Tensor, documents: Documents) -> Tensor:
        """Each direction is an `nn.LSTM` of its own, so that padding always follows the words."""
        lengths, starts = documents.sentence_lengths, documents.sentence_starts[:-1]
        mirrored = np.repeat(2 * starts + lengths - 1, lengths) - np.arange(len(place))
        halves = []
        for lstm, order in zip(self.lstms, (np.arange(len(place)), mirrored), strict=True):
            states, read = [], []
            for group in self._groups(lengths):
                steps = np.arange(lengths[group[0]])[:, None]
                real = steps < lengths[group]
                words = order[np.where(real, starts[group] + steps, 0)]
                if self.layout == "packed":
                    packed = rnn.PackedSequence(
                        functional.embedding(place[_tensor(words[real])], vectors), torch.tensor(real.sum(1))
                    )
                    states.append(lstm(packed)[0].data)
                else:
                    padded = lstm(functional.embedding(place[_tensor(words)], vectors))[0]
                    states.append(padded.flatten(0, 1).index_select(0, _tensor(np.flatnonzero(real))))
                read.append(words[real])
            halves.append(torch.cat(states).index_select(0, _tensor(np.argsort(np.concatenate(read)))))
        return torch.cat(halves, -1)

    def _groups(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Sentences, longest first: all together, or in buckets of about as many words each."""
        order = np.argsort(-lengths, kind="stable")
        buckets = 1 if self.layout == "packed" else _BUCKETS
        cuts = np.searchsorted(np.cumsum(lengths[order]), np.arange(1, buckets) * lengths.sum() / buckets)
        return (group for group in np.split(order, cuts) if len(group))
