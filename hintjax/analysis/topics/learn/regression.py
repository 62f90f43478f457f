"""A logistic regression that starts from the model's own chances, and so changes nothing without evidence.

    P(class | clause) ∝ (chance + ε) · exp(features · W)

An answer is a set of classes, and its likelihood is their summed probability. Sub-topics share their topic's weights.
The fit may also raise all of that to a power, which is then dropped. Answers that agree with the model go into that
power, and so move no other clause.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.special import softmax

_EPSILON = 0.05  # shared among the classes, so that a person can overrule a model that is sure
_TRAINED, _TONES = 0.5, 0.3  # the scales of those features, beside a unit vector
_POWER_PENALTY, _LEAST_POWER = 0.1, 0.25
_ITERATIONS = 80


def features(
    vectors: Float[np.ndarray, "clauses width"],
    trained: Float[np.ndarray, "clauses ids"],
    tones: Float[np.ndarray, "clauses 3"],
) -> Float[np.ndarray, "clauses features"]:
    return np.hstack([vectors, _TRAINED * trained, _TONES * tones], dtype=np.float32)


def corrected(
    chances: Float[np.ndarray, "clauses classes"],
    features: Float[np.ndarray, "clauses features"],
    weights: Float[np.ndarray, "features classes"],
) -> Float[np.ndarray, "clauses classes"]:
    return softmax(np.log(chances + _EPSILON / chances.shape[1]) + features @ weights, -1)


def restricted(chances: Float[np.ndarray, " classes"], allowed: Sequence[int]) -> Float[np.ndarray, " classes"]:
    """Returns the chances, given that the class is one of these."""
    own = np.zeros_like(chances)
    own[allowed] = chances[allowed] + 1e-3
    return own / own.sum()


def fit_weights(
    chances: Float[np.ndarray, "clauses classes"],
    features: Float[np.ndarray, "clauses features"],
    allowed: Bool[np.ndarray, "clauses classes"],
    worth: Float[np.ndarray, " clauses"],
    parents: Int[np.ndarray, " classes"],
    penalty: float,
) -> Float[np.ndarray, "features classes"]:
    """Returns the weights that make the `allowed` classes likeliest. Each clause counts by its `worth`."""
    from scipy.optimize import minimize  # slow to import

    siblings = np.equal.outer(parents, parents)
    values, vectors = np.linalg.eigh((siblings + np.eye(len(parents))) / 2)
    sharing = (vectors * np.sqrt(values) @ vectors.T).astype(np.float32)  # the root of the weights' prior covariance

    offsets, weight = np.log(chances + _EPSILON / len(parents)), worth[:, None].astype(np.float32)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        power, own = np.float32(flat[0]), flat[1:].reshape(features.shape[1], -1).astype(np.float32)
        found = softmax((1 + power) * offsets + features @ (own @ sharing), -1)
        likelihood = np.sum(found * allowed, -1, keepdims=True) + 1e-12
        slopes = weight * (found - found * allowed / likelihood)
        value = (penalty * np.sum(own**2) + _POWER_PENALTY * power**2) / 2 - np.sum(weight * np.log(likelihood))
        gradient = features.T @ slopes @ sharing + penalty * own
        return float(value), np.append(np.sum(slopes * offsets) + _POWER_PENALTY * power, gradient).astype(float)

    start, options = np.zeros(1 + features.shape[1] * len(parents)), {"maxiter": _ITERATIONS, "ftol": 1e-5}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    return best[1:].reshape(features.shape[1], -1) @ sharing / max(1 + best[0], _LEAST_POWER)
