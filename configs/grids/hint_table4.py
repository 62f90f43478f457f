"""HINT's Table 4 and Figure 4. The Guardian's articles must be in FOLDER/guardian, as train and test tables.

hintjax compare --config=hint_table4 --data=FOLDER --config.data.vectors=glove.840B.300d.zip
"""

from typing import Any


def get_config() -> dict[str, Any]:
    return {
        "data": {name: {"config": name} for name in ("imdb", "yelp", "guardian")},
        "variants": {
            "HINT": {},
            "HINT as printed": {"config": ":paper"},
            "Linear": {"model.name": "linear"},
            "CNN": {"model.name": "cnn"},
            "LSTM": {"model.name": "lstm", "model.pooling": "mean"},
            "LSTM-att": {"model.name": "lstm_attention"},
            "HAN": {"model.name": "han"},
            "BERT": {"model.name": "bert"},
            "Scholar": {"model.name": "scholar"},
            "VMASK-BERT": {"model.name": "bert", "model.mask": "vmask"},
            "VMASK-LSTM": {"model.name": "lstm", "model.mask": "vmask"},
        },
        "seeds": range(5),
    }
