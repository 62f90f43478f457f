"""The models inside the pickles of releases 0.1.0 and 0.2.0. Each fills in a `Fitted` from what was pickled."""

import dataclasses
from pathlib import Path
from typing import Any, NamedTuple

from hintjax.config.keys import from_saved
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob
from hintjax.model.settings import TransformerSettings
from hintjax.workdir.manifest import digest
from hintjax.workdir.migrations import format_1
from hintjax.workdir.results import Fitted, StoredResults

_UNCHANGED = ("vocabulary", "variables", "columns", "class_values", "trained_on")


class Pretrained(NamedTuple):
    settings: TransformerSettings
    tokenizer: str


class FirstModel(Fitted):
    def __setstate__(self, state: dict[str, Any]) -> None:
        files, results = {}, {}
        if pretrained := state["pretrained"]:
            files["transformer.json"] = Blob.of_json(dataclasses.asdict(pretrained.settings))
            files["tokenizer.json"] = Blob(pretrained.tokenizer.encode())
        for name in ("topics", "words", "metrics"):
            if state[name] is not None:
                results[f"{name}.json"] = Blob.of_json(state[name])
        if state["report"] is not None:
            results["report.html"] = Blob(state["report"].encode())
        config, target = format_1.config_of(state["config"].to_dict()), format_1.target_of(state)
        _fill(self, 1, state, results, config=config, target=target, files=files)


class SecondModel(Fitted):
    def __setstate__(self, state: dict[str, Any]) -> None:
        config = from_saved(state["config"].to_dict())
        _fill(self, 2, state, state["results"], config=config, target=state["target"], files=state["files"])


def _fill(old: Any, format: int, state: dict[str, Any], results: dict[str, Blob], **fields: Any) -> None:
    model = TrainedModel(**fields, **{name: state[name] for name in _UNCHANGED})
    digests = {name: digest(file) for name, file in results.items()}
    vars(old).update(model=model, results=StoredResults(model, results, digests, Path(), format))
