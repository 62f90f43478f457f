import dataclasses
import functools
import re

import chex
import jax
import numpy as np
import pytest

from hintjax.api import fit
from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.config.recipes import RECIPES
from hintjax.families.hint import family
from hintjax.model import Hint, Transformer
from hintjax.model.batching.batches import TrainingBatches
from hintjax.model.batching.packing import pack, stack
from hintjax.research.gradcheck.made_up import made_up_corpus
from hintjax.training import step
from hintjax.training.compute import devices, inference
from tests.models import NO_NOISE, documents_of, random_documents, random_model
from tests.reviews import lstm_config


@pytest.fixture(scope="module")
def begun(tiny_bert):
    @functools.cache
    def begin(name, **changes):
        config = update(recipe(name), {"model.topics": 4}) if name == "pretrained" else lstm_config(name, **changes)
        config.model.pretrained = str(tiny_bert)
        return fit.new_model(config, made_up_corpus("class", 40, 0), None)

    return begin


def arguments(model, settings):
    fixed = step.Fixed(model.variables["constants"], np.ones(3, np.float32), jax.random.PRNGKey(0), 100)
    return devices.to_host((step.initial_state(model.variables, settings), fixed))


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipes_step_lowers_for_cuda_and_tpu(begun, name):
    model, features = begun(
        name, **({"train__step_words": 50, "model__chunk_pieces": 64} if name == "finetuned" else {})
    )
    task = model.family.task(features)
    assert (task.parts > 1) == (name == "finetuned")
    export = jax.export.export(jax.jit(step.compiled_step(task.step)), platforms=("cuda", "tpu"))
    exported = export(*arguments(model, task.step), task.batch(0))
    assert (exported.platforms, exported.nr_devices) == (("cuda", "tpu"), jax.device_count())
    assert "f64" not in exported.mlir_module()


def test_every_product_of_an_explanation_is_at_full_precision_on_an_accelerator():
    model, batch = random_model(), stack([pack(documents_of(random_documents(2)))] * jax.local_device_count())
    explaining = jax.jit(inference.mapped(family._with_words, model.family.network))
    code = jax.export.export(explaining, platforms=("cuda", "tpu"))(model.variables, batch).mlir_module()
    products = re.findall(r"stablehlo.dot_general.*", code)
    assert len(products) > 10
    assert all("HIGHEST, HIGHEST" in product for product in products)


