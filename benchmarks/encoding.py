"""Times the frozen encoders on a CPU, in turns with PyTorch, sentence-transformers and ONNX Runtime.

python benchmarks/encoding.py [--data=SOURCE]     # needs the bench and demo extras, the hub and an idle machine

All get the same distinct sentences and the same cores. Only "as shipped" includes cutting text into pieces. The
others' batches are sorted by length, which is their fastest arrangement.
"""

import argparse
import copy
import functools
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
import sentence_transformers
import torch
import transformers

from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.data import read_corpus
from hintjax.encoders import hub
from hintjax.encoders.frozen.choice import fastest_precision
from hintjax.encoders.frozen.group import Encoders
from hintjax.files import write_json
from hintjax.text.documents import Documents
from hintjax.text.reader import TextReader
from hintjax.text.vocabulary import Vocabulary
from hintjax.training.compute.process import start_jax

_BATCH, _DEPTH, _WIDTH, _HIDDEN = 32, 8, 384, 1536
_PRECISIONS = ("float32", "bfloat16")
_PEAK_SHAPES = ((2048, 2048, 2048), (4096, _WIDTH, _HIDDEN))
_ONNX, _ONNX_FILES = "Xenova/all-MiniLM-L6-v2", {"float32": "onnx/model.onnx", "int8": "onnx/model_quantized.onnx"}
_THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Task = Callable[[], np.ndarray]
Inputs = dict[str, np.ndarray]


class System(NamedTuple):
    """`task` gives the sentences' vectors, which should equal those of the system named `reference`."""

    task: Task
    reference: str | None = None


def encoders(name: str, precision: str, topics: str | None = None, layers: int | None = None) -> Encoders:
    keys = {"pretrained": name, "topic_encoder": topics or name, "precision": precision, "encoder_layers": layers}
    return Encoders.choose(update(recipe("pretrained"), {f"model.{key}": value for key, value in keys.items()}), ())


def reader_of(chosen: Encoders) -> TextReader:
    return TextReader(recipe("pretrained"), chosen.tokenizer, chosen.positions)


def read(reader: TextReader, texts: list[str]) -> Documents:
    return Vocabulary(("", "")).encode_all(map(reader, texts))


def sentences_of(source: str, count: int, reader: TextReader) -> list[str]:
    """Distinct sentences, each of which is still one sentence when it is read alone."""
    found: dict[bytes, str] = {}
    for record in read_corpus(source, max_documents=count, max_test_documents=10).train:
        for start, end in reader(record.text).sentence_spans.tolist():
            alone = reader(record.text[start:end])
            if alone.pieces is not None and len(alone.sentence_lengths) == 1:
                found[alone.pieces.ids.tobytes()] = record.text[start:end]
        if len(found) >= count:
            break
    return list(found.values())[:count]


