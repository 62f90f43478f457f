"""The runs on sets of single sentences that docs/results.md reports. FOLDER holds the five sets and vectors.

hintjax compare --config=benchmarks/grids/short.py --data=FOLDER --out=benchmarks/results/short
"""

from typing import Any

from hintjax.config.files import run_config_file


def get_config() -> dict[str, Any]:
    grid = run_config_file("vmask", "grids")
    variants = grid["variants"]
    for name in ("BERT-base", "BERT-l2", "BERT-L2X", "BERT-IBA", "BERT-VMASK"):
        variants[name]["train.epochs"] = 1
    minilm = {"model.encoder": "transformer", "model.pretrained": "sentence-transformers/all-MiniLM-L6-v2"}
    roberta = {"model.pretrained": "FacebookAI/roberta-base"}
    vectors = {"data.vectors": "{data}/vectors/glove.300d.txt.gz"}
    return {
        "data": {
            name: vectors | {key: value for key, value in grid["data"][name].items() if key != "source"}
            for name in ("sst1", "sst2", "agnews", "trec", "subj")
        },
        "variants": {
            **variants,
            "Linear": {"model.name": "linear"},
            "HINT": {},
            "HINT with MiniLM": minilm,
            # A batch of single sentences fits in memory, so the backward pass need not compute it again.
            "HINT finetuned": {"config": ":finetuned", "model.chunk_pieces": 4096, **roberta},
        },
        "seeds": range(3),
    }
