"""The runs on reviews and news that docs/results.md reports. FOLDER holds imdb, yelp, bbc and vectors.

hintjax compare --config=benchmarks/grids/long.py --data=FOLDER --out=benchmarks/results/long
"""

from typing import Any

from hintjax.config.files import run_config_file

GLOVE = "{data}/vectors/glove.300d.txt.gz"


def get_config() -> dict[str, Any]:
    variants = (
        run_config_file("hint_table4", "grids")["variants"] | run_config_file("hint_table10", "grids")["variants"]
    )
    variants["HINT as printed"]["data.vectors"] = GLOVE
    variants["HINT with MiniLM"] = {
        "model.encoder": "transformer",
        "model.pretrained": "sentence-transformers/all-MiniLM-L6-v2",
        "train.epochs": 1,
    }
    return {
        "data": {
            "imdb": {"config": "imdb", "data.vectors": GLOVE},
            "yelp": {"config": "yelp"},
            "bbc": {"config": "guardian"},
        },
        "variants": variants,
        "seeds": range(3),
        "faithfulness": True,
    }
