"""What a run may use of the place where it is kept."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

from hintjax.data.targets import Calibration


class Checkpoint(NamedTuple):
    """`arrays` is a tree of NumPy arrays, and `progress` the loop's `Progress` as JSON."""

    step: int
    arrays: Any
    progress: Any

    @property
    def best_variables(self) -> Any:
        return {**self.arrays["best"], "constants": self.arrays.get("constants", {})}

    @property
    def calibration(self) -> Calibration:
        if "temperature" in self.progress:  # format 1 had classes alone
            return Calibration((self.progress["temperature"],))
        return Calibration(*map(tuple, self.progress["calibration"]))


class Session(Protocol):
    """Attributes:
    cache: A folder for what is dear to make again.
    logs: The folder for history.jsonl and TensorBoard's events. None on hosts that do not write.
    checkpoint: What to go on from.
    """

    cache: Path | None
    logs: Path | None
    checkpoint: Checkpoint | None

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Every host calls it."""

    def saved_steps(self) -> list[int]: ...
