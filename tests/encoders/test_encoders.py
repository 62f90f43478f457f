import dataclasses
import logging
import pickle
import shutil
import socket

import jax
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from hintjax.encoders import hub
from hintjax.encoders.frozen import single
from hintjax.encoders.frozen.group import Encoders
from hintjax.encoders.frozen.rows import batches
from hintjax.encoders.frozen.single import FrozenEncoder
from hintjax.encoders.languages import identify
from hintjax.errors import InputError
from hintjax.files import Blob
from tests.encoding import choose, read, without_clauses
from tests.tiny_bert import POSITIONS, WIDTH, write_tiny_bert

_WORDS = ["the", "waiter", "was", "and", "there", "good,", "xyz"]
TEXTS = [" ".join(np.random.default_rng(n).choice(_WORDS, 3 + n % 17)) + "!" for n in range(40)]
PREFIX_PIECES = len(["q", "##u", "##er", "##y", ":"])
CUT = ["good waiter, xyz was good", "the waiter", "xyz was good; good; the waiter"]
LONG = "abcdefghi " * 9


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The first is named as an e5 model is, so it gets the prefix."""
    root = tmp_path_factory.mktemp("encoders")
    return write_tiny_bert(root / "e5-small-tiny", layers=3), write_tiny_bert(root / "other", seed=1)


@pytest.fixture(scope="module")
def encoders(folders):
    return choose(folders[0], topic_encoder=str(folders[1]))


@pytest.fixture
def encoded(monkeypatch):
    """How many sentences each call of the main encoder was given."""
    counts, pool = [], FrozenEncoder.pool

    def counting(self, documents, by_word):
        if self.record["folder"] == "encoders/main":
            counts.append(len(documents.sentence_lengths))
        return pool(self, documents, by_word)

    monkeypatch.setattr(FrozenEncoder, "pool", counting)
    return counts


def test_a_vector_is_the_tapped_layers_side_by_side(encoders, folders):
    documents = read(encoders, TEXTS)
    vectors = encoders.sentences(documents)
    assert encoders.blocks == (slice(0, WIDTH), slice(WIDTH, 2 * WIDTH), slice(2 * WIDTH, 3 * WIDTH))
    assert encoders.positions == POSITIONS - PREFIX_PIECES
    np.testing.assert_array_equal(vectors[:, encoders.topic_columns], choose(folders[1]).sentences(documents))
    cut = choose(folders[0], encoder_layers=2)
    np.testing.assert_array_equal(cut.sentences(documents)[:, cut.topic_columns], vectors[:, encoders.blocks[0]])


@pytest.mark.parametrize(("precision", "error"), [("float32", 0), ("bfloat16", 0.01)])
def test_a_vector_does_not_depend_on_its_batch(folders, precision, error):
    encoders = choose(folders[0], precision=precision)
    documents = read(encoders, [*TEXTS, LONG])
    vectors = encoders.sentences(documents)
    for number in (0, 9, 16, 40):
        alone = encoders.sentences(documents.select(np.array([number])))
        np.testing.assert_allclose(alone[0], vectors[number], atol=1e-5)
    np.testing.assert_allclose(documents.sum_sentences(encoders.words(documents)), vectors, atol=1e-5)
    exact = choose(folders[0]).sentences(documents)
    assert error / 100 <= np.linalg.norm(vectors - exact) / np.linalg.norm(exact) <= error


def test_real_weights_in_bfloat16_do_not_depend_on_the_batch(minilm):
    encoders = choose(minilm, precision="bfloat16", encoder_layers=2)
    documents = read(encoders, [*TEXTS[:8], "abcdefghi " * 20])
    together = encoders.sentences(documents)
    np.testing.assert_allclose(encoders.sentences(documents.select(np.arange(3, 8))), together[3:8], atol=1e-5)


def test_a_word_has_its_pieces_and_punctuation_and_an_equal_part_of_the_marks(encoders, monkeypatch):
    def one_for_each_slot(self, layers, placed, elements):
        return np.ones((np.prod(placed.shape), self.width), np.float32)

    monkeypatch.setattr(FrozenEncoder, "_states", one_for_each_slot)
    shares = encoders.words(read(encoders, ["The waiter, wxyz"]))
    own = np.array([1, 3, 4])
    np.testing.assert_allclose(shares[:, 0], (own + (2 + PREFIX_PIECES) / 3) / (10 + PREFIX_PIECES), rtol=1e-6)
    np.testing.assert_allclose(shares[:, -1], (own + 2 / 3) / 10, rtol=1e-6)


@settings(max_examples=20)
@given(st.lists(st.text(st.characters() | st.sampled_from(" .\nab,\u0301"), max_size=150), max_size=3))
def test_the_words_of_any_text_add_up_to_its_sentences(encoders, texts):
    documents = read(encoders, texts)
    for each in documents, documents.keep_words(np.arange(len(documents.tokens)) % 2 == 1):
        np.testing.assert_allclose(each.sum_sentences(encoders.words(each)), encoders.sentences(each), atol=1e-5)


def test_words_add_up_to_clauses_and_clauses_to_sentences(encoders):
    documents = read(encoders, [*CUT, *TEXTS, LONG + ", good waiter"], cuts=True)
    for each in documents, documents.keep_words(np.arange(len(documents.tokens)) % 3 > 0):
        vectors, shares = encoders.clauses(each)
        weighted = vectors * np.repeat(shares, WIDTH, axis=1)
        np.testing.assert_allclose(each.by_clause().sum_sentences(encoders.words(each)), weighted, atol=1e-5)
        np.testing.assert_allclose(
            np.add.reduceat(weighted, each.first_clauses[:-1]), encoders.sentences(each), atol=1e-5
        )
        np.testing.assert_allclose(np.add.reduceat(shares, each.first_clauses[:-1]), 1, rtol=1e-6)


def test_the_main_encoder_reads_whole_sentences_and_the_topic_encoder_each_clause_alone(encoders):
    cut, whole, topics = read(encoders, CUT, cuts=True), read(encoders, CUT), encoders.topic_columns
    main = slice(topics.start)
    np.testing.assert_allclose(encoders.sentences(cut)[:, main], encoders.sentences(whole)[:, main], atol=1e-5)
    alone = encoders.sentences(read(encoders, ["good waiter,", "xyz was good"]))
    np.testing.assert_allclose(encoders.clauses(cut).vectors[:2, topics], alone[:, topics], atol=1e-5)


def test_encoders_stored_without_clauses_read_whole_sentences(encoders):
    stored = without_clauses(encoders)
    assert encoders.cuts and not stored.cuts
    expected = encoders.sentences(read(encoders, CUT))
    np.testing.assert_allclose(stored.sentences(read(encoders, CUT, cuts=True)), expected, atol=1e-5)


def test_the_cache_tells_one_sentence_cut_in_two_ways_apart(encoders, encoded, tmp_path):
    cut, whole = read(encoders, CUT + CUT, cuts=True), read(encoders, CUT)
    for documents in cut, whole:
        expected = encoders.clauses(documents, tmp_path).vectors
        np.testing.assert_array_equal(encoders.clauses(documents, tmp_path).vectors, expected)
    assert encoded == [3, 2]


@pytest.mark.parametrize("cuts", [False, True])
def test_integrated_gradients_add_up_to_the_change_from_zero_vectors(encoders, cuts):
    documents = read(encoders, [*TEXTS[:3], CUT[0]], cuts)
    slopes = np.random.default_rng(0).normal(size=(4, encoders.width)).astype(np.float32)
    padding = np.zeros_like(documents.pieces.ids)
    blank = dataclasses.replace(documents, pieces=dataclasses.replace(documents.pieces, ids=padding))
    files = dict(encoders.files)
    for name in ("encoders/main/model.safetensors", "encoders/topics/model.safetensors"):
        arrays = safetensors.numpy.load(bytes(files[name].data))
        arrays["bert.embeddings.word_embeddings.weight"][0] = 0
        files[name] = Blob(safetensors.numpy.save(arrays))
    change = slopes * (encoders.sentences(documents) - Encoders.from_files(files).sentences(blank))
    found = encoders.integrated_gradients(documents, slopes, steps=64)
    np.testing.assert_allclose(documents.sum_sentences(found[:, None])[:, 0], change.sum(1), atol=0.01)


@given(st.lists(st.integers(2, 512), max_size=40), st.integers(1, 3))
def test_every_sequence_lies_whole_in_one_row_and_alone_in_its_slots(lengths, devices):
    lengths, seen = np.array(lengths, np.int64), []
    for placed in batches(lengths, devices, 256):
        seen += placed.sequences.tolist()
        assert len(set(placed.slots)) == len(placed.slots) and placed.slots.max() < np.prod(placed.shape)
        for slots in np.split(placed.slots, np.cumsum(lengths[placed.sequences])[:-1]):
            assert (np.diff(slots) == 1).all() and len(set(slots // placed.shape[2])) == 1
    assert sorted(seen) == list(range(len(lengths)))


def test_a_sentence_is_encoded_once(encoders, folders, encoded, tmp_path):
    documents = read(encoders, TEXTS + TEXTS[:5])
    expected = encoders.sentences(documents)
    encoders.sentences(documents.select(np.arange(10)), tmp_path)
    for _ in range(2):
        np.testing.assert_array_equal(encoders.sentences(documents, tmp_path), expected)
    assert encoded == [40, 10, 30]
    np.testing.assert_array_equal(expected[40:], expected[:5])
    assert encoders.seconds_for(documents, tmp_path) == 0 < choose(folders[0]).seconds_for(documents, tmp_path)


def test_an_interrupted_run_keeps_what_it_had_encoded(encoders, encoded, tmp_path, monkeypatch):
    def interrupt(self, count):
        if len(encoded) == 3:
            raise KeyboardInterrupt

    documents = read(encoders, TEXTS)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("hintjax.encoders.frozen.group._ROUND_PIECES", 200)
        patch.setattr("hintjax.progress.Bar.advance", interrupt)
        encoders.sentences(documents, tmp_path)
    resumed = encoders.sentences(documents, tmp_path)
    assert encoded[0] + encoded[1] + encoded[3] == len(TEXTS)
    np.testing.assert_array_equal(resumed, encoders.sentences(documents))


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-999], lambda d: d[:2000] + b"torn" + d[2004:]]
)
def test_a_damaged_cache_is_encoded_again(encoders, encoded, tmp_path, damage):
    documents = read(encoders, TEXTS)
    expected = encoders.sentences(documents, tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        np.testing.assert_array_equal(encoders.sentences(documents, tmp_path), expected)
    assert encoded == [40, 40]


def test_a_cache_that_cannot_be_written_is_a_warning(encoders, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert encoders.sentences(read(encoders, TEXTS), tmp_path / "file").any(axis=1).all()
    assert "Cannot keep the encoded sentences" in caplog.text


def test_saved_files_give_the_same_encoders_without_their_source(folders, tmp_path):
    folder = shutil.copytree(folders[0], tmp_path / "e5-base")
    encoders = choose(folder)
    documents, files = read(encoders, TEXTS), {name: Blob(bytes(file.data)) for name, file in encoders.files.items()}
    expected = encoders.sentences(documents)
    shutil.rmtree(folder)
    for opened in Encoders.from_files(files), pickle.loads(pickle.dumps(encoders)):
        np.testing.assert_array_equal(opened.sentences(documents), expected)
    assert str(tmp_path) not in files["encoders/encoders.json"].text()
    assert all(file.origin is None for file in encoders.files.values())  # a link would follow later changes
    weights = "encoders/main/model.safetensors"
    for broken in files | {weights: Blob(files[weights].data[:-9])}, {weights: files[weights]}:
        with pytest.raises(InputError, match="damaged"):
            Encoders.from_files(broken)


def test_a_depth_or_a_topic_encoder_that_does_not_fit_is_refused(folders, tmp_path):
    with pytest.raises(InputError, match="encoder_layers must be from 1 to 3"):
        choose(folders[0], encoder_layers=4)
    tokenizer = shutil.copytree(folders[1], tmp_path / "other") / "tokenizer.json"
    tokenizer.write_text(tokenizer.read_text().replace('"there"', '"here"'))
    with pytest.raises(InputError, match="another vocabulary"):
        choose(folders[0], topic_encoder=str(tokenizer.parent))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("config.json", '"bert"', '"mpnet"', "model_type is 'mpnet', not bert or roberta"),
        ("config.json", "{", "<html>", "does not describe a BERT model"),
        ("config.json", '"hidden_size": 16', '"hidden_size": 32', "are of different models"),
        ("config.json", '"num_hidden_layers": 1', '"num_hidden_layers": 2', "has no 'encoder.layer.1"),
        ("tokenizer.json", '"the": 5', '"the": 500', "has pieces that its weights lack"),
    ],
)
def test_a_folder_whose_files_do_not_fit_is_refused(folders, tmp_path, file, old, new, message):
    path = shutil.copytree(folders[1], tmp_path / "mine") / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        encoders = choose(path.parent)
        encoders.sentences(read(encoders, TEXTS))


ENGLISH = ["@united thx for nothing, 3hr delay and no bags #fail", "The food was cold.", "ok", "👍👍", "5 stars"]
TURKISH = ["Ürün çok güzel, kargo da hızlı geldi.", "Hiç beğenmedim, iade ettim."]


@pytest.mark.parametrize(
    ("texts", "english"),
    [
        (ENGLISH, True),
        (["Great!", "good service", "bad", "Love it", "meh", "too expensive", "super", "No comment"], True),
        (["", "12", "?"], True),
        (ENGLISH * 20 + TURKISH, True),
        (ENGLISH * 3 + TURKISH, False),
        (["房间很干净，服务也不错"], False),
        (["Muy bueno", "excelente", "mal servicio", "llegó tarde", "todo bien", "caro"], False),
    ],
)
def test_english_is_told_from_other_and_mixed_text(texts, english):
    assert identify(texts).english == english


def test_the_language_chooses_the_encoder_and_is_said_aloud(folders, monkeypatch, caplog):
    for name, folder in {"E5": folders[0], "MULTILINGUAL": folders[1]}.items():
        monkeypatch.setattr(hub, name, str(folder))
    with caplog.at_level(logging.INFO, "hintjax"):
        names = [choose("auto", texts).manifest["encoders"][0]["name"] for texts in (ENGLISH, TURKISH)]
    assert names == ["e5-small-tiny", "other"]
    assert "in English, so it is read with e5-small-tiny" in caplog.text and "(tr 100%)" in caplog.text


_HOST = """
import pickle, sys, pathlib, numpy
from hintjax.training.compute.process import join_hosts, start_jax
folder, host = pathlib.Path(sys.argv[1]), int(sys.argv[3])
start_jax(1)
join_hosts(sys.argv[2], 2, host, False)
encoders, documents = pickle.loads((folder / "job").read_bytes())
numpy.save(folder / f"{host}.npy", encoders.sentences(documents, folder / f"cache{host}", across_hosts=True))
"""


def test_hosts_share_the_work_and_all_get_the_same_rows(folders, encoded, spawn, tmp_path):
    encoders = choose(folders[0], precision="bfloat16")
    documents = read(encoders, TEXTS + TEXTS[:3], cuts=True)
    encoders.sentences(documents.select(np.arange(7)), tmp_path / "cache0")
    (tmp_path / "job").write_bytes(pickle.dumps((encoders, documents)))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
    for process in [spawn("-c", _HOST, tmp_path, address, host) for host in range(2)]:
        errors = process.communicate(timeout=240)[1]
        assert process.returncode == 0, errors
    expected = encoders.sentences(documents)
    for found in (
        np.load(tmp_path / "0.npy"),
        np.load(tmp_path / "1.npy"),
        encoders.sentences(documents, tmp_path / "cache0"),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-5)
    assert encoded == [7, 40] and not (tmp_path / "cache1").exists()


@pytest.mark.parametrize("pooling", [{"first_token": True}, {"normalised": True}, {"skipped": 1}])
def test_clauses_add_up_under_any_pooling(encoders, pooling):
    manifest = encoders.files["encoders/encoders.json"].json()
    manifest["encoders"] = [record | pooling | {"layers": record["layers"][-1:]} for record in manifest["encoders"]]
    pooled = Encoders.from_files(encoders.files | {"encoders/encoders.json": Blob.of_json(manifest)})
    documents = read(pooled, CUT, cuts=True)
    vectors = pooled.sentences(documents)
    np.testing.assert_allclose(documents.sum_sentences(pooled.words(documents)), vectors, atol=1e-5)
    np.testing.assert_allclose(vectors[:, :WIDTH], pooled.sentences(read(pooled, CUT))[:, :WIDTH], atol=1e-5)


def test_every_device_encodes_its_share_and_gives_what_the_first_gives_alone(encoders, monkeypatch):
    documents, layer, used = read(encoders, TEXTS), single._layer, set()
    alone = np.concatenate([encoders.sentences(documents.select(np.array([number]))) for number in range(len(TEXTS))])

    def watched(module, params, states, sequence):
        found = layer(module, params, states, sequence)
        used.update(shard.device for shard in found.addressable_shards if sequence[shard.index[0]].max() >= 0)
        return found

    monkeypatch.setattr(single, "_layer", watched)
    np.testing.assert_allclose(encoders.sentences(documents), alone, atol=1e-5)
    assert used == set(jax.local_devices())
