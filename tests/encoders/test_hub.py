"""A stand-in for the hub, on loopback."""

import errno
import hashlib
import http.server
import json
import logging
import ssl
import threading
import time
import types

import pytest
from huggingface_hub import constants, file_download

import hintjax
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.encoders import hub
from hintjax.errors import InputError
from tests.encoding import choose
from tests.reviews import LSTM_FLAGS, make_reviews
from tests.tiny_bert import write_sentence_bert, write_tiny_bert

COMMIT = "c" * 40
ENGLISH = ["The food was cold, and so were the waiters."]


@pytest.fixture
def server(monkeypatch, tmp_path, tiny_bert):
    """Serves `folder` under any name. Nobody really waits: `waits` has the seconds.

    A fault is a status, "silence", "drop" (no answer) or "cut" (half of the file). `faults` has those of each
    method's next requests, and `answer` that of all others. `headers` go with a status. After `close`, every
    connection is refused.
    """
    state = types.SimpleNamespace(answer=None, faults={}, headers={}, paths=[], waits=[], folder=tiny_bert)
    released = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if "/resolve/" not in self.path:
                self.send_error(404)
                return
            state.paths.append(self.path)
            fault = state.faults[self.command].pop(0) if state.faults.get(self.command) else state.answer
            if fault == "silence":
                released.wait()
            if fault in ("silence", "drop"):
                return
            revision, name = self.path.partition("/resolve/")[2].split("/", 1)
            if fault in (None, "cut"):
                self.send_file(state.folder / name, revision, whole=not fault)
                return
            self.send_response(fault)
            for header in ({"Content-Length": "0"} | state.headers).items():
                self.send_header(*header)
            self.end_headers()

        def send_file(self, path, revision, whole):
            if not path.exists():
                self.send_error(404)
                return
            body = path.read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", revision if len(revision) == 40 else COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body if whole else body[: len(body) // 2])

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
        monkeypatch.setattr(hub, "_answered", set())
        clock = types.SimpleNamespace(**vars(time) | {"sleep": state.waits.append})
        clock.monotonic = lambda: sum(state.waits)
        for module in ("hintjax.encoders.hub", "huggingface_hub.file_download", "huggingface_hub.utils._http"):
            monkeypatch.setattr(f"{module}.time", clock)
        state.close = lambda: (running.shutdown(), running.server_close())
        yield state
        released.set()
        running.shutdown()


def assert_stops(message):
    """Neither the encoders nor the word vectors give the error that another model is trained for."""
    for download in (lambda: choose("auto", ENGLISH), lambda: hub.word_piece_vectors(hub.MINILM, ["food"])):
        with pytest.raises(hub.HubError, match=message) as stopped:
            download()
        assert not isinstance(stopped.value, hub.HubUnreachableError)


@pytest.mark.parametrize("answer", [200, "silence", "drop", "offline"])
def test_a_hub_that_never_answers_is_out_of_reach_at_once(server, answer, monkeypatch):
    server.answer = answer  # 200 is a network's sign-in page
    monkeypatch.setattr(hub, "_TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", answer == "offline")
    with pytest.raises(hub.HubUnreachableError, match="Cannot get intfloat/e5-small-v2"):
        choose("auto", ENGLISH)
    with pytest.raises(hub.HubUnreachableError):
        hub.word_piece_vectors(hub.MINILM, ["food"])
    assert len(server.paths) <= 2 and not server.waits


@pytest.mark.parametrize(
    ("faults", "headers", "waits"),
    [
        ({"HEAD": [429]}, {"RateLimit": '"resolvers";r=0;t=55'}, [56]),
        ({"HEAD": [503]}, {"RateLimit": '"resolvers";r=90;t=55', "Retry-After": "20"}, [20]),
        ({"HEAD": [500, 504, "drop"]}, {}, [1, 2, 4]),
        ({"GET": [503, 502]}, {}, [1, 2]),
        ({"GET": [429]}, {"RateLimit": '"resolvers";r=0;t=55'}, [56]),
        ({"GET": ["cut"]}, {}, [1]),
    ],
)
def test_a_passing_fault_is_waited_out(server, faults, headers, waits):
    server.faults, server.headers = faults, headers
    assert hub.pretrained_file(hub.E5, "config.json").read_bytes() == (server.folder / "config.json").read_bytes()
    assert server.waits == waits


@pytest.mark.parametrize("answer", [429, 503])
def test_a_hub_that_stays_busy_stops_the_run(server, answer, caplog):
    server.answer = answer
    assert_stops(f"answered {answer}.*again in 5 minutes")
    assert server.waits == [1, 2, 4, 8, 16] * 2
    assert "Waiting 16 s to try again (5 of 5)" in caplog.text


@pytest.mark.parametrize(("seconds", "waits", "minutes"), [(3600, [], 60), (280, [280, 280] * 2, 5)])
def test_nobody_waits_more_than_ten_minutes(server, seconds, waits, minutes):
    server.answer, server.headers = 429, {"Retry-After": str(seconds)}
    assert_stops(f"again in {minutes} minutes")
    assert server.waits == waits


