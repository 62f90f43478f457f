import dataclasses
import functools

import chex
import jax
import jax.numpy as jnp
import jax.test_util
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.model import BiLSTM, Hint, total_loss
from hintjax.model.batching.packing import Shape, lay_out, pack
from hintjax.model.losses import TERMS
from tests.model import reference
from tests.models import NO_NOISE, documents_of, random_documents, random_model

RECIPES = pytest.mark.parametrize("variant", [None, "paper"])
EVERY_TERM = dict.fromkeys(
    ["cross_entropy", "reconstruction", "kl", "orthogonality", "uniqueness", "discrepancy", "combined"], 1.0
)
ROOMY = Shape(slots=24 * 64, sentences=30, documents=8, words=32)
sentences = st.lists(st.integers(1, 29), min_size=1, max_size=64)
documents = st.lists(sentences, max_size=4)


@pytest.fixture(autouse=True)
def no_implicit_broadcasting_and_no_tf32():
    with jax.numpy_rank_promotion("raise"), jax.default_matmul_precision("highest"):
        yield


@functools.partial(jax.jit, static_argnums=(0, 3))
def apply(settings, variables, batch, train=False):
    return Hint(settings).apply(variables, batch, train, rngs={"noise": jax.random.key(0)}, mutable="batch_stats")


@functools.partial(jax.jit, static_argnums=(0, 3))
def gradient(settings, variables, batch, terms):
    def loss(params):
        output, _ = apply(settings, {**variables, "params": params}, batch, True)
        return total_loss(output, batch, dict.fromkeys(terms, 1.0))[0]

    return jax.grad(loss)(variables["params"])


@pytest.mark.parametrize(("variant", "layers"), [(None, 1), ("paper", 1), (None, 0), ("paper", 2)])
def test_every_equation_matches_numpy(variant, layers):
    model = random_model(variant, model__graph_layers=layers)
    nested = [[[max(word, 3) for word in sentence] for sentence in document] for document in random_documents(4)]
    labels, layout = np.array([2, 0, 1, 1]), lay_out([documents_of(nested)])[0]
    batch = pack(layout.documents, labels, ROOMY)
    output, _ = apply(model.family.settings, model.variables, batch)

    exact = jax.tree.map(np.float64, model.variables)
    parts = [reference.document(exact, d, y, bool(variant), layers) for d, y in zip(nested, labels, strict=True)]
    expected = {name: np.concatenate([part[name] for part, _ in parts]) for name in parts[0][0]}
    found = {
        "alpha": np.asarray(output.context.label_attention)[layout.words.position, layout.words.row],
        "beta": np.asarray(output.topic_words.attention)[layout.words.position, layout.words.row],
        "s": output.context.sentence_states[: len(expected["s"])],
        "z": output.topics.mixture[: len(expected["s"])],
        "logits": output.logits[:4].ravel(),
    }
    chex.assert_trees_all_close(found, expected, atol=2e-5)
    mean_terms = {name: np.mean([terms[name] for _, terms in parts]) for name in EVERY_TERM}
    total, terms = jax.jit(lambda: total_loss(output, batch, {**EVERY_TERM, "kl": 3.0}))()
    chex.assert_trees_all_close(terms, mean_terms, rtol=2e-4)
    assert total == pytest.approx(sum(mean_terms.values()) + 2 * mean_terms["kl"], rel=2e-4)


@RECIPES
@given(document=documents, before=st.lists(documents, max_size=3), after=st.lists(documents, max_size=2))
def test_a_documents_result_does_not_depend_on_its_neighbours_or_the_packing(variant, document, before, after):
    model = random_model(variant)
    alone, _ = apply(
        model.family.settings, model.variables, pack(documents_of([document]), shape=Shape(4 * 64, 4, 1, 30))
    )
    among, _ = apply(
        model.family.settings, model.variables, pack(documents_of([*before, document, *after]), shape=ROOMY)
    )
    np.testing.assert_allclose(among.scores[len(before)], alone.scores[0], atol=2e-5)


@RECIPES
def test_padding_changes_neither_gradients_nor_batch_statistics(variant):
    model, some = random_model(variant, **NO_NOISE), documents_of(random_documents(3))
    tight, loose = pack(some, np.arange(3)), pack(some, np.arange(3), ROOMY)
    terms = tuple(name for name in EVERY_TERM if name != "combined")
    found = [
        (
            gradient(model.family.settings, model.variables, batch, terms),
            apply(model.family.settings, model.variables, batch, True)[1],
        )
        for batch in (tight, loose)
    ]
    chex.assert_trees_all_close(*found, rtol=1e-3, atol=2e-5)


