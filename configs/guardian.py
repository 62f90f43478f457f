"""News articles by section. The Guardian News Dataset is on Kaggle, and must be downloaded by hand.

python train.py --config=configs/guardian.py --data=guardian:combined_filtered.csv
"""

from ml_collections import ConfigDict

from hintjax.config import recipe


def get_config(variant: str | None = None) -> ConfigDict:
    config = recipe(variant)
    config.model.topics = 30
    if variant == "paper":
        config.data.read_sentences = 18
    return config