@pytest.mark.parametrize("answer", ["cut", "drop", "silence"])
def test_a_connection_that_fails_after_the_first_file_stops_the_run(server, answer, monkeypatch):
    hub.pretrained_file(hub.E5, "config.json")
    server.answer = answer
    monkeypatch.setattr(hub, "_TIMEOUT_SECONDS", 0.02 if answer == "silence" else 8)
    assert_stops("the connection is poor")


@pytest.mark.parametrize("answer", [401, 403, 404])
def test_a_refusal_stops_the_run_at_once(server, answer):
    server.answer = answer
    assert_stops(f"answered {answer}.*your network allows it")
    assert not server.waits


def test_a_full_disk_or_a_bad_certificate_stops_the_run_at_once(server, monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    def distrust(*arguments):
        raise ssl.SSLCertVerificationError(1, "certificate verify failed")

    with monkeypatch.context() as patch:
        patch.setattr("socket.socket.connect", distrust)
        assert_stops("certificate verify failed.*SSL_CERT_FILE")
    monkeypatch.setattr(file_download, "http_get", fill)
    assert_stops("No space left on device. HF_HOME")
    assert not server.waits


@pytest.mark.parametrize(("flags", "advice"), [([], "--config=lstm"), (["--config=lstm"], "vectors=corpus")])
def test_train_makes_no_other_model_while_the_hub_is_busy(server, reviews, tmp_path, capsys, flags, advice):
    server.answer = 503
    assert main(["train", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *flags]) == 2
    last = capsys.readouterr().err.splitlines()[-1]
    assert "answered 503" in last and advice in last
    assert not (tmp_path / "run" / "hintjax.json").exists()


def test_without_the_hub_the_last_line_and_the_metrics_name_the_model(server, reviews, tmp_path, monkeypatch, capsys):
    def kill(*arguments):
        raise KeyboardInterrupt

    server.answer = "drop"
    command = ["train", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", "--config.train.max_steps=1"]
    with monkeypatch.context() as patch:
        patch.setattr("hintjax.api.fit._finished", kill)
        assert main(command) == 130
    assert "This is the lstm model" in capsys.readouterr().err
    server.answer = None
    for news in ("keeps it", "has finished"):
        assert main(command) == 0
        printed, fitted = capsys.readouterr(), open_model(tmp_path / "run")
        assert news in printed.err
        assert fitted.analysis.metrics["fallback"].startswith("This is the lstm model")
        assert printed.out.splitlines()[-1].startswith(fitted.analysis.metrics["fallback"])
    config = fitted.model.config
    assert (config.recipe, config.model.topics, config.train.max_steps) == ("lstm", 50, 1)
    server.answer = "drop"
    assert main([*command, "--overwrite", "--config.model.pretrained=some/model"]) == 2


def test_without_the_hub_the_default_vectors_are_learned_and_named_ones_refused(
    server, reviews, lstm_workdir, tmp_path, capsys
):
    server.close()
    command = ["train", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *LSTM_FLAGS, "--config.train.max_steps=1"]
    assert main([*command, "--config.data.vectors=hf:some/model"]) == 2
    assert "--config.data.vectors=corpus" in capsys.readouterr().err
    assert main([*command, f"--config.data.vectors=hf:{hub.MINILM}"]) == 0
    assert "Learning word vectors from the training text instead" in capsys.readouterr().err
    assert "word vectors from the training text alone" in hintjax.load(tmp_path / "run").metrics_["fallback"]
    assert "fallback" not in hintjax.load(lstm_workdir).metrics_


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


def test_a_folder_does_without_the_topics_model_only_when_the_hub_is_out_of_reach(server, tmp_path, caplog):
    config = write_tiny_bert(tmp_path / "mine") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"vocab_size": 30_522}))
    server.answer = "drop"
    model = hintjax.HintClassifier(4, epochs=1, config={"model.pretrained": str(config.parent)}).fit(*make_reviews(40))
    assert model.metrics_["fallback"].startswith("The topics come from the model's own encoder")
    assert any(level == logging.WARNING and "do without it" in text for _, level, text in caplog.record_tuples)
    server.answer = 403
    with pytest.raises(hub.HubError, match=r"403.*set model\.topic_encoder"):
        choose(config.parent)


def test_a_hub_models_pooling_is_followed_and_never_guessed(server, tmp_path, monkeypatch):
    server.folder = write_sentence_bert(tmp_path / "bge", pooling={"pooling_mode": "cls"})
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        hub.pretrained_file("someone/model", name)
    with monkeypatch.context() as patch, pytest.raises(hub.HubUnreachableError):
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        choose("someone/model")
    assert choose("someone/model").manifest["encoders"][0]["first_token"]
    server.answer = 403
    assert choose("someone/model").manifest["encoders"][0]["first_token"]
