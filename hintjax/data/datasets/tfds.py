"""`tfds:NAME`: text classification sets of tensorflow-datasets, prepared and read without TensorFlow."""

import concurrent.futures
import contextlib
import functools
import importlib
import importlib.util
import logging
import os
import re
import sys
import threading
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock

from hintjax.data.cells import plain
from hintjax.data.records import Reader, Record, Request, RowStream, Table
from hintjax.data.tables import table_stream
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

_SPLITS = {"train": "train", "validation": "dev", "test": "test"}
_SECONDS_TO_CONNECT = 10
_SECONDS_OF_SILENCE = 60
_YELP = "yelp_polarity_reviews"
_YELP_ESCAPE = re.compile(r'\\(u[0-9a-fA-F]{4}|[nrt"/\\])')
_INSTEAD = "Give --data a file or folder of your own, or try --config=quickstart, whose survey comes with the package."

# All that the extractor and some builders ask of TensorFlow.
_TENSORFLOW_STAND_IN = types.SimpleNamespace(
    io=types.SimpleNamespace(gfile=types.SimpleNamespace(GFile=lambda path, mode="r": Path(path).open(mode))),  # noqa: SIM115
    compat=types.SimpleNamespace(as_text=lambda text: text.decode() if isinstance(text, bytes) else text),
)


def tfds_readers(name: str) -> dict[str, Reader]:
    """Downloads and prepares the data set, unless that has been done, in `TFDS_DATA_DIR`."""
    builder = _builder(name)
    if not builder.is_prepared():
        with _alone(builder, name):
            builder = _builder(name)  # another process may have prepared it meanwhile
            if not builder.is_prepared():
                _prepare(builder, name)
    splits = {ours: theirs for theirs, ours in _SPLITS.items() if theirs in builder.info.splits}
    if not splits:
        raise InputError(f"tfds:{name} has no train, validation or test split. {_INSTEAD}")
    return {ours: functools.partial(_read, builder, name, theirs) for ours, theirs in splits.items()}


def _alone(builder: Any, name: str) -> filelock.BaseFileLock:
    """The lock on the whole data folder, since its data sets share their downloads."""
    folder = Path(builder.data_dir_root)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"tfds:{name} cannot be kept in {folder}: {error.strerror}. Set TFDS_DATA_DIR.") from None
    return filelock.FileLock(folder / ".hintjax.lock")


def _builder(name: str) -> Any:
    try:
        import tensorflow_datasets as tfds

        importlib.import_module("tensorflow_datasets.text")  # registers the builders that are not found by name
    except ImportError as error:
        raise InputError(f"tfds:{name} needs tensorflow-datasets, which did not load ({error}). {_INSTEAD}") from None
    # The other kinds are looked up online.
    tfds.core.visibility.set_availables([tfds.core.visibility.DatasetType.TFDS_PUBLIC])
    unknown = InputError(f"--data=tfds:{name}: there is no such data set. Try tfds:imdb_reviews or tfds:{_YELP}.")
    if not re.fullmatch(r"\w+(/[\w.-]+)?(:\d+\.[\d*]+\.[\d*]+)?", name):
        raise unknown
    file_format = "array_record" if importlib.util.find_spec("array_record") else "parquet"
    folder = os.environ.get("TFDS_DATA_DIR") or None  # tfds itself looks only once, as it is imported
    try:
        builder = tfds.builder(name, data_dir=folder, file_format=file_format, try_gcs=False)
    except tfds.core.DatasetNotFoundError:
        raise unknown from None
    except Exception as error:  # each builder is a program of its own, and fails in its own way
        raise InputError(f"tfds:{name} cannot be opened: {_gist(error)} {_INSTEAD}") from None
    if not _features(builder, "Text"):
        raise InputError(f"tfds:{name} has no text to classify. {_INSTEAD}")
    return builder


def _features(builder: Any, kind: str) -> list[str]:
    import tensorflow_datasets as tfds

    features = builder.info.features
    items = features.items() if isinstance(features, tfds.features.FeaturesDict) else ()
    return [key for key, feature in items if isinstance(feature, getattr(tfds.features, kind))]


def _gist(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300].rstrip(".") + "."


def _prepare(builder: Any, name: str) -> None:
    from unittest.mock import patch

    import tensorflow_datasets as tfds
    from tensorflow_datasets.core.download import downloader, extractor
    from tensorflow_datasets.core.utils import tqdm_utils

    _log.info("Downloading tfds:%s into %s. This happens once.", name, builder.data_dir)
    with contextlib.ExitStack() as stack:
        if importlib.util.find_spec("tensorflow") is None:
            for module in (extractor, sys.modules[type(builder).__module__]):
                if hasattr(module, "tf"):
                    stack.enter_context(patch.object(module, "tf", _TENSORFLOW_STAND_IN))
        stack.enter_context(patch.object(tqdm_utils, "_active", sys.stderr.isatty()))  # a log has no use for its bars
        open_url = functools.partial(_open_promptly, downloader._open_url)
        stack.enter_context(patch.multiple(downloader, MAX_RETRIES=2, _open_url=open_url))
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # its progress notes are not results
        try:
            builder.download_and_prepare(download_config=tfds.download.DownloadConfig(try_download_gcs=False))
        except InputError as error:
            raise InputError(f"tfds:{name} has to be downloaded, but {error}. {_INSTEAD}") from None
        except Exception as error:
            raise InputError(f"tfds:{name} could not be prepared: {_gist(error)} {_INSTEAD}") from None


@contextlib.contextmanager
def _open_promptly(open_url: Callable[..., Any], url: str, **options: Any) -> Iterator[Any]:
    """Opens a download within a deadline. Offline, tfds keeps trying for minutes, and a name lookup has no time-out."""
    opened: concurrent.futures.Future[Any] = concurrent.futures.Future()
    with contextlib.ExitStack() as stack:

        def connect() -> None:
            try:
                opened.set_result(stack.enter_context(open_url(url, timeout=_SECONDS_OF_SILENCE, **options)))
            except Exception as error:
                opened.set_exception(error)

        threading.Thread(target=connect, daemon=True).start()
        try:
            response = opened.result(_SECONDS_TO_CONNECT)
        except Exception as error:
            status = re.search(r"HTTP code: (\d+)", str(error))
            raise InputError(f"{url} answers {status[1]}" if status else f"{url} cannot be reached") from None
        yield response


def _read(builder: Any, name: str, split: str, request: Request) -> RowStream:
    texts, is_yelp = _features(builder, "Text"), builder.name == _YELP
    classes = {key: builder.info.features[key].names for key in _features(builder, "ClassLabel")}
    if is_yelp:
        classes["label"] = ["neg", "pos"]  # its own names are "1" and "2"

    def records() -> Iterator[Record]:
        for number, example in enumerate(builder.as_data_source(split=split), 1):
            cells = [_unescape_yelp(plain(example[key])) if is_yelp else plain(example[key]) for key in texts]
            labels = [names[example[key]] if example[key] >= 0 else None for key, names in classes.items()]
            yield number, (*cells, *labels)

    table = Table(f"tfds:{name} {split}", "tensorflow-datasets", (*texts, *classes), records(), "example")
    return table_stream(table, request)


def _unescape_yelp(text: str) -> str:
    """The text without what the builder leaves in it: CSV's doubled quotes, and below them JSON's escapes."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)

    text = _YELP_ESCAPE.sub(character, text.replace('""', '"'))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # joins the halves of an emoji