def padded_task(forward: Callable[[Inputs], np.ndarray], documents: Documents, prefix: list[int]) -> Task:
    """The mean of `forward`'s states, over padded batches of the very pieces that hintjax reads."""
    assert documents.pieces is not None
    opening, closing = documents.pieces.marks
    own = np.split(documents.pieces.ids, documents.pieces.starts[documents.sentence_starts][1:-1])
    sequences = [[opening, *prefix, *ids, closing] for ids in own]
    order, batches = np.argsort(list(map(len, sequences))), []
    for start in range(0, len(order), _BATCH):
        chosen = [sequences[number] for number in order[start : start + _BATCH]]
        ids = np.array([each + [0] * (len(chosen[-1]) - len(each)) for each in chosen], np.int64)
        batches.append({"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64), "token_type_ids": 0 * ids})

    def mean(batch: Inputs) -> np.ndarray:
        mask = batch["attention_mask"].astype(np.float32)
        return ((mask / mask.sum(1, keepdims=True))[:, None] @ forward(batch))[:, 0]

    return lambda: np.concatenate([mean(batch) for batch in batches])[np.argsort(order)]


def torch_forward(model: Any, precision: str) -> Callable[[Inputs], np.ndarray]:
    model = copy.deepcopy(model).to(getattr(torch, precision))

    def forward(batch: Inputs) -> np.ndarray:
        with torch.inference_mode():
            return model(**{key: torch.from_numpy(value) for key, value in batch.items()})[0].float().numpy()

    return forward


def onnx_forward(precision: str) -> Callable[[Inputs], np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _THREADS
    session = onnxruntime.InferenceSession(huggingface_hub.hf_hub_download(_ONNX, _ONNX_FILES[precision]), options)
    return lambda batch: session.run(None, batch)[0]


def last_layer(chosen: Encoders, documents: Documents) -> np.ndarray:
    return chosen.sentences(documents)[:, chosen.topic_columns]


def systems(shipped: Encoders, texts: list[str]) -> dict[str, System]:
    reader, prefix = reader_of(shipped), shipped.manifest["encoders"][0]["prefix_ids"]
    documents, folder = read(reader, texts), hub.pretrained_file(hub.E5, "config.json").parent
    cut = transformers.AutoModel.from_pretrained(folder, num_hidden_layers=_DEPTH, add_pooling_layer=False).eval()
    whole = sentence_transformers.SentenceTransformer(hub.E5, device="cpu", revision=hub.PINNED[hub.E5])
    found = {
        "as shipped, hintjax": System(lambda: shipped.sentences(read(reader, texts))),
        "as shipped, sentence-transformers": System(lambda: whole.encode(texts, prompt="query: ")),
    }
    for precision in _PRECISIONS:
        ours = functools.partial(last_layer, encoders(hub.E5, precision, layers=_DEPTH), documents)
        theirs = padded_task(torch_forward(cut, precision), documents, prefix)
        found[f"e5 {precision}, hintjax"] = System(ours, "e5 float32, PyTorch")
        found[f"e5 {precision}, PyTorch"] = System(theirs, "e5 float32, PyTorch")
    for precision in _PRECISIONS:
        ours = functools.partial(last_layer, encoders(hub.MINILM, precision), documents)
        found[f"MiniLM {precision}, hintjax"] = System(ours, "MiniLM float32, ONNX Runtime")
    for precision in _ONNX_FILES:
        theirs = padded_task(onnx_forward(precision), documents, [])
        found[f"MiniLM {precision}, ONNX Runtime"] = System(theirs, "MiniLM float32, ONNX Runtime")
    return found


def product_rate(precision: str, rows: int, inner: int, columns: int) -> float:
    """The best rate of a matrix product of this shape, in JAX or PyTorch."""
    matrices = [np.random.default_rng(0).integers(-9, 9, shape) for shape in ((rows, inner), (inner, columns))]
    ours = [jnp.asarray(matrix, precision) for matrix in matrices]
    theirs = [torch.from_numpy(matrix).to(getattr(torch, precision)) for matrix in matrices]
    product = jax.jit(functools.partial(jnp.matmul, preferred_element_type=jnp.float32))
    tasks = (lambda: product(*ours).block_until_ready(), lambda: torch.matmul(*theirs))
    return 2 * rows * inner * columns / min(seconds(task) for task in tasks for _ in range(5))


def seconds(task: Callable[[], object]) -> float:
    time.sleep(0.1)  # the last system's threads stop spinning
    started = time.perf_counter()
    task()
    return time.perf_counter() - started


def measure(source: str, count: int, rounds: int) -> dict[str, Any]:
    shipped = encoders(hub.E5, "auto", topics="auto")
    texts = sentences_of(source, count, reader_of(shipped))
    timed = systems(shipped, texts)
    vectors = {name: system.task() for name, system in timed.items()}  # this round compiles
    times = [{name: seconds(system.task) for name, system in timed.items()} for _ in range(rounds)]
    medians = {name: statistics.median(each[name] for each in times) for name in timed}
    peaks = {precision: max(product_rate(precision, *shape) for shape in _PEAK_SHAPES) for precision in _PRECISIONS}

    def speedup(task: str, other: str) -> float:
        return statistics.median(each[f"{task}, {other}"] / each[f"{task}, hintjax"] for each in times)

    def error(name: str, reference: str) -> float:
        return float(np.linalg.norm(vectors[name] - vectors[reference]) / np.linalg.norm(vectors[reference]))

    documents = read(reader_of(shipped), texts)
    assert documents.pieces is not None
    added = len(shipped.manifest["encoders"][0]["prefix_ids"]) + 2
    lengths, pieces = np.diff(documents.pieces.starts[documents.sentence_starts]) + added, len(documents.pieces.ids)
    operations = float(_DEPTH * 4 * _WIDTH * (lengths * (2 * _WIDTH + _HIDDEN + lengths)).sum())  # without padding
    return {
        "run": {"sentences": len(texts), "pieces": pieces, "threads": _THREADS, "rounds": rounds},
        "shipped": {
            "precision": fastest_precision(),
            "layers": [e["layers"][-1] for e in shipped.manifest["encoders"]],
        },
        "pieces_per_second": {name: round(pieces / median) for name, median in medians.items()},
        "times_as_fast_as": {
            "sentence-transformers": round(speedup("as shipped", "sentence-transformers"), 2),
            **{f"PyTorch {each}": round(speedup(f"e5 {each}", "PyTorch"), 2) for each in _PRECISIONS},
            "ONNX Runtime float32": round(speedup("MiniLM float32", "ONNX Runtime"), 2),
        },
        "relative_error": {name: float(f"{error(name, s.reference):.2g}") for name, s in timed.items() if s.reference},
        "peak_gflops": {precision: round(peak / 1e9) for precision, peak in peaks.items()},
        "share_of_peak": {p: round(operations / medians[f"e5 {p}, hintjax"] / peaks[p], 2) for p in _PRECISIONS},
        "versions": {each.__name__: each.__version__ for each in (jax, torch, sentence_transformers, onnxruntime)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="demo", metavar="SOURCE")
    parser.add_argument("--sentences", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results" / "encoding.json")
    args = parser.parse_args()
    start_jax(1)  # its allocator settings hold for the others too
    torch.set_num_threads(_THREADS)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    write_json(args.out, measure(args.data, args.sentences, args.rounds))
    print(args.out.read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
