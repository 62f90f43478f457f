"""The real builders of tensorflow-datasets, fed tiny archives from a server on loopback."""

import functools
import http.server
import importlib
import shutil
import socket
import threading

import pytest

from hintjax.data import read_corpus, stream_rows
from hintjax.errors import InputError

tfds = pytest.importorskip("tensorflow_datasets")

BUILDERS = {"imdb": "datasets.imdb_reviews.imdb_reviews_dataset_builder", "yelp": "text.yelp_polarity"}


@pytest.fixture
def download_from(monkeypatch, tmp_path):
    """Points both builders at a port of this machine, and their data at a new folder."""
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "prepared"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def point(port):
        for name, module in BUILDERS.items():
            url = f"http://127.0.0.1:{port}/{name}.tar.gz"
            monkeypatch.setattr(importlib.import_module(f"tensorflow_datasets.{module}"), "_DOWNLOAD_URL", url)

    return point


@pytest.fixture
def serve(download_from, write, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        download_from(server.server_port)

        def publish(name, files):
            for path, content in files.items():
                write(f"{name}/{path}", content)
            folder = next(iter(files)).partition("/")[0]
            shutil.make_archive(tmp_path / name, "gztar", tmp_path / name, folder)

        yield publish
        server.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_imdb_is_prepared_once_and_then_needs_no_network(serve, download_from, closed_port, capsys, tmp_path):
    folders = ["train/pos", "train/neg", "train/unsup", "test/pos", "test/neg"]
    serve("imdb", {f"aclImdb/{folder}/{n}_7.txt": f"Café {folder} {n}" for folder in folders for n in range(10)})
    corpus = read_corpus("tfds:imdb_reviews")
    assert (corpus.classes, len(corpus.train), len(corpus.dev), len(corpus.test)) == (("neg", "pos"), 18, 2, 20)
    assert all(row.text.startswith(f"Café test/{row.label} ") for row in corpus.test)
    assert capsys.readouterr().out == ""
    assert (tmp_path / "prepared" / "imdb_reviews").is_dir()
    download_from(closed_port)
    assert read_corpus("tfds:imdb_reviews") == corpus


def test_yelp_gets_named_labels_and_loses_its_escapes(serve):
    rows = '"1","Cold.\\n\\nThey said \\""soon\\"" and ""sorry""."\n"2","A fine caf\\u00e9 \\ud83d\\ude00"\n'
    serve("yelp", {f"yelp_review_polarity_csv/{split}.csv": rows for split in ("train", "test")})
    read = {row.label: row.text for row in stream_rows("tfds:yelp_polarity_reviews", labels="required").rows}
    assert read == {"neg": 'Cold.\n\nThey said "soon" and "sorry".', "pos": "A fine café 😀"}


def test_offline_the_message_names_the_ways_out(download_from, closed_port):
    download_from(closed_port)
    with pytest.raises(InputError, match=r"cannot be reached.*--data.*quickstart"):
        read_corpus("tfds:imdb_reviews")


def test_a_server_that_never_answers_is_given_up_on(download_from, monkeypatch):
    monkeypatch.setattr("hintjax.data.datasets.tfds._SECONDS_TO_CONNECT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        download_from(silent.getsockname()[1])
        with pytest.raises(InputError, match="cannot be reached"):
            read_corpus("tfds:yelp_polarity_reviews")


def test_an_unknown_name_is_refused(download_from):
    with pytest.raises(InputError, match="no such data set"):
        read_corpus("tfds:imdb_reviewz")
