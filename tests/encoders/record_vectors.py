"""Records the vectors that sentence-transformers gives, for test_pooling.py. They are from its release 6.3.0.

python -m tests.encoders.record_vectors     # needs the bench extra and the hub
"""

import tempfile
from pathlib import Path

import numpy as np

from hintjax.encoders import hub
from tests.tiny_bert import write_sentence_bert

RECORDED = Path(__file__).with_name("recorded_vectors.npz")
TEXTS = ["The waiter was SLOW, and there were flies!", "Bad.", "Ürün çok güzel ama kargo geç geldi"]

_PROMPTS = {"prompts": {"query": "there was ", "document": "and, "}}
_PROMPTED = _PROMPTS | {"default_prompt_name": "document"}
_CLS = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
KINDS = {
    "no modules": {"modules": (), "pooling": _CLS},
    "mean": {"pooling": {"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}},
    "mean, normalised": {"modules": ("Transformer", "Pooling", "Normalize")},
    "cls": {"pooling": _CLS},
    "cls by name": {"pooling": {"pooling_mode": "cls"}},
    "as bge": {"modules": ("Transformer", "Pooling", "Normalize"), "pooling": _CLS, "reading": {"do_lower_case": True}},
    "prompts with no default": {"model": _PROMPTS, "pooling": {"include_prompt": False}},
    "prompt": {"model": _PROMPTED},
    "prompt, cls": {"model": _PROMPTED, "pooling": _CLS},
    "prompt left out": {"model": _PROMPTED, "pooling": {"include_prompt": False}},
    "short, with a prompt": {"model": _PROMPTED, "reading": {"max_seq_length": 12}},
    "short by its tokenizer": {"tokenizer": {"model_max_length": 9}},
    "cased": {"cased": True},
    "cased, but lowered": {"cased": True, "reading": {"do_lower_case": True}},
}


def main():
    from sentence_transformers import SentenceTransformer

    vectors = {}
    for kind, files in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            model = SentenceTransformer(str(write_sentence_bert(Path(folder), **files)), device="cpu")
            vectors[kind] = model.encode(TEXTS)
    for name, revision in hub.PINNED.items():
        model = SentenceTransformer(name, revision=revision, device="cpu")
        vectors[name] = model.encode(TEXTS, prompt="query: " if name == hub.E5 else None)
    np.savez_compressed(RECORDED, **vectors)


if __name__ == "__main__":
    main()