def test_a_transformer_in_chunks_has_the_same_states_and_gradients(begun):
    model, features = begun("finetuned")
    pieces, params = pack(features.documents).pieces, model.variables["params"]
    assert len(pieces.position) % 3  # so the last chunk has padding

    @functools.partial(jax.jit, static_argnums=0)
    def run(chunk, weights, vectors):
        transformer = Transformer(model.family.transformer, chunk_pieces=chunk)
        states, pull_back = jax.vjp(
            lambda *both: transformer.apply({"params": both[0]}, both[1], pieces), weights, vectors
        )
        return states, pull_back(vectors)

    inputs = params["context"]["transformer"], params["vectors"][pieces.ids][pieces.slot_id]
    with jax.default_matmul_precision("highest"):
        chex.assert_trees_all_close(run(3 * 64, *inputs), run(pieces.word.size, *inputs), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("name, copies", [("finetuned", 100), ("lstm", 800)])
def test_a_transformers_activations_do_not_grow_with_the_documents(begun, name, copies):
    model, features = begun("finetuned")
    deep = dataclasses.replace(model.family.transformer, layers=1, hidden_units=3072)

    def scratch_bytes(copies, chunk):
        pieces = jax.tree.map(lambda array: np.concatenate([array] * copies), pack(features.documents).pieces)
        transformer, vectors = Transformer(deep, chunk_pieces=chunk), np.zeros((*pieces.word.shape, deep.width), "f4")
        shapes = jax.eval_shape(transformer.init, jax.random.key(0), vectors, pieces)
        gradient = jax.jit(jax.grad(lambda weights, vectors: (transformer.apply(weights, vectors, pieces) ** 3).sum()))
        return gradient.lower(shapes, vectors).compile().memory_analysis().temp_size_in_bytes, pieces.word.size

    used, slots = scratch_bytes(copies, recipe(name).model.chunk_pieces)
    assert used < 0.2 * slots * deep.hidden_units * 4  # a fifth of one layer's hidden units, were all of them kept


def test_accumulated_parts_give_the_whole_batchs_gradient():
    model = random_model(**NO_NOISE, model__topic_attention="fixed")  # which has no batch statistics
    settings, documents = model.family.step_settings, documents_of(random_documents(7))
    whole, cut = (TrainingBatches(documents, np.arange(7) % 3, 7, 0, shares).batch(0) for shares in (1, 5))
    compute = jax.pmap(functools.partial(step.gradients, settings), devices.AXIS, in_axes=(None, None, 0))
    with jax.default_matmul_precision("highest"):
        found = [compute(*arguments(model, settings), batch) for batch in (whole, jax.tree.map(lambda a: a[None], cut))]
    for grads, _, _ in found:
        grads["vectors"] = grads["vectors"][:, :30]
    chex.assert_trees_all_close(*found, atol=1e-5, rtol=1e-4)


def test_the_finetuned_rates_rise_for_a_tenth_of_the_steps_and_fall_to_zero(begun):
    settings = begun("finetuned")[0].family.step_settings
    pretrained, others = step._rates(settings, np.array([0, 4, 9, 55, 99]), 100)
    np.testing.assert_allclose(pretrained, [0.1, 0.5, 1, 0.5, 1 / 90], rtol=1e-4)
    np.testing.assert_allclose(others, [1, 1, 1, 0.5, 1 / 90], rtol=1e-4)


@pytest.mark.parametrize("lazy", [True, False])
def test_only_dense_adam_goes_on_moving_a_word_that_the_batch_lacks(lazy, monkeypatch):
    model = random_model(train__lazy_vectors=lazy)
    settings, batches = model.family.step_settings, [pack(documents_of([[[word]]])) for word in (5, 6)]
    ones = jax.tree.map(np.ones_like, model.variables["params"]) | {"vectors": np.ones((3, 10), np.float32)}
    monkeypatch.setattr(step, "gradients", lambda *_: (ones, {}, {}))
    (state, fixed), advance = arguments(model, settings), jax.jit(functools.partial(step._step, settings))
    first, _ = advance(state, fixed, batches[0])
    second, _ = advance(first, fixed, batches[1])
    moved = np.any(second.params["vectors"] != first.params["vectors"], 1)
    assert np.flatnonzero(moved).tolist() == ([0, 1, 6] if lazy else [0, 1, 5, 6])


def test_dropout_reaches_the_topic_modules_vectors_only_when_asked():
    batch = pack(documents_of(random_documents(3)))

    def varies(rate):
        model = random_model(**NO_NOISE, model__topic_vector_dropout=rate)
        apply = functools.partial(Hint(model.family.settings).apply, model.variables, batch, True, mutable=True)
        attended = jax.jit(lambda seed: apply(rngs={"noise": jax.random.key(seed)})[0].topic_words.attended)
        return bool(np.any(attended(0) != attended(1)))

    assert (varies(0.0), varies(0.4)) == (False, True)


def test_vectors_keep_their_scale_and_batches_their_shuffle_when_asked(begun):
    (usual, features), (plain, _) = (
        begun("lstm"),
        begun("lstm", data__rescale_vectors=False, train__balance_lengths=False),
    )
    ratios = (plain.variables["params"]["vectors"] / (usual.variables["params"]["vectors"] + 1e-30))[2:, 0]
    assert abs(np.median(ratios) - 1) > 0.1
    shuffle = np.random.default_rng([0, 0]).permutation(40)[:16].tolist()
    chosen = [model.family.task(features).batches.documents_of(0).tolist() for model in (usual, plain)]
    assert [documents == shuffle for documents in chosen] == [False, True]
