"""A first run, on IMDB reviews that the `demo` extra installs.

python train.py --config=configs/quickstart.py
python train.py --config=configs/quickstart.py:lstm     # trains its own encoder, on more reviews
"""

from pathlib import Path

from ml_collections import ConfigDict

from hintjax.config import recipe


def get_config(variant: str | None = None) -> ConfigDict:
    config = recipe(variant or "pretrained")
    config.data.source = "demo"
    if config.recipe in ("lstm", "paper"):
        config.data.max_documents = 10_000
        config.train.epochs = 2
    else:  # as many as two cores can read in under five minutes
        processor = Path("/proc/cpuinfo")
        has_bfloat16 = processor.exists() and "avx512_bf16" in processor.read_text(encoding="utf-8")
        config.data.max_documents = 4_000 if has_bfloat16 else 1_000
    if config.recipe != "pretrained":  # which finds the number by itself
        config.model.topics = 30
    return config
