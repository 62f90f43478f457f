"""Gradients of Eqs. 15 and 17 derived by hand, and the paper's approximation to one (Eq. 14).

docs/model.md has the steps.
W is the decoder, with a row for each topic; G = W W^T; g is a document's topic occurrence; P = g g^T.
"""

import numpy as np
from jaxtyping import Float

from hintjax.model.regularisers import ALPHA, EPSILON, OCCURRENCE_FLOOR

_Matrix = Float[np.ndarray, "topics width"]
_Occurrence = Float[np.ndarray, " topics"]


def discrepancy_gradients(decoder: _Matrix, occurrence: _Occurrence) -> tuple[_Matrix, _Occurrence]:
    """With D = 1 - P * G and R = ||D||: dR/dW = -2 (D * P) W / R and dR/dg = -2 (D * G) g / R."""
    gram, pairs = decoder @ decoder.T, np.outer(occurrence, occurrence)
    residual = 1 - pairs * gram
    slope = -2 * residual / np.sqrt(np.sum(residual**2) + EPSILON)
    return (slope * pairs) @ decoder, (slope * gram) @ occurrence


def combined_gradients(decoder: _Matrix, occurrence: _Occurrence) -> tuple[_Matrix, _Occurrence]:
    """With E = G - alpha I - (1 - alpha) / P and R = ||E||: dR/dW = 2 E W / R and
    dR/dg = 2 (1 - alpha) (E (1 / g)) / (g^2 R), or zero where g is at its floor."""
    inverse = 1 / np.maximum(occurrence, OCCURRENCE_FLOOR)
    residual = decoder @ decoder.T - ALPHA * np.eye(len(decoder)) - (1 - ALPHA) * np.outer(inverse, inverse)
    slope = 2 * residual / np.sqrt(np.sum(residual**2) + EPSILON)
    return slope @ decoder, (1 - ALPHA) * (slope @ inverse) * inverse**2 * (occurrence > OCCURRENCE_FLOOR)


def through_unit_rows(matrix: _Matrix, gradient: _Matrix) -> _Matrix:
    """From the gradient at u = w / |w| to that at w: (I - u u^T) / |w|, row by row."""
    length = np.linalg.norm(matrix, axis=1, keepdims=True)
    return (gradient - matrix * np.sum(matrix * gradient, axis=1, keepdims=True) / length**2) / length


def through_mixtures(
    mixture: Float[np.ndarray, "sentences topics"], inputs: Float[np.ndarray, "sentences width"], gradient: _Occurrence
) -> _Matrix:
    """From the gradient at g = mean_i softmax(W x_i) to that at W: mean_i (z_i * (dg - z_i . dg)) x_i^T."""
    return (mixture * (gradient - (mixture @ gradient)[:, None])).T @ inputs / len(inputs)


def equation_14(
    encoder: _Matrix, inputs: Float[np.ndarray, "sentences width"], occurrence: _Occurrence, a: int, b: int
) -> Float[np.ndarray, " width"]:
    """The paper's gradient of disc(a, b) at topic a: -2 g_b (W_a . W_b) mean_i x_i."""
    return -2 * occurrence[b] * (encoder[a] @ encoder[b]) * inputs.mean(0)
