"""The modules that the pickles of releases 0.1.0 and 0.2.0 name, and where their classes are now.

Pickle imports a module by its name, so an import hook stands in for each of them. Importing this costs nothing.
"""

import importlib.abc
import importlib.machinery
import pkgutil
import types
from typing import Any

_OLD = "hintjax.workdir.migrations.pickles"
_NOW = {
    "hintjax.classifier": {"HintClassifier": "hintjax:HintClassifier"},
    "hintjax.runtime.trained": {"TrainedModel": f"{_OLD}:FirstModel"},
    "hintjax.runtime.pretrained": {"Pretrained": f"{_OLD}:Pretrained"},
    "hintjax.estimators.classifier": {"HintClassifier": "hintjax:HintClassifier"},
    "hintjax.estimators.regressor": {"HintRegressor": "hintjax:HintRegressor"},
    "hintjax.estimators.topics": {"HintTopics": "hintjax:HintTopics"},
    "hintjax.predictor": {"TrainedModel": f"{_OLD}:SecondModel"},
    "hintjax.targets.protocol": {"Calibration": "hintjax.data.targets:Calibration"},
    "hintjax.targets.classes": {"Classes": "hintjax.data.targets.classes:Classes"},
    "hintjax.targets.rating": {"Rating": "hintjax.data.targets.rating:Rating"},
    "hintjax.targets.tags": {"Tags": "hintjax.data.targets.tags:Tags"},
    "hintjax.targets.unlabelled": {"NoTarget": "hintjax.data.targets.unlabelled:NoTarget"},
    "hintjax.report.notebook": {
        "Explanation": "hintjax.report.page.notebook:Explanation",
        "Explanations": "hintjax.report.page.notebook:Explanations",
        "TopicList": "hintjax.report.page.notebook:TopicList",
        "Topics": "hintjax.report.page.notebook:TopicList",
    },
}


class OldModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        is_old = any(f"{old}.".startswith(f"{name}.") for old in _NOW)
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_old else None

    def exec_module(self, module: types.ModuleType) -> None:
        for name, place in _NOW.get(module.__name__, {}).items():
            setattr(module, name, pkgutil.resolve_name(place))
