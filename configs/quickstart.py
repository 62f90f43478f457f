"""A first run, on a made-up survey that comes with the package.

python train.py --config=configs/quickstart.py
python train.py --config=configs/quickstart.py:lstm     # the paper's network, on the `demo` extra's IMDB reviews
"""

from ml_collections import ConfigDict

from hintjax.config import recipe


def get_config(variant: str | None = None) -> ConfigDict:
    config = recipe(variant or "pretrained")
    if config.recipe == "pretrained":
        config.data.source, config.data.target = "example", "rating"
        return config
    config.data.source, config.model.topics = "demo", 30  # an encoder that is trained needs more text
    if config.recipe == "finetuned":
        config.data.max_documents = 1_000
    else:
        config.data.max_documents, config.train.epochs = 10_000, 2
    return config
