"""Checkpoints that say how they pool, against the vectors that sentence-transformers gave for them."""

import dataclasses

import jax
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

import hintjax
from hintjax.encoders import hub
from hintjax.encoders.frozen.choice import MANIFEST
from hintjax.encoders.frozen.group import Encoders
from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.model.frozen.layer import first_token_parts, freeze
from hintjax.text.vectors import unit
from tests.encoders.record_vectors import KINDS, RECORDED, TEXTS
from tests.encoding import choose, read, without_clauses
from tests.reviews import assert_adds_up, make_reviews
from tests.tiny_bert import WIDTH, write_sentence_bert


@pytest.fixture(scope="module")
def recorded():
    with np.load(RECORDED) as file:
        return dict(file)


@pytest.fixture(scope="module")
def bge(tmp_path_factory):
    return write_sentence_bert(tmp_path_factory.mktemp("bge"), **KINDS["as bge"])


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_its_makers_vectors_and_its_words_add_up(kind, recorded, tmp_path):
    encoders = choose(write_sentence_bert(tmp_path, **KINDS[kind]))
    documents = read(encoders, TEXTS)
    vectors = encoders.sentences(documents)
    np.testing.assert_allclose(vectors[:, encoders.topic_columns], recorded[kind], atol=2e-5)
    np.testing.assert_allclose(documents.sum_sentences(encoders.words(documents)), vectors, atol=1e-5)
    np.testing.assert_allclose(documents.sum_sentences(encoders.word_shares(documents)), 1, atol=1e-6)


def test_the_topic_encoder_follows_its_own_files(bge, recorded, tmp_path):
    encoders = choose(write_sentence_bert(tmp_path, **KINDS["prompt"]), topic_encoder=str(bge))
    expected = np.hstack([recorded["prompt"], recorded["as bge"]])
    np.testing.assert_allclose(encoders.sentences(read(encoders, TEXTS))[:, WIDTH:], expected, atol=2e-5)


def test_a_topic_encoder_that_needs_lower_case_is_refused_beside_a_cased_model(bge, tmp_path):
    with pytest.raises(InputError, match="treats capitals otherwise"):
        choose(write_sentence_bert(tmp_path, cased=True), topic_encoder=str(bge))


@pytest.mark.parametrize("name", [hub.E5, hub.MULTILINGUAL])
def test_the_defaults_point_the_way_that_their_makers_vectors_do(name, recorded, monkeypatch):
    monkeypatch.setattr("hintjax.encoders.frozen.single._CPU_SLOTS", 64)
    try:
        encoders = choose(name, encoder_layers=12)
    except hub.HubError as error:
        pytest.skip(f"needs a model from the hub: {error}")
    vectors = encoders.sentences(read(encoders, TEXTS))
    for record, block in zip(encoders.manifest["encoders"], encoders.blocks[1:], strict=True):
        np.testing.assert_allclose(unit(vectors[:, block]), unit(recorded[record["name"]]), atol=1e-5)


def test_stored_defaults_still_find_the_sentences_that_0_2_0_cached(default_encoders):
    assert without_clauses(choose(default_encoders[0])).identity == "15419ebeed2ea427"


def test_a_stored_model_keeps_the_pooling_that_it_was_trained_with(bge, recorded):
    files = choose(bge).files
    manifest = files[MANIFEST].json()
    older = ("name", "revision", "folder", "layers", "prefix", "prefix_ids")
    manifest["encoders"] = [{key: record[key] for key in older} for record in manifest["encoders"]]
    for kind, stored in {"as bge": files, "mean": files | {MANIFEST: Blob.of_json(manifest)}}.items():
        encoders = Encoders.from_files(stored)
        np.testing.assert_allclose(encoders.sentences(read(encoders, TEXTS)), recorded[kind], atol=2e-5)


