"""The peak memory of `train` under the finetuned recipe, and the scratch that its step needs as documents grow.

python -m benchmarks.memory [--pretrained=NAME] [--words=250] [--batch_size=4] [--scratch=50000]

The first figure is of a whole run of three steps, into a second epoch, with its checkpoint and report. The others are
the compiler's own, for a batch of documents of those lengths, so no step is run.
"""

import argparse
import json
import tempfile
from pathlib import Path

import jax
import numpy as np

from benchmarks.processes import HINTJAX, Figures, run
from hintjax.api import fit
from hintjax.config import recipe
from hintjax.data import Corpus, Row
from hintjax.research.gradcheck.made_up import WORDS
from hintjax.training import step
from hintjax.training.compute.process import start_jax

_SENTENCE = 15


def made_up(documents: int, words: int) -> list[Row]:
    rng, rows = np.random.default_rng(0), []
    for number in range(documents):
        sentences = rng.choice(WORDS, (max(words // _SENTENCE, 1), _SENTENCE))
        text = " ".join(" ".join(sentence).capitalize() + "." for sentence in sentences)
        rows.append(Row(number, text, "ab"[number % 2], f"row {number}"))
    return rows


def whole_run(pretrained: str, words: int, batch_size: int) -> Figures:
    settings = {"model.pretrained": pretrained, "data.vectors": "corpus", "report.examples": 2, "train.max_steps": 3}
    # Two parts, so that the run holds the sum of their gradients as it would on longer documents.
    settings |= {"train.batch_size": batch_size, "train.step_words": min(words * batch_size // 2, 8000)}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.jsonl")
        rows = made_up(max(2 * batch_size + 2, 10), words)
        data.write_text("".join(json.dumps({"text": row.text, "label": row.label}) + "\n" for row in rows))
        flags = [f"--data={data}", f"--workdir={folder}/run", *(f"--config.{k}={v}" for k, v in settings.items())]
        return run(*HINTJAX, "train", "--config=finetuned", *flags)


def scratch(pretrained: str, words: int, batch_size: int) -> dict[str, float]:
    config = recipe("finetuned")
    config.model.pretrained, config.data.vectors = pretrained, "corpus"
    corpus = Corpus(made_up(batch_size, words), [], [], ("a", "b"))
    model, features = fit.new_model(config, corpus, None)
    task = model.family.task(features)  # type: ignore[attr-defined]
    fixed = step.Fixed(model.variables["constants"], np.ones(2, np.float32), jax.random.PRNGKey(0))
    arguments = step.initial_state(model.variables, task.step), fixed, task.batch(0)
    sizes = step.compiled_step(task.step).lower(*arguments).compile().memory_analysis()  # type: ignore[attr-defined]
    return {"parts": task.parts, "scratch_gib": sizes.temp_size_in_bytes / 2**30}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pretrained", default="FacebookAI/roberta-base", metavar="NAME")
    parser.add_argument("--words", type=int, default=250, help="of a document in the whole run; 0 for no run")
    parser.add_argument("--batch_size", type=int, default=4)
    parser.add_argument("--scratch", default="50000", metavar="WORDS,...")
    args = parser.parse_args()
    if args.words:
        print("whole run", whole_run(args.pretrained, args.words, args.batch_size), flush=True)
    start_jax(1)
    for words in filter(None, args.scratch.split(",")):
        print(f"{words} words", scratch(args.pretrained, int(words), args.batch_size), flush=True)


if __name__ == "__main__":
    main()
