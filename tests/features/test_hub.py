"""A stand-in for the hub, on loopback."""

import hashlib
import http.server
import json
import logging
import threading
import types

import pytest
from huggingface_hub import constants

from hintjax.errors import InputError
from hintjax.features import hub
from tests.encoding import choose
from tests.tiny_bert import write_tiny_bert

COMMIT = "c" * 40


@pytest.fixture
def server(monkeypatch, tmp_path, tiny_bert):
    """Serves the tiny BERT under any name, unless `answer` is set to a status, or to "silence"."""
    state, released = types.SimpleNamespace(answer=None, paths=[]), threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if "/resolve/" not in self.path:
                self.send_error(404)
                return
            state.paths.append(self.path)
            if state.answer == "silence":
                released.wait()
                return
            *_, revision, name = self.path.split("/")
            body = b"<html>Sign in</html>" if state.answer else (tiny_bert / name).read_bytes()
            self.send_response(state.answer or 200)
            self.send_header("Content-Length", str(len(body)))
            if not state.answer:
                self.send_header("X-Repo-Commit", revision if len(revision) == 40 else COMMIT)
                self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{running.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield state
        released.set()
        running.shutdown()


@pytest.mark.parametrize("answer", [200, 401, 403, 404, 429, 503, "silence", "offline"])
def test_any_refusal_of_a_default_model_is_one_error_at_once(server, answer, monkeypatch):
    server.answer = answer
    monkeypatch.setattr(hub, "_TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", answer == "offline")
    with pytest.raises(hub.HubUnreachableError, match="Cannot get intfloat/e5-small-v2"):
        choose("auto", ["The food was cold, and so were the waiters."])
    with pytest.raises(hub.HubUnreachableError):
        hub.word_piece_vectors(hub.MINILM, ["food"])
    assert len(server.paths) <= 2


@pytest.mark.parametrize("answer", [401, 404])
def test_a_name_that_the_hub_does_not_know_is_questioned(server, answer):
    server.answer = answer
    with pytest.raises(InputError, match="Check the name"):
        choose("someone/misspelt")


@pytest.mark.parametrize(
    ("name", "revision"),
    [("someone/model", COMMIT), (f"someone/model@{'d' * 40}", "d" * 40), (hub.E5, hub.PINNED[hub.E5])],
)
def test_a_model_is_read_at_one_revision_and_then_needs_no_network(server, name, revision, tmp_path):
    encoders = choose(name, encoder_layers=1)
    assert hub.resolved(name) == f"{name.partition('@')[0]}@{revision}"
    assert encoders.manifest["encoders"][0]["revision"] == revision
    assert revision in server.paths[-1]
    assert encoders.files["encoders/main/model.safetensors"].origin.is_relative_to(tmp_path / "hub")
    server.answer = 403
    assert choose(name, encoder_layers=1).manifest == encoders.manifest


def test_a_folder_works_when_the_topics_model_cannot_be_had(server, tmp_path, caplog):
    server.answer = 403
    config = write_tiny_bert(tmp_path / "mine") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"vocab_size": 30_522}))
    with caplog.at_level(logging.INFO, "hintjax"):
        assert [record["name"] for record in choose(config.parent).manifest["encoders"]] == ["mine"]
    assert "The topics come from the same encoder" in caplog.text and "403" in caplog.text
