"""The frozen encoders and the trainable transformer, against the transformers library."""

import jax
import numpy as np
import pytest
import tokenizers

from hintjax.encoders import checkpoints, hub
from hintjax.model import Transformer
from hintjax.model.batching.packing import pack
from tests.encoding import choose, read

torch = pytest.importorskip("torch", reason="needs PyTorch: make reference")
transformers = pytest.importorskip("transformers", reason="needs transformers: make reference")

TEXTS = ["Unbelievably good, isn't it?", "Bad.", "The naïve café of Dr. Müller (3.5 stars) was far too slow"]
POSITIONS = 48


def reference_states(model, ids):
    with torch.no_grad():
        states = model.eval()(input_ids=torch.tensor([ids]), output_hidden_states=True).hidden_states
    return [layer[0].numpy() for layer in states]


def trained_tokenizer(kind):
    marks = ["<s>", "<pad>", "</s>", "<unk>"]
    if kind == "bert":
        tokenizer, marks = tokenizers.BertWordPieceTokenizer(), ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
        tokenizer.train_from_iterator(TEXTS, min_frequency=1, special_tokens=marks, show_progress=False)
    elif kind == "roberta":
        tokenizer = tokenizers.ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(TEXTS, min_frequency=1, special_tokens=marks, show_progress=False)
    else:
        tokenizer = tokenizers.SentencePieceUnigramTokenizer()
        tokenizer.train_from_iterator(TEXTS, special_tokens=marks, unk_token="<unk>", show_progress=False)
    tokenizer.post_processor = tokenizers.processors.RobertaProcessing((marks[2], 2), (marks[0], 0))
    return tokenizer


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_each_architecture_matches_the_reference(kind, tmp_path):
    tokenizer, unused = trained_tokenizer(kind), 0 if kind == "bert" else 2
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 3}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=POSITIONS + unused, **sizes
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForMaskedLM.from_config(config)
    for parameter in model.parameters():  # the biases and norms too
        parameter.data += 0.3 * torch.randn(parameter.shape)
    model.save_pretrained(tmp_path)
    tokenizer.save(str(tmp_path / "tokenizer.json"))

    encoders = choose(tmp_path)
    texts = [*TEXTS, "a " * 55 + "a"]  # the last one fills every position
    documents = read(encoders, texts)
    vectors, pieces = encoders.sentences(documents), pack(documents).pieces
    settings = checkpoints.describe(str(tmp_path)).settings
    table, params = checkpoints.read_weights(str(tmp_path), settings)
    ids = pieces.ids[pieces.slot_id]
    states = np.asarray(jax.jit(Transformer(settings).apply)({"params": params}, table[ids], pieces))
    assert encoders.positions == pieces.position.max() + 1 == POSITIONS
    for number, text in enumerate(texts):
        own = pieces.sentence == number
        assert ids[own].tolist()[:-1] == tokenizer.encode(text).ids[:-1][: POSITIONS - 1]
        expected = reference_states(model.base_model, ids[own].tolist())
        np.testing.assert_allclose(states[own], expected[3], atol=1e-4)
        np.testing.assert_allclose(vectors[number], np.hstack(expected[2:]).mean(0), atol=1e-4)


@pytest.mark.parametrize("name", [hub.E5, hub.MULTILINGUAL])
def test_the_default_encoders_match_the_reference(name, monkeypatch):
    monkeypatch.setattr("hintjax.encoders.frozen.single._CPU_SLOTS", 64)
    try:
        encoders = choose(name)
    except hub.HubError as error:
        pytest.skip(f"needs a model from the hub: {error}")
    texts = [*TEXTS, "Ürün çok güzel ama kargo geç geldi", "房间很干净，服务也不错"]
    vectors, blocks = encoders.sentences(read(encoders, texts)), iter(encoders.blocks)
    records = encoders.manifest["encoders"]
    expected = [(hub.E5, "query: "), (hub.MINILM, "")] if name == hub.E5 else [(name, "")]
    assert [(record["name"], record["prefix"]) for record in records] == expected
    for record in records:
        assert record["revision"] == hub.PINNED[record["name"]]
        folder = hub.pretrained_file(record["name"], "config.json").parent
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        model = transformers.AutoModel.from_pretrained(folder)
        states = [reference_states(model, tokenizer.encode(record["prefix"] + text).ids) for text in texts]
        for layer in record["layers"]:
            np.testing.assert_allclose(vectors[:, next(blocks)], [each[layer].mean(0) for each in states], atol=1e-4)
