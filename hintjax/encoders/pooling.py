"""How a checkpoint's makers turn a text into one vector, as the files of sentence-transformers describe it."""

from typing import Any, NamedTuple

from hintjax.encoders import hub
from hintjax.errors import InputError
from hintjax.files import Blob

_MODULES = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
_OLD_MODES = {"cls_token": "cls", "mean_tokens": "mean"}


class Pooling(NamedTuple):
    """The defaults are those of a checkpoint that has no modules.json: the mean of all of its states.

    Attributes:
        first_token: Whether the vector is the first token's state, and not a mean.
        normalised: Whether it is scaled to unit length.
        prompt: The text that is read before each sentence.
        includes_prompt: Whether a mean covers the prompt, and the mark before it.
        longest: The most pieces that are read, marks included.
        lower_case: Whether the text is put in lower case first.
    """

    first_token: bool = False
    normalised: bool = False
    prompt: str = ""
    includes_prompt: bool = True
    longest: int | None = None
    lower_case: bool = False


def read_pooling(source: str, exact: str) -> Pooling:
    """The pooling of the checkpoint `source`, which resolved to `exact`. Refuses one that cannot be followed."""
    # The defaults take the mean, and every recorded figure rests on reading them at full length and unscaled.
    if hub.is_pinned(exact):
        return Pooling()
    try:
        return _described(source, exact)
    except (KeyError, TypeError, AttributeError) as error:
        raise refusal(source, f"its modules.json, or a file that goes with it, is malformed ({error!r})") from error


def refusal(source: str, cause: str) -> InputError:
    return InputError(f"{source} cannot be read as its makers trained it: {cause}. Choose another model.")


def _described(source: str, exact: str) -> Pooling:
    def settings(name: str) -> Any:
        path = hub.optional_file(exact, name)
        try:
            return Blob.open(path).json() if path else {}
        except ValueError as error:
            raise InputError(f"The {name} of {source} is damaged ({error}).") from error

    if not (modules := settings("modules.json")):
        return Pooling()
    kinds = [_kind(module["type"]) for module in modules]
    if kinds not in _MODULES:
        raise refusal(source, f"its modules.json lists {', '.join(kinds)}, not {', '.join(_MODULES[-1])}")
    if modules[0]["path"]:
        raise refusal(source, f"its modules.json puts the transformer in {modules[0]['path']}")
    pooling_file = f"{modules[1]['path']}/config.json"
    if not (pooling := settings(pooling_file)):
        raise refusal(source, f"it has no {pooling_file}, which its modules.json names")
    if (modes := _modes(pooling)) not in (["mean"], ["cls"]):
        raise refusal(source, f"its {pooling_file} pools by {' and '.join(modes)}, not by mean or cls")
    model, reading = settings("config_sentence_transformers.json"), settings("sentence_bert_config.json")
    if model.get("truncate_dim"):
        raise refusal(source, "its config_sentence_transformers.json cuts the vector short (truncate_dim)")
    longest = reading.get("max_seq_length") or settings("tokenizer_config.json").get("model_max_length")
    return Pooling(
        first_token=modes == ["cls"],
        normalised="Normalize" in kinds,
        prompt=model["prompts"][name] if (name := model.get("default_prompt_name")) else "",
        includes_prompt=pooling.get("include_prompt", True),
        longest=longest and int(longest),
        lower_case=reading.get("do_lower_case", False),
    )


def _kind(module: str) -> str:
    """The name of a class of sentence-transformers, which moves them between releases, or else the whole path."""
    return module.rpartition(".")[2] if module.startswith("sentence_transformers.") else module


def _modes(pooling: dict[str, Any]) -> list[str]:
    """The modes that are asked for: by name, or in older files by one switch for each."""
    if named := pooling.get("pooling_mode"):
        return [named] if isinstance(named, str) else named
    switches = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if on and "pooling_mode_" in key]
    return [_OLD_MODES.get(switch, switch) for switch in switches] or ["mean"]
