"""What a model predicts: a class, a rating, tags, or nothing. No code outside this package assumes which.

To add a target, write a file with a subclass of `Target`, and list it in `TARGETS`.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

from hintjax.data.records import Label
from hintjax.data.targets.classes import Classes
from hintjax.data.targets.nps import Nps
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, Target
from hintjax.data.targets.rating import Rating
from hintjax.data.targets.tags import Tags
from hintjax.data.targets.unlabelled import NoTarget
from hintjax.errors import InputError

TARGETS: dict[str, type[Target]] = {target.kind: target for target in (Classes, Rating, Nps, Tags, NoTarget)}


def target_of(kind: str) -> type[Target]:
    """The target that `data.target` names."""
    if kind not in TARGETS:
        raise InputError(f"data.target must be {' or '.join(TARGETS)}, not {kind!r}.")
    return TARGETS[kind]


def fit_target(kind: str, names: Sequence[str], labels: Sequence[Label], order: str | None = None) -> Target:
    """The uncalibrated target of these training labels. `order` names classes from worst to best, with commas."""
    return target_of(kind).fit(tuple(names), labels, order)


def saved_target(target: Target) -> dict[str, Any]:
    """The target as a manifest holds it."""
    return {"kind": target.kind, **dataclasses.asdict(target)}


def load_target(saved: dict[str, Any]) -> Target:
    """The inverse of `saved_target`."""
    calibration = Calibration(*map(tuple, saved["calibration"]))
    better = None if saved["better"] is None else tuple(saved["better"])
    names, prior, values = tuple(saved["names"]), tuple(saved["prior"]), tuple(saved["values"])
    return TARGETS[saved["kind"]](names, prior, calibration, better, values, saved["spread"])
