"""Pretrained files from the Hugging Face hub or a folder."""

import logging
from collections.abc import Collection
from http import HTTPStatus
from pathlib import Path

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

_log = logging.getLogger(__name__)
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_TIMEOUT_SECONDS = 8
_TABLE_NAMES = ("word_embeddings.weight", "embed_tokens.weight", "wte.weight", "embedding.weight", "embeddings")


class HubUnreachableError(InputError):
    """The hub does not answer, or will not serve the file, and there is no copy from an earlier download."""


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
        if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(cached)
        # Asked first, with a time limit: a download retries for minutes when there is no network.
        url = hub.hf_hub_url(repository, name, revision=revision)
        if not hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS).commit_hash:
            raise ConnectionError("something else answered, such as a network's sign-in page")
        _log.info("Downloading %s of %s.", name, repository)
        return Path(hub.hf_hub_download(repository, name, revision=revision, etag_timeout=_TIMEOUT_SECONDS))
    except hub.errors.HFValidationError as error:
        raise InputError(f"{repository} is neither a folder nor the name of a model on the hub.") from error
    except Exception as error:  # the client's network errors differ from release to release
        status = getattr(getattr(error, "response", None), "status_code", None)
        known_to_exist = repository in PINNED and revision == PINNED[repository]
        if status == HTTPStatus.NOT_FOUND and not known_to_exist:
            at = f" at revision {asked}" if asked else ""
            raise InputError(f"The hub has no model {repository} with a file {name}{at}. Check the name.") from error
        reason = f"it answered {status}" if status else str(error).strip().partition("\n")[0] or type(error).__name__
        # The hub gives a wrong name the same answer as a private model.
        advice = " Check the name, and that you may read it." if status in _REFUSALS and not known_to_exist else ""
        raise HubUnreachableError(f"Cannot get {repository} from the model hub ({reason}).{advice}") from error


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
