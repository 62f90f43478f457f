"""What a model predicts: a class, a rating, tags, or nothing. No code outside this package assumes which."""

from collections.abc import Sequence

from hintjax.data import Label
from hintjax.data.targets.classes import Classes
from hintjax.data.targets.protocol import Calibration, Labels, Outcome, SavedTarget, Target
from hintjax.data.targets.rating import Rating
from hintjax.data.targets.tags import Tags
from hintjax.data.targets.unlabelled import NoTarget

_TARGETS: dict[str, type[Target]] = {target.kind: target for target in (Classes, Rating, Tags, NoTarget)}


def fit_target(kind: str, names: Sequence[str], labels: Sequence[Label], order: str | None = None) -> Target:
    """The uncalibrated target of these training labels. `order` names classes from worst to best, with commas."""
    return _TARGETS[kind].fit(tuple(names), labels, order)


def load_target(saved: SavedTarget) -> Target:
    """The inverse of `Target.saved`."""
    calibration = Calibration(*map(tuple, saved["calibration"]))
    better = None if saved["better"] is None else tuple(saved["better"])
    names, prior, values = tuple(saved["names"]), tuple(saved["prior"]), tuple(saved["values"])
    return _TARGETS[saved["kind"]](names, prior, calibration, better, values, saved["spread"])
