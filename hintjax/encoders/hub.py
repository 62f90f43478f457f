"""Pretrained files from the Hugging Face hub or a folder."""

import contextlib
import logging
import ssl
import time
from collections.abc import Collection, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float

from hintjax.errors import InputError

E5 = "intfloat/e5-small-v2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PINNED = {
    E5: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""The revision that each default model is read at, unless its name is given with another."""

FALLBACK = "fallback.json"
"""Among a model's files, the sentence that says what stands in for something that could not be downloaded."""

_log = logging.getLogger(__name__)
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS, *range(500, 600))
_TIMEOUT_SECONDS = 8
_RETRIES = 5
_PATIENCE_SECONDS = 600  # the hub counts requests over five minutes
_TABLE_NAMES = ("word_embeddings.weight", "embed_tokens.weight", "wte.weight", "embedding.weight", "embeddings")
_answered: set[str] = set()  # the hubs that this process has heard from; their silence is then a passing fault


class HubError(InputError):
    """A file could not be downloaded, and there is no copy from an earlier download."""


class HubUnreachableError(HubError):
    """The hub has not answered at all. No other failure is a reason to train another model."""


class _NotFoundError(HubError):
    """The hub has no such file."""


def pretrained_file(repository: str, name: str) -> Path:
    """`name` from a local folder, from the cache, or else downloaded. A repository is NAME or NAME@REVISION."""
    if (folder := Path(repository).expanduser()).is_dir():
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}.")
        return folder / name
    import huggingface_hub as hub

    repository, _, asked = repository.partition("@")
    revision = asked or PINNED.get(repository)
    try:
        cached = hub.try_to_load_from_cache(repository, name, revision=revision)
        return Path(cached) if isinstance(cached, str) else _download(repository, name, revision)
    except hub.errors.HFValidationError as error:
        raise InputError(f"{repository} is neither a folder nor the name of a model on the hub.") from error


def optional_file(repository: str, name: str) -> Path | None:
    """As `pretrained_file`, for a `resolved` repository, or None if that is known to have no such file."""
    folder = pretrained_file(repository, "config.json").parent
    if is_folder(repository):
        return folder / name if (folder / name).is_file() else None
    known_absent = folder.parents[1] / ".no_exist" / folder.name / name  # where the hub's cache notes this
    if known_absent.exists():
        return None
    try:
        return pretrained_file(repository, name)
    except _NotFoundError:
        with contextlib.suppress(OSError):  # a cache may be read-only
            known_absent.parent.mkdir(parents=True, exist_ok=True)
            known_absent.touch()
        return None


def _download(repository: str, name: str, revision: str | None) -> Path:
    """The file, after as many tries as a busy hub needs, within limits.

    The client resumes a transfer by itself. Its own back-off gives up on a transfer's first 5xx, and spends minutes
    on a machine with no network.
    """
    import huggingface_hub as hub
    from huggingface_hub import constants

    url = hub.hf_hub_url(repository, name, revision=revision)
    deadline, retries = time.monotonic() + _PATIENCE_SECONDS, 0
    while True:
        try:
            if not hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS).commit_hash:
                raise ConnectionError("something else answered, such as a network's sign-in page")
            _answered.add(constants.ENDPOINT)
            _log.info("Downloading %s of %s.", name, repository)
            return Path(hub.hf_hub_download(repository, name, revision=revision, etag_timeout=_TIMEOUT_SECONDS))
        except Exception as error:  # the client's network errors differ from release to release
            response = next((cause.response for cause in _causes(error) if hasattr(cause, "response")), None)
            _stop_if_lasting(error, response, repository, name, revision)
            if response is not None:
                _answered.add(constants.ENDPOINT)
            problem = _problem(repository, error, response)
            if constants.ENDPOINT not in _answered or isinstance(error, hub.errors.OfflineModeIsEnabled):
                raise HubUnreachableError(problem) from error
            seconds = max(_asked_wait(response), 2**retries)
            if retries == _RETRIES or time.monotonic() + seconds > deadline:
                minutes = max(round(seconds / 60), 5)
                advice = f"It is busy, or the connection is poor. Run this again in {minutes} minutes."
                raise HubError(f"{problem} {advice}") from error
        retries += 1
        _log.warning("%s Waiting %d s to try again (%d of %d).", problem, seconds, retries, _RETRIES)
        time.sleep(seconds)