def test_without_biases_the_slots_parts_are_the_whole_of_the_first_state(bge):
    encoder, rng = choose(bge)._encoders[0], np.random.default_rng(0)
    params = freeze(encoder.weights.layer(0), "float32")
    params = {name: own | {"bias": np.zeros_like(own["bias"])} for name, own in params.items()}
    sequence, states = np.array([[0, 0, 0, 1, 1, 1, 1, -1]]), rng.normal(size=(1, 8, WIDTH)).astype(np.float32)
    before = states * np.isin(np.arange(8), [0, 3])[None, :, None]
    parts = jax.jit(first_token_parts, static_argnums=0)(encoder.module, params, states, sequence, before)[0]
    after = jax.jit(encoder.module.apply)({"params": params}, states, sequence)[0]
    np.testing.assert_allclose(np.add.reduceat(np.asarray(parts)[:7], [0, 3]), np.asarray(after)[[0, 3]], atol=1e-5)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@settings(max_examples=10)
@given(st.lists(st.text(" .ab,", max_size=50), max_size=3))
def test_the_words_of_any_text_add_up_to_the_first_tokens_state(bge, precision, texts):
    encoders = choose(bge, precision=precision)
    documents = read(encoders, texts)
    words = encoders.words(documents)
    np.testing.assert_allclose(documents.sum_sentences(words), encoders.sentences(documents), atol=1e-5)


@pytest.mark.parametrize("kind", ["as bge", "prompt left out"])
def test_integrated_gradients_go_through_the_pooling(kind, tmp_path):
    weights = write_sentence_bert(tmp_path, **KINDS[kind]) / "model.safetensors"
    arrays = safetensors.numpy.load(weights.read_bytes())
    table = arrays["bert.embeddings.word_embeddings.weight"]
    arrays["bert.embeddings.word_embeddings.weight"] = np.vstack([0 * table[:1], table[1:]])
    safetensors.numpy.save_file(arrays, weights)
    encoders = choose(tmp_path)
    documents, slopes = read(encoders, TEXTS), np.random.default_rng(0).normal(size=(3, encoders.width)).astype("f")
    blank = dataclasses.replace(documents, pieces=dataclasses.replace(documents.pieces, ids=0 * documents.pieces.ids))
    change = slopes * (encoders.sentences(documents) - encoders.sentences(blank))
    found = encoders.integrated_gradients(documents, slopes, steps=64)
    np.testing.assert_allclose(documents.sum_sentences(found[:, None])[:, 0], change.sum(1), atol=0.01)


def test_a_model_that_pools_by_its_first_token_learns_and_explains_exactly(bge):
    model = hintjax.HintClassifier(4, epochs=1, config={"model.pretrained": str(bge)}).fit(*make_reviews(60))
    assert model.score(*make_reviews(30, seed=1)) > 0.85
    assert_adds_up(model.explain(TEXTS[:1])[0])


_PROMPT = {"prompts": {"query": "the "}, "default_prompt_name": "query"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"modules": ("Transformer", "Pooling", "Dense")}, "modules.json lists Transformer, Pooling, Dense"),
        ({"modules": ("Transformer",)}, "modules.json lists Transformer, not"),
        ({"pooling": {"pooling_mode_max_tokens": True}}, "1_Pooling/config.json pools by max_tokens"),
        ({"pooling": {"pooling_mode": "lasttoken"}}, "pools by lasttoken"),
        ({"pooling": {"pooling_mode": ["cls", "mean"]}}, "pools by cls and mean"),
        ({"pooling": {"pooling_mode": "cls", "include_prompt": False}, "model": _PROMPT}, "include_prompt leaves out"),
        ({"model": _PROMPT | {"prompts": {"query": "wait"}}}, "'wait' changes the pieces"),
        ({"model": {"prompts": {}, "default_prompt_name": "query"}}, "malformed .KeyError.'query'"),
        ({"model": {"truncate_dim": 8}}, "truncate_dim"),
    ],
)
def test_what_cannot_be_followed_is_refused(files, cause, tmp_path):
    with pytest.raises(InputError, match=f"cannot be read as its makers trained it: .*{cause}"):
        choose(write_sentence_bert(tmp_path, **files))


def test_a_pooling_file_that_is_damaged_or_missing_is_not_taken_for_the_mean(tmp_path):
    path = write_sentence_bert(tmp_path) / "1_Pooling" / "config.json"
    path.write_text("<html>")
    with pytest.raises(InputError, match=r"1_Pooling/config.json of .* is damaged"):
        choose(tmp_path)
    path.unlink()
    with pytest.raises(InputError, match=r"has no 1_Pooling/config.json"):
        choose(tmp_path)
