"""A workdir holds no absolute path, and still finds its data and knows its settings."""

import hashlib
import json
import os
import shutil

import numpy as np
import pytest

from hintjax.api.read import open_model
from hintjax.config import recipe
from hintjax.data import read_corpus
from hintjax.encoders import hub
from hintjax.errors import InputError
from hintjax.workdir import sources, storage
from hintjax.workdir.split import own_corpus
from tests.reviews import OPINIONS, THEMES, make_reviews, read_lines, write_reviews
from tests.workdir.folders import LINEAR, contents


def rows_of_test(run):
    return [(row.text, row.label) for row in own_corpus(run, open_model(run).model).test]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_no_file_holds_an_absolute_path(lstm_workdir, reviews, tiny_bert, tmp_path):
    fitted = open_model(lstm_workdir)
    model = fitted.model
    assert model.config.data.source == str(reviews)
    model.config.data.vectors, model.config.model.pretrained = f"hf:{tiny_bert}", str(tiny_bert)
    storage.save(tmp_path, fitted)
    for name, content in [*contents(lstm_workdir).items(), *contents(tmp_path).items()]:
        assert name.startswith("tensorboard") or str(tmp_path.parent).encode() not in content, name
    assert storage.load_config(tmp_path).to_dict() == model.config.to_dict()


@pytest.mark.parametrize("together", [True, False])
def test_the_data_is_found_from_any_folder_after_a_move(train, tmp_path, monkeypatch, together):
    (tmp_path / "a" / "data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a")
    expected = read_corpus(str(write_reviews(tmp_path / "a" / "data" / "table.jsonl", 60))).test
    assert train(LINEAR, data="data/table.jsonl", workdir="runs/one") == 0
    monkeypatch.chdir("/")
    if together:
        run = shutil.move(tmp_path / "a", tmp_path / "b") / "runs" / "one"
    else:
        run = shutil.move(tmp_path / "a" / "runs" / "one", tmp_path / "a" / "one")
    assert rows_of_test(run) == [(row.text, row.label) for row in expected]


def test_the_very_test_rows_are_found_in_a_changed_table_or_it_is_refused(train, tmp_path):
    data, run = write_reviews(tmp_path / "table.jsonl", 100), tmp_path / "run"
    assert train(LINEAR, "--config.data.max_documents=80", data=data) == 0
    expected, records = rows_of_test(run), read_lines(data)
    write_lines(data, [*records[::-1], {"id": "new", "text": "A new review.", "label": "pos"}])
    assert rows_of_test(run) == expected
    write_lines(data, [record for record in records if record["text"] != expected[0][0]])
    with pytest.raises(InputError, match="1 of the 8 test rows have gone"):
        rows_of_test(run)


def test_the_encoding_is_remembered(train, tmp_path):
    lines = [f"Суп: {text},{label}\n" for text, label in zip(*make_reviews(60), strict=True)]
    (tmp_path / "table.csv").write_text("text,label\n" + "".join(lines), encoding="koi8-r")
    assert train(LINEAR, "--encoding=koi8-r", data=tmp_path / "table.csv") == 0
    assert {text[:4] for text, _ in rows_of_test(tmp_path / "run")} == {"Суп:"}


def test_a_vector_file_is_known_by_its_content_or_else_by_its_name(lstm_workdir, tmp_path):
    model, vectors = open_model(lstm_workdir).model, tmp_path / "glove.txt"
    vectors.write_text("soup 1 2\n")
    model.config.data.vectors = str(vectors)
    source = sources.resolve(model)["sources.json"].json()["data.vectors"]
    assert source == {"name": "glove.txt", "sha256": hashlib.sha256(b"soup 1 2\n").hexdigest()}

    def difference(now):
        return sources.difference("data.vectors", str(vectors), str(now), source)

    assert difference(vectors.rename(tmp_path / "renamed.txt")) is difference("gone/glove.txt") is None
    assert "is now 'corpus'" in difference("corpus")
    vectors.write_text("soup 2 1\n")
    assert "has other content" in difference(vectors)


@pytest.mark.usefixtures("minilm")
def test_vectors_from_the_hub_are_stored_with_their_revision(lstm_workdir):
    model = open_model(lstm_workdir).model
    model.config.data.vectors = recipe().data.vectors
    source = sources.resolve(model)["sources.json"].json()["data.vectors"]
    assert source == {"name": hub.MINILM, "revision": hub.PINNED[hub.MINILM]}


def test_processes_that_hash_differently_start_from_the_same_vectors(tmp_path, spawn):
    """Where a contraction's part is itself a contraction, the order in which they are filled in would matter."""
    stems = [word for group in (*THEMES.values(), *OPINIONS.values()) for word in group]
    known, rng = [*stems, *(f"{stem}'" for stem in stems[::2]), "'s", "n't", "'ve", "s's"], np.random.default_rng(0)
    (tmp_path / "vectors.txt").write_text("".join(f"{word} {rng.normal()} {rng.normal()}\n" for word in known))
    words = [stem + end for stem in stems for end in ("", "", "", "n't", "'s", "n", "n's", "n't've")]
    script = """
import sys
from hintjax.encoders.words.tables import training_text, word_vectors
from hintjax.text.segment import Reading, segment
from hintjax.text.vocabulary import build_vocabulary
vocabulary, documents = build_vocabulary([segment(sys.argv[2], Reading(), "")], 1000, 1, False)
for table in word_vectors(sys.argv[1], sys.argv[1], training_text(vocabulary, documents, 0), 0):
    print(table.shape[1], table.tolist())
"""
    arguments = ("-c", script, tmp_path / "vectors.txt", " ".join(words))
    processes = [spawn(*arguments, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"]
    one, other = (process.communicate() for process in processes)
    assert one[0].startswith("2 [["), one[1]
    assert one[0] == other[0]


def test_a_pretrained_model_needs_nothing_outside_its_workdir(workdir, tiny_encoder, tmp_path):
    storage.save(tmp_path, open_model(workdir))
    for name, content in contents(workdir).items():
        assert name.startswith("tensorboard") or str(tmp_path.parent).encode() not in content, name
    weights = "encoders/main/model.safetensors"
    assert (tmp_path / weights).read_bytes() == (tiny_encoder / "model.safetensors").read_bytes()
    assert (tmp_path / weights).samefile(workdir / weights)
    (tmp_path / weights).unlink()
    (tmp_path / weights).write_bytes(b"another encoder")
    with pytest.raises(InputError, match=r"model\.safetensors is missing or damaged"):
        open_model(tmp_path)
