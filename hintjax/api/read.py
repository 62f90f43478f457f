"""Reads what a stage works on: the corpus to train on, a saved model, and rows for a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from hintjax.config.keys import apply_overrides
from hintjax.data import ReadOptions, Row, RowStream, stream_rows
from hintjax.data.limits import with_limits
from hintjax.families.trained import TrainedModel
from hintjax.workdir import storage
from hintjax.workdir.results import Fitted


def open_model(workdir: Path, limits: Sequence[str] = ()) -> Fitted:
    """`limits` are flags such as --config.data.max_words=N. Nothing is written, and no result is read yet."""
    fitted = storage.open_workdir(workdir.expanduser())
    apply_overrides(fitted.model.config, limits)
    return fitted


def open_rows(
    model: TrainedModel, source: str, options: ReadOptions, labels: Literal["required", "optional", "ignored"]
) -> RowStream:
    """A source's rows, under the model's limits, and from the columns that it was trained on where it has those."""
    return stream_rows(source, with_limits(options, model.config), labels=labels, prefer=model.columns)


def typed_rows(texts: Sequence[str]) -> RowStream:
    return RowStream(("text",), (Row(n, text, None, f"--text {n}", (text,)) for n, text in enumerate(texts, 1)))
