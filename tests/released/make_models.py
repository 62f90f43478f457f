"""Saves a tiny model of each kind of storage, with its outputs. Run it once for each new format, never for an old one.

python -m tests.released.make_models
"""

import json
import tempfile
from pathlib import Path

import hintjax
from hintjax.runtime.storage import FORMAT
from tests.reviews import TINY, make_reviews
from tests.tiny_bert import write_tiny_bert

KINDS = {
    "hint": {},
    "bert-vmask": {"model.name": "bert", "model.mask": "vmask", "train.pretrained_learning_rate": 0.005},
    "linear": {"model.name": "linear"},
}
TEXTS = ["The waiter and the porter were awful. There was a sofa.", "The soup was lovely, Zoë!", ""]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        bert = write_tiny_bert(Path(temporary))
        for kind, settings in KINDS.items():
            folder = Path(__file__).parent / f"format-{FORMAT}" / kind
            config = TINY | settings | {"report.examples": 1, "model.pretrained": str(bert)}
            model = hintjax.HintClassifier(config=config).fit(*make_reviews(200))
            model._model.config.model.pretrained, model._model.report = "tiny-bert", None
            model.save(folder)
            (folder / ".hintjax.lock").unlink(missing_ok=True)
            (folder / "expected.json").write_text(json.dumps(model.explain(TEXTS)) + "\n")