@RECIPES
def test_gradients_are_finite_for_empty_and_one_word_documents(variant):
    model = random_model(variant)
    for nested in ([[]], [[[5]]], [[[2]]], [[], [[5]], [[1]]], []):
        batch = pack(documents_of(nested), shape=Shape(2 * 64, 3, 3, 8))
        chex.assert_tree_all_finite(gradient(model.family.settings, model.variables, batch, tuple(EVERY_TERM)))


def test_the_label_and_the_topics_train_separate_parts():
    model, batch = random_model(), pack(documents_of(random_documents(3)), np.arange(3))

    def moved(*terms):
        grads = gradient(model.family.settings, model.variables, batch, terms)
        return {name for name, part in grads.items() if any(leaf.any() for leaf in jax.tree.leaves(part))}

    assert moved("cross_entropy", "orthogonality") == {"vectors", "context", "head"}
    assert moved("reconstruction", "kl", "uniqueness", "discrepancy") == {"topic_attention", "autoencoder"}


def test_omega_is_sampled_in_training_and_its_mean_at_inference():
    model, batch = random_model(**{**NO_NOISE, "model__topic_noise": 1.0}), pack(documents_of(random_documents(2)))

    @functools.partial(jax.jit, static_argnums=0)
    def beta(train, seed):
        rngs = {"noise": jax.random.key(seed)}
        output, _ = Hint(model.family.settings).apply(model.variables, batch, train, rngs=rngs, mutable="batch_stats")
        return output.topic_words.attention

    assert np.abs(beta(True, 0) - beta(True, 1)).max() > 0.05
    np.testing.assert_array_equal(beta(False, 0), beta(False, 1))


def test_fixed_topic_attention_is_tfidf_and_skips_function_words():
    model = random_model(model__topic_attention="fixed")
    output, _ = apply(model.family.settings, model.variables, pack(documents_of([[[2, 5, 7, 5], [2]]])))
    idf = model.variables["constants"]["word_weights"][[2, 5, 7, 5]]
    np.testing.assert_allclose(output.topic_words.attention[:4, 0], idf / idf.sum(), rtol=1e-5)
    assert output.topic_words.has_topic.tolist() == [True, False]


def test_the_lstms_own_backward_pass_matches_finite_differences():
    batch = pack(documents_of([[[3, 4, 3, 5], [6, 3]], [[4] * 60]]))
    with jax.enable_x64():
        lstm, vectors = BiLSTM(3, "float64"), np.random.default_rng(0).normal(size=(len(batch.words), 4))
        slots = jnp.asarray(batch.slot_word), jnp.asarray(batch.slot_sentence)
        params = jax.tree.map(np.float64, jax.jit(lstm.init)(jax.random.key(0), vectors, *slots))
        states = jax.jit(lambda params, vectors: lstm.apply(params, vectors, *slots))
        jax.test_util.check_grads(states, (params, vectors), order=1, modes=["rev"])


def test_bfloat16_stays_close_to_float32():
    # With no graph layer there is no ReLU, whose gradient jumps when rounding moves a unit across zero.
    model = random_model(**NO_NOISE, model__graph_layers=0)
    batch = pack(documents_of(random_documents(6)), np.arange(6) % 3)
    both = model.family.settings, dataclasses.replace(model.family.settings, dtype="bfloat16")
    full, half = (apply(settings, model.variables, batch)[0].scores for settings in both)
    assert 0 < np.abs(full - half).max() < 0.02 * np.abs(full).max()
    full, half = (
        np.concatenate(
            [leaf.ravel() for leaf in jax.tree.leaves(gradient(s, model.variables, batch, ("cross_entropy",)))]
        )
        for s in both
    )
    assert half.dtype == np.float32
    assert np.linalg.norm(full - half) < 0.05 * np.linalg.norm(full)


def test_class_weights_scale_each_documents_cross_entropy():
    model, batch = random_model(), pack(documents_of(random_documents(3)), np.array([0, 2, 2]), ROOMY)
    output, _ = apply(model.family.settings, model.variables, batch)
    each = np.asarray(TERMS["cross_entropy"](output, batch))
    total, _ = total_loss(output, batch, {"cross_entropy": 1.0}, jnp.array([4.0, 9.0, 0.5]))
    assert float(total) == pytest.approx(float(4 * each[0] + 0.5 * each[1] + 0.5 * each[2]) / 3, rel=1e-5)
