"""Small models with random weights, and documents of random words."""

import functools

import jax
import numpy as np

from hintjax.data.targets import Calibration, Classes
from hintjax.families import family_of
from hintjax.families.trained import TrainedModel
from hintjax.model import Hint
from hintjax.model.batching.packing import pack
from hintjax.text.documents import Documents
from hintjax.text.vocabulary import Vocabulary
from tests.reviews import lstm_config

WORDS = ("<padding>", "<unknown>", "the", *(f"w{number}" for number in range(27)))
documents_of = Documents.of_ids
NO_NOISE = dict.fromkeys(
    [f"model__{key}" for key in ("dropout", "word_dropout", "vector_dropout", "sentence_dropout", "topic_noise")], 0.0
)


@functools.cache
def random_model(variant=None, **changes):
    """Biases and batch statistics are random too, so that no test passes because they are zero."""
    config, rng = lstm_config(variant, **changes), np.random.default_rng(0)
    constants = {"word_weights": np.float32([0, 0, 0, *rng.uniform(1, 4, len(WORDS) - 3)])}
    if config.model.topic_vectors != "encoder":
        constants["topic_vectors"] = rng.normal(0, 0.4, (len(WORDS), 6)).astype(np.float32)
    target = Classes(("a", "b", "c"), (0.5, 0.3, 0.2), Calibration((1.7 if config.train.calibrate else 1.0,)))
    family = family_of(config)(config, Vocabulary(WORDS), target, None, {})
    settings = family.settings_for({"params": {"vectors": np.zeros((len(WORDS), 10))}, "constants": constants})
    shapes = jax.eval_shape(Hint(settings).init, jax.random.key(0), pack(documents_of([])))
    variables = {
        "params": jax.tree.map(lambda leaf: np.float32(rng.normal(0, 0.4, leaf.shape)), shapes["params"]),
        "batch_stats": jax.tree.map(
            lambda leaf: np.float32(rng.uniform(0.3, 1, leaf.shape)), shapes.get("batch_stats", {})
        ),
        "constants": constants,
    }
    return TrainedModel(config, Vocabulary(WORDS), target, variables)


def random_documents(count, seed=0, longest=20):
    rng = np.random.default_rng(seed)
    return [
        [rng.integers(1, len(WORDS), rng.integers(1, longest)).tolist() for _ in range(rng.integers(1, 5))]
        for _ in range(count)
    ]
