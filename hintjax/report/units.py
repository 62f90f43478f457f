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


def rounded_parts(parts: Sequence[float], total: float, decimals: int = 2, quoted: Sequence[bool] = ()) -> list[float]:
    """Rounds the parts of `total` so that they make its rounded value: those nearest to rounding up do.

    Parts that are `quoted` elsewhere are rounded the usual way, unless the others cannot make up for that.
    """
    scaled = np.array(parts, np.float64) * 10**decimals
    whole = np.floor(scaled)
    missing = round(round(total, decimals) * 10**decimals - whole.sum())
    claims = scaled - whole
    claims += np.where(claims >= 0.5, 1, -1) * np.array(quoted or False)
    whole[np.argsort(-claims, kind="stable")[: max(missing, 0)]] += 1
    return (whole / 10**decimals).tolist()


@dataclasses.dataclass(frozen=True)
class Units:
    """How an impact, a gain or a cost is written.

    Attributes:
        scale: What the figure is multiplied by: 100 where it is a share of documents.
        name: "stars", "points" or "NPS points".
        outcome: What a gain or a cost moves, as in 'the share of “yes”'. Empty where outcomes have no good end.
        good_end: A sentence that says which end that is. Empty without labels.
        lowest_is_best: Whether a cost raises the outcome.
    """

    scale: float
    name: str
    decimals: int
    outcome: str
    good_end: str = ""
    lowest_is_best: bool = False

    @classmethod
    def of(cls, target: Target) -> "Units":
        units = cls(100, "points", 1, "") if target.in_shares else cls._of_numbers(target)
        if target.better is None:
            has_labels = target.has_one_class or not target.in_shares
            unordered = "The labels are taken to have no good end, so there are no costs."
            return dataclasses.replace(units, outcome="", good_end=unordered if has_labels else "")
        if not target.in_shares:
            return units
        worst, best = target.names[np.argmin(target.better)], target.names[np.argmax(target.better)]
        scored = f"a score from 0 (all “{worst}”) to 100 (all “{best}”)"
        outcome = f"the share of “{best}”" if len(target.names) == 2 else scored
        return dataclasses.replace(units, outcome=outcome, good_end=f"“{best}” is taken as the good end of the scale.")

    @classmethod
    def _of_numbers(cls, target: Target) -> "Units":
        turned = target.better is not None and target.better[0] < 0
        lowest, highest = (0, 10) if target.kind == "nps" else (target.values[0], target.values[-1])
        best, worst = (lowest, highest) if turned else (highest, lowest)
        good_end = f"{best:,.10g} is taken as the good end of the scale, and {worst:,.10g} as the bad."
        if target.kind == "nps":
            return cls(1, "NPS points", 1, "the NPS", good_end, turned)
        decimals = max(2 - int(np.floor(np.log10((highest - lowest) / 2 or 1))), 0)
        name = "stars" if lowest >= 0 and best == 5 and target.better else "points"
        return cls(1, name, decimals, "the mean rating", good_end, turned)

    def signed(self, value: float) -> str:
        return signed(value * self.scale, self.decimals)

    def figure(self, value: float) -> str:
        """With a sign only if it is negative, as in "0.31"."""
        return f"{value * self.scale:z,.{self.decimals}f}"

    def amount(self, value: float) -> str:
        """Without its sign, as in "0.31 stars"."""
        return f"{self.figure(abs(value))} {self.name}"

    def interval(self, estimate: Estimate, sign: int = 1) -> str:
        """As in "0.25 to 0.37". With a `sign` of -1, a fall reads as a size."""
        return " to ".join(map(self.figure, sorted(sign * end for end in (estimate["low"], estimate["high"]))))

    def sized(self, estimate: Estimate) -> str:
        """As in "0.31 stars (0.25 to 0.37)"."""
        return f"{self.figure(estimate['value'])} {self.name} ({self.interval(estimate)})"

    def loss(self, amount: str) -> str:
        """What a cost of this amount does, as in "takes 0.31 stars off the mean rating"."""
        return f"adds {amount} to {self.outcome}" if self.lowest_is_best else f"takes {amount} off {self.outcome}"
