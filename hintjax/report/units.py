"""Figures in the analyst's units: stars, points and percentages."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from hintjax.data.targets import Target
from hintjax.data.targets.metrics import Estimate


def percent(share: float) -> str:
    """Only none is "0%", and only all is "100%"."""
    if 0 < share < 0.0095:
        return "<0.1%" if share < 0.0005 else f"{share:.1%}"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def signed(value: float, decimals: int = 2) -> str:
    """What rounds to nothing has no sign."""
    return f"{value:+,.{decimals}f}" if round(value, decimals) else f"{0:.{decimals}f}"


def rounded_parts(parts: Sequence[float], total: float, decimals: int = 2) -> list[float]:
    """Rounds the parts of `total` so that they make its rounded value: those nearest to rounding up do."""
    scaled = np.array(parts, np.float64) * 10**decimals
    whole = np.floor(scaled)
    missing = round(round(total, decimals) * 10**decimals - whole.sum())
    whole[np.argsort(whole - scaled, kind="stable")[: max(missing, 0)]] += 1
    return (whole / 10**decimals).tolist()


@dataclasses.dataclass(frozen=True)
class Units:
    """How an impact, a gain or a cost is written.

    Attributes:
        scale: What the figure is multiplied by: 100 where it is a share of documents.
        name: "stars", "points" or "NPS points".
        outcome: What a gain or a cost moves, as in 'the share of “yes”'. Empty where outcomes have no order.
    """

    scale: float
    name: str
    decimals: int
    outcome: str

    @classmethod
    def of(cls, target: Target) -> "Units":
        if target.kind == "nps":
            return cls(1, "NPS points", 1, "the NPS")
        if not target.in_shares:
            lowest, highest = target.values[0], target.values[-1]
            decimals = max(2 - int(np.floor(np.log10((highest - lowest) / 2 or 1))), 0)
            return cls(1, "stars" if lowest >= 0 and highest == 5 else "points", decimals, "the mean rating")
        if target.better is None:
            return cls(100, "points", 1, "")
        worst, best = target.names[np.argmin(target.better)], target.names[np.argmax(target.better)]
        if len(target.names) == 2:
            return cls(100, "points", 1, f"the share of “{best}”")
        return cls(100, "points", 1, f"a score from 0 (all “{worst}”) to 100 (all “{best}”)")

    def signed(self, value: float) -> str:
        return signed(value * self.scale, self.decimals)

    def amount(self, value: float) -> str:
        """Without its sign, as in "0.31 stars"."""
        return f"{abs(value) * self.scale:,.{self.decimals}f} {self.name}"

    def interval(self, estimate: Estimate, sign: int = 1) -> str:
        """As in "0.25 to 0.37". With a `sign` of -1, a cost reads as a size."""
        low, high = sorted(sign * self.scale * bound for bound in (estimate["low"], estimate["high"]))
        return f"{low:z,.{self.decimals}f} to {high:z,.{self.decimals}f}"
