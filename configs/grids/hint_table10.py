"""HINT's ablations (Table 10), on the lstm recipe. The Guardian's articles must be in FOLDER/guardian.

hintjax compare --config=hint_table10 --data=FOLDER
"""

from typing import Any


def get_config() -> dict[str, Any]:
    return {
        "data": {name: {"config": name} for name in ("imdb", "yelp", "guardian")},
        "variants": {
            "HINT": {},
            "No Bayesian inference": {"model.topic_attention": "fixed"},
            "Uniform word weights": {"model.word_weights": "uniform"},
            "No Eq. 10": {"loss.orthogonality": 0.0},
            "No Eqs. 11 and 15": {"loss.uniqueness": 0.0, "loss.discrepancy": 0.0},
            "No graph": {"model.graph_layers": 0},
            "2 graph layers": {"model.graph_layers": 2},
            "4 graph layers": {"model.graph_layers": 4},
        },
        "seeds": range(5),
        "faithfulness": True,
    }
