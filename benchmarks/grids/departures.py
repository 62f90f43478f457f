"""The paper recipe on IMDB, with each of its departures from the paper undone. FOLDER holds imdb and vectors.

hintjax compare --config=benchmarks/grids/departures.py --data=FOLDER --out=benchmarks/results/departures
"""

from typing import Any

_UNDONE: dict[str, dict[str, Any]] = {
    "Dense Adam": {"train.lazy_vectors": False},
    "Dropout for the topics": {"model.topic_vector_dropout": 0.4},
    "GloVe as it is": {"data.rescale_vectors": False},
    "Shuffled batches": {"train.balance_lengths": False},
}


def get_config() -> dict[str, Any]:
    all_four = {key: value for settings in _UNDONE.values() for key, value in settings.items()}
    # The authors' code reads 50 sentences. The linear model shows cheaply what the other 40 are worth.
    linear = {f"Linear, {n} sentences": {"model.name": "linear", "data.read_sentences": n} for n in (10, 50)}
    return {
        "data": {
            "imdb": {"config": "imdb:paper", "data.vectors": "{data}/vectors/glove.300d.txt.gz", "train.patience": 5}
        },
        "variants": {
            "HINT as printed": {},
            "All four": all_four,
            **_UNDONE,
            "50 sentences": {"data.read_sentences": 50},
            **linear,
        },
        "seeds": range(3),
    }
