"""Pretrained files from the Hugging Face hub or a folder."""

import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np
from jaxtyping import Float

from hintjax.errors import InputError

_log = logging.getLogger(__name__)
_TIMEOUT_SECONDS = 8
_TABLE_NAMES = ("word_embeddings.weight", "embed_tokens.weight", "wte.weight", "embedding.weight", "embeddings")


class HubUnreachableError(InputError):
    """The hub does not answer, or will not serve the file, and there is no copy from an earlier download."""


def pretrained_file(repository: str, name: str) -> Path:
    """`name` from a local folder, from the cache, or else downloaded."""
    if (folder := Path(repository).expanduser()).is_dir():
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}.")
        return folder / name
    import huggingface_hub as hub

    try:
        if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
            return Path(cached)
        # Asked first, with a time limit: a download retries for minutes when there is no network.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=_TIMEOUT_SECONDS)
        _log.info("Downloading %s of %s.", name, repository)
        return Path(hub.hf_hub_download(repository, name))
    except (hub.errors.RepositoryNotFoundError, hub.errors.EntryNotFoundError, hub.errors.HFValidationError) as error:
        raise InputError(f"The hub has no model {repository} with a file {name}. Check the name.") from error
    except Exception as error:  # the client's network errors differ from release to release
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise HubUnreachableError(f"Cannot get {repository} from the model hub ({reason}).") from error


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