def _stop_if_lasting(error: Exception, response: Any, repository: str, name: str, revision: str | None) -> None:
    """Raises `HubError` for a failure that waiting will not mend."""
    problem = _problem(repository, error, response)
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error)):
        raise HubError(f"{problem} If your network has its own certificate, name it in SSL_CERT_FILE.") from error
    if isinstance(error, OSError) and error.errno:
        raise HubError(f"Cannot download {repository}: {error}. HF_HOME names the folder for downloads.") from error
    if response is None or response.status_code in _BUSY:
        return
    if is_pinned(f"{repository}@{revision}"):
        raise HubError(f"{problem} Check that your network allows it, and HF_TOKEN if you have set one.") from error
    if response.status_code == HTTPStatus.NOT_FOUND:
        at = f" at revision {revision}" if revision else ""
        raise _NotFoundError(f"The hub has no model {repository} with a file {name}{at}. Check the name.") from error
    # The hub gives a wrong name the same answer as a private model.
    advice = " Check the name, and that you may read it." if response.status_code in _REFUSALS else ""
    raise HubError(problem + advice) from error


def _causes(error: BaseException | None) -> Iterator[Any]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _problem(repository: str, error: Exception, response: Any) -> str:
    first_line = str(error).strip().partition("\n")[0] or type(error).__name__
    reason = first_line if response is None else f"it answered {response.status_code}"
    return f"Cannot get {repository} from the model hub ({reason})."


def _asked_wait(response: Any) -> int:
    """The seconds that the RateLimit or the Retry-After header asks for, or 0."""
    from huggingface_hub.utils import parse_ratelimit_headers

    headers = {} if response is None else response.headers
    if (limit := parse_ratelimit_headers(headers)) and not limit.remaining:
        return limit.reset_in_seconds + 1  # it is rounded down
    seconds = headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


def is_pinned(repository: str) -> bool:
    """Whether NAME@COMMIT is a default model at its usual revision."""
    name, _, revision = repository.partition("@")
    return PINNED.get(name) == revision


def resolved(repository: str, name: str = "config.json") -> str:
    """NAME@COMMIT, for the commit that the file `name` comes from. A folder stays as it is."""
    path = pretrained_file(repository, name)
    return repository if is_folder(repository) else f"{repository.partition('@')[0]}@{path.parent.name}"


def is_folder(repository: str) -> bool:
    return Path(repository).expanduser().is_dir()


def word_piece_vectors(
    repository: str, words: Collection[str]
) -> tuple[dict[str, Float[np.ndarray, " width"]], set[str], int]:
    """Each word's vector as the mean of its pieces' embeddings, the words that are a single piece, and the width."""
    import safetensors
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(pretrained_file(repository, "tokenizer.json")))
    tokenizer.no_padding()
    with safetensors.safe_open(pretrained_file(repository, "model.safetensors"), "numpy") as file:
        names = [name for name in list(file.keys()) if name.endswith(_TABLE_NAMES)]
        if not names:
            raise InputError(f"{repository} has no table of word embeddings in its model.safetensors.")
        table = file.get_tensor(names[0]).astype(np.float32)
    unknown = {tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
    vectors, whole = {}, set()
    for word in words:
        pieces = tokenizer.encode(" " + word, add_special_tokens=False).ids
        if pieces and unknown.isdisjoint(pieces):
            vectors[word] = table[pieces].mean(0)
            if len(pieces) == 1:
                whole.add(word)
    return vectors, whole, table.shape[1]
