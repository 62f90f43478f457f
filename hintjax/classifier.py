"""Lets a HintClassifier that 0.1.0 pickled be loaded. Such a pickle names this module first, and then two more."""

import dataclasses
import sys
from typing import Any, NamedTuple

from hintjax import predictor
from hintjax.estimators.classifier import HintClassifier
from hintjax.files import Blob
from hintjax.model.settings import TransformerSettings
from hintjax.workdir import format_1

__all__ = ["HintClassifier"]

sys.modules["hintjax.runtime.trained"] = sys.modules["hintjax.runtime.pretrained"] = sys.modules[__name__]


class Pretrained(NamedTuple):
    settings: TransformerSettings
    tokenizer: str


class TrainedModel:
    """Turns into today's as it is unpickled."""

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
        kept = {name: state[name] for name in ("vocabulary", "variables", "columns", "class_values", "trained_on")}
        config, target = format_1.config_of(state["config"].to_dict()), format_1.target_of(state)
        model = predictor.TrainedModel(config=config, target=target, files=files, results=results, **kept)
        self.__class__, self.__dict__ = type(model), vars(model)  # type: ignore[assignment]
