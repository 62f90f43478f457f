"""`eraser:PATH`: an ERASER data set (DeYoung et al., 2020) with its rationales, as a folder or a tar archive."""

import functools
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from hintjax.data.cells import as_text
from hintjax.data.formats.decoding import open_bytes
from hintjax.data.records import Reader, ReadOptions, Request, Row, RowStream
from hintjax.data.tables import fixed_stream
from hintjax.data.wording import quoted
from hintjax.errors import InputError

_SPLITS = {"train": "train.jsonl", "dev": "val.jsonl", "test": "test.jsonl"}
_TOKEN = re.compile(r"[^ \r\n]+")


def eraser_readers(path: Path, options: ReadOptions) -> dict[str, Reader]:
    """A reader for each split. The files are read into memory; an archive is never unpacked onto the disk."""
    files = _folder_files(path) if path.is_dir() else _archive_files(path, options)
    roots = {name.parent for name in files if name.name in _SPLITS.values()}
    if len(roots) != 1:
        found = "several data sets. Name the folder of one" if roots else "no train.jsonl, val.jsonl or test.jsonl"
        raise InputError(f"eraser:{path} holds {found}. ERASER's layout is those files beside a docs folder.")
    root = roots.pop()
    documents = {name.name: content for name, content in files.items() if name.parent == root / "docs"}
    return {
        split: functools.partial(_read, name, files[root / name], documents)
        for split, name in _SPLITS.items()
        if root / name in files
    }


def _is_wanted(name: PurePosixPath) -> bool:
    return name.name in _SPLITS.values() or name.parent.name == "docs"


def _folder_files(folder: Path) -> dict[PurePosixPath, bytes]:
    root = "" if any((folder / name).exists() for name in _SPLITS.values()) else "*/"
    paths = [path for pattern in (*_SPLITS.values(), "docs/*") for path in folder.glob(root + pattern)]
    return {PurePosixPath(path.relative_to(folder).as_posix()): path.read_bytes() for path in paths if path.is_file()}


def _archive_files(path: Path, options: ReadOptions) -> dict[PurePosixPath, bytes]:
    files = {}
    try:
        with open_bytes(path, options) as content, tarfile.open(fileobj=content, mode="r|") as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                if member.isfile() and not member.issparse() and _is_wanted(name):
                    files[name] = file.read() if (file := archive.extractfile(member)) else b""
    except tarfile.TarError as error:
        raise InputError(f"eraser:{path} is not a whole tar archive ({error}). Name one, or its folder.") from None
    return files


def _read(name: str, annotations: bytes, documents: dict[str, bytes], request: Request) -> RowStream:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(annotations.splitlines(), 1):
            place = f"{name}, line {number}"
            try:
                if line.strip():
                    yield _row(line, documents, place)
            except InputError:
                raise
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise InputError(f"{place} is not an ERASER annotation of a UTF-8 document ({error!r}).") from None

    return fixed_stream(rows(), name, "ERASER", request)


def _row(line: bytes, documents: dict[str, bytes], place: str) -> Row:
    annotation = json.loads(line)
    evidences = [evidence for group in annotation.get("evidences") or () for evidence in group]
    names = {evidence["docid"] for evidence in evidences} | set(annotation.get("docids") or ())
    if len(names) > 1:
        raise InputError(f"{place} is about several documents. Only sets with one document a label can be read.")
    name = names.pop() if names else annotation["annotation_id"]
    if name not in documents:
        raise InputError(f"{place}: the document {quoted(str(name))} is not in the docs folder.")
    text = documents[name].decode("utf-8")
    # Token offsets count over the whole document. The sentence indices are all -1 in the test split.
    tokens = [token.span() for token in _TOKEN.finditer(text)]
    spans = set()
    for evidence in evidences:
        first, end = evidence["start_token"], evidence["end_token"]
        if not 0 <= first <= end <= len(tokens):
            raise InputError(
                f"{place}: evidence at tokens {first} to {end} is outside {name}, of {len(tokens)} tokens."
            )
        if first < end:  # the film reviews have a few empty spans
            spans.add((tokens[first][0], tokens[end - 1][1]))
    label = as_text(annotation["classification"]).strip() or None
    return Row(annotation["annotation_id"], text, label, place, rationales=tuple(sorted(spans)))
