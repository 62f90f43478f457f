"""The training table's mentions as one file of the workdir, so that topics can be counted and edited without it."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from hintjax.analysis.mentions import Codes, Mentions
from hintjax.analysis.topics.rules import TopicMap
from hintjax.data.targets import Target
from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.workdir.migrations import format_2

_LISTS = ("ids", "texts", "columns", "questions")
_BY_DOCUMENT = ("labels", "scores", "base", "predictions", "held_out")


def mentions_file(mentions: Mentions) -> Blob:
    """Holds the trained topics. Edits are applied as it is read."""
    arrays = {name: getattr(mentions, name) for name in _BY_DOCUMENT}
    arrays |= {
        name: getattr(mentions, name).astype(np.int32) for name in ("document", "spans", "sentence_spans", "question")
    }
    arrays["contribution"] = mentions.contribution.astype(np.float32)
    arrays |= {f"trained_{name}": array for name, array in mentions.trained._asdict().items()}
    return packed({name: getattr(mentions, name) for name in _LISTS}, arrays)


def stored_mentions(fields: dict[str, Any], target: Target, topic_map: TopicMap) -> Mentions:
    """From the `unpacked` file, under the edits of `topic_map`."""
    fields["contribution"] = fields["contribution"].astype(np.float64)
    if "trained_topic" in fields:
        fields = format_2.as_clauses(fields, target)
    trained = Codes(*(fields.pop(f"trained_{name}") for name in Codes._fields))
    return Mentions(target=target, trained=trained, **fields, **topic_map.code(trained)._asdict())


def packed(lists: Mapping[str, Any], arrays: Mapping[str, Any]) -> Blob:
    """A NumPy archive with no pickle in it. `lists` are kept as JSON."""
    text = json.dumps(lists, ensure_ascii=False, default=str).encode(errors="surrogatepass")
    file = io.BytesIO()
    np.savez(file, lists=np.frombuffer(text, np.uint8), **arrays)
    return Blob(file.getvalue())


def unpacked(file: Blob, name: str) -> dict[str, Any]:
    """The lists and arrays of a `packed` file, by name. `name` is for the error."""
    try:
        with np.load(io.BytesIO(file.data)) as archive:
            arrays = dict(archive)
        text = arrays.pop("lists").tobytes().decode(errors="surrogatepass")
        return json.loads(text) | arrays
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"The model's {name} is damaged. Copy the whole workdir again, or train again.") from error
