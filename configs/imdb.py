"""IMDB film reviews (Maas et al., 2011).

python train.py --config=configs/imdb.py
python train.py --config=configs/imdb.py:paper --config.data.vectors=glove.840B.300d.zip
"""

from ml_collections import ConfigDict

from hintjax.config import recipe


def get_config(variant: str | None = None) -> ConfigDict:
    config = recipe(variant)
    config.data.source = "tfds:imdb_reviews"
    return config
