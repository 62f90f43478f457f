"""Yelp reviews, sampled to the size of the HINT paper's set.

python train.py --config=configs/yelp.py                      # all kinds of business, from TensorFlow Datasets
python train.py --config=configs/yelp.py --data=yelp:FOLDER   # patient reviews, from the Yelp Open Dataset
python train.py --config=configs/yelp.py:paper --config.data.vectors=glove.840B.300d.zip
"""

from ml_collections import ConfigDict

from hintjax.config import recipe


def get_config(variant: str | None = None) -> ConfigDict:
    config = recipe(variant)
    config.data.source = "tfds:yelp_polarity_reviews"
    config.data.max_documents = 140_000
    config.data.max_test_documents = 20_000
    return config
