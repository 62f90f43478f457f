"""What is taken out of a sentence's vector so that its subject is left: its names, and its tone."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from jaxtyping import Float

from hintjax.analysis.topics.find.names import Names
from hintjax.text.documents import Documents
from hintjax.text.vectors import unit

_REDUCED = 96
_WHITENING = 0.4
_COMMON_NAME = 0.004  # the variance that names must bring to a direction for all of it to go
_IS_TONE = 0.25


@dataclasses.dataclass(frozen=True)
class Lens:
    """Maps an encoder's vectors to those of subjects.

    Attributes:
        removed: Orthonormal directions that tell tone, or one common name from another.
        basis: The principal directions of what is left.
        scales: They shrink the strongest of those, which would otherwise decide every neighbourhood.
        spare: A unit vector that is orthogonal to the basis.
    """

    names: Names
    mean: Float[np.ndarray, " width"]
    removed: Float[np.ndarray, "removed width"]
    basis: Float[np.ndarray, "reduced width"]
    scales: Float[np.ndarray, " reduced"]
    spare: Float[np.ndarray, " width"]

    @classmethod
    def of(
        cls,
        vectors: Float[np.ndarray, "sentences width"],
        documents: Documents,
        names: Names,
        tones: Float[np.ndarray, "tones 3 width"],
        labels: Float[np.ndarray, "sentences outputs"],
    ) -> "Lens":
        """`vectors` are unit. `tones` holds subjects praised, criticised and only named."""
        spread, directions = _principal(names.within(documents))
        common = directions[spread > _COMMON_NAME]
        if len(names.words):  # every name becomes the average one, so that routes make one topic, and not none
            names = names._replace(effects=names.effects - names.effects.mean(0))
        vectors = vectors - names.within(documents)
        mean = vectors.mean(0)
        removed = np.linalg.qr(np.concatenate([common, _tone(vectors - mean, tones, labels)]).T)[0].T.astype(np.float32)
        spread, directions = _principal(_without(vectors - mean, removed))
        kept = min(_REDUCED, len(mean) - 1)
        scales = (spread[:kept] + spread.mean() + 1e-9) ** (-_WHITENING / 2)
        return cls(names, mean, removed, directions[:kept], scales, directions[kept])

    def arrays(self) -> dict[str, np.ndarray]:
        own = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)[1:]}
        return own | {"name_words": self.names.words, "name_effects": self.names.effects}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Lens":
        names = Names(np.asarray(arrays["name_words"]), np.asarray(arrays["name_effects"]))
        return cls(names, *(np.asarray(arrays[field.name]) for field in dataclasses.fields(cls)[1:]))

    def look(
        self, vectors: Float[np.ndarray, "sentences width"], documents: Documents
    ) -> Float[np.ndarray, "sentences width"]:
        return _without(unit(vectors) - self.names.within(documents) - self.mean, self.removed)

    def reduce(self, seen: Float[np.ndarray, "n width"]) -> Float[np.ndarray, "n reduced"]:
        return unit(seen @ self.basis.T * self.scales)


def _without(
    vectors: Float[np.ndarray, "n width"], directions: Float[np.ndarray, "removed width"]
) -> Float[np.ndarray, "n width"]:
    return unit(vectors - vectors @ directions.T @ directions)


def _principal(
    vectors: Float[np.ndarray, "n width"],
) -> tuple[Float[np.ndarray, " width"], Float[np.ndarray, "width width"]]:
    """Variances and their directions, the largest first."""
    centred = vectors - vectors.mean(0)
    spread, directions = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(vectors))
    return np.maximum(spread[::-1], 0).astype(np.float32), np.ascontiguousarray(directions.T[::-1], np.float32)


def _tone(
    centred: Float[np.ndarray, "sentences width"],
    tones: Float[np.ndarray, "tones 3 width"],
    labels: Float[np.ndarray, "sentences outputs"],
) -> Float[np.ndarray, "directions width"]:
    """From praise to criticism, and the labels' own direction if it is much the same. Labels may be subjects."""
    tone = unit((tones[:, 0] - tones[:, 1]).mean(0))
    found = [tone]
    labelled = ~np.isnan(labels).any(-1)
    if labels.size and labelled.any():
        by_output = unit((labels[labelled] - labels[labelled].mean(0)).T @ centred[labelled])
        closest = by_output[np.abs(by_output @ tone).argmax()]
        found += [closest] if abs(closest @ tone) > _IS_TONE else []
    return np.array(found).reshape(-1, len(tone))
