"""The accuracy table of VMASK (Chen and Ji, 2020). FOLDER must hold sst1, sst2 and subj, with their splits.

hintjax compare --config=vmask --data=FOLDER --config.data.vectors=glove.840B.300d.zip
"""

from typing import Any


def get_config() -> dict[str, Any]:
    methods: dict[str, dict[str, Any]] = {
        "base": {},
        "l2": {"train.weight_decay": 0.05},
        "L2X": {"model.mask": "l2x"},
        "IBA": {"model.mask": "iba"},
        "VMASK": {"model.mask": "vmask"},
    }
    return {
        "data": {
            "imdb": {"source": "tfds:imdb_reviews"},
            "sst1": {},
            "sst2": {},
            "yelp": {"source": "tfds:yelp_polarity_reviews"},
            "agnews": {"source": "tfds:ag_news_subset"},
            # One word, such as "who", often decides a question's class, so hiding words only adds noise.
            "trec": {"source": "tfds:trec", "model.word_dropout": 0.0},
            "subj": {},
        },
        "variants": {
            f"{model.upper()}-{name}": {"model.name": model, **settings}
            for model in ("cnn", "lstm", "bert")
            for name, settings in methods.items()
        },
        "seeds": range(5),
    }
