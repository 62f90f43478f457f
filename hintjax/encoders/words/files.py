"""Streams a GloVe, word2vec or fastText file and keeps the vectors of the words that are asked for."""

import contextlib
import gzip
import itertools
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, cast

import numpy as np
from jaxtyping import Float

from hintjax.errors import InputError
from hintjax.text.segment import normalise

_Vector = Float[np.ndarray, " width"]


def read_vector_file(path: Path, wanted: Collection[str]) -> tuple[dict[str, _Vector], int]:
    """The vectors of the `wanted` normalised words that the file has, and their width.

    A word's own spelling wins over one that differs in case; among those, the first wins.
    """
    if not path.is_file():
        raise InputError(f"There is no vector file {path}. Name a GloVe, word2vec or fastText file, hf:REPO or corpus.")
    found: dict[str, _Vector] = {}
    exact: set[str] = set()
    width = 0
    try:
        with _open(path) as (name, file):
            binary = name.endswith(".bin")
            for where, token, numbers, width in (_binary_entries if binary else _text_entries)(file, name):
                word = normalise(token) if token else token
                if word in wanted and word not in exact and (word == token or word not in found):
                    found[word] = _parse(numbers, binary, width, f"{name}, {where}")
                    if word == token:
                        exact.add(word)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}. Download it again.") from error
    if not width:
        raise InputError(f"{path} holds no vectors.")
    return found, width


@contextlib.contextmanager
def _open(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith((".txt", ".vec", ".bin"))]
            names = [name for name in names if not name.startswith("__MACOSX")]
            chosen = [name for name in names if "300d" in name] if len(names) > 1 else names  # as in glove.6B.zip
            if len(chosen) != 1:
                raise InputError(f"{path} holds {', '.join(names) or 'no vector file'}. Unpack it and name one file.")
            with archive.open(chosen[0]) as member:
                yield f"{path}:{chosen[0]}", member
    else:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield str(path).removesuffix(".gz") if ".bin" in path.suffixes else str(path), cast(IO[bytes], file)


def _header_width(line: bytes) -> int | None:
    fields = line.split()
    return int(fields[1]) if len(fields) == 2 and all(field.isdigit() for field in fields) else None


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _text_entries(file: IO[bytes], name: str) -> Iterator[tuple[str, str, bytes, int]]:
    width = 0
    for number, raw in enumerate(file, 1):
        line = raw.removeprefix(b"\xef\xbb\xbf").rstrip().replace(b"\t", b" ")
        if not line:
            continue
        if not width:
            if width := _header_width(line) or 0:
                continue
            width = len(list(itertools.takewhile(_is_number, reversed(line.split(b" ")[1:]))))
            if not width:
                raise InputError(f"{name}, line {number}: expected a word and its numbers. Is this a vector file?")
        spaces = line.count(b" ") - width  # those inside the token
        *token, numbers = line.split(b" ", max(spaces, 0) + 1)
        if spaces < 0 or (spaces > 0 and b"." in token[-1] and _is_number(token[-1])):
            raise InputError(f"{name}, line {number}: expected a word and {width} numbers, found {width + spaces}.")
        yield f"line {number}", b" ".join(token).decode("utf-8", "replace"), numbers, width


def _binary_entries(file: IO[bytes], name: str) -> Iterator[tuple[str, str, bytes, int]]:
    width = _header_width(file.readline(100))
    if not width:
        raise InputError(f"{name} is not in word2vec's binary format. For fastText, use the .vec file.")
    for number in itertools.count(1):
        token = b"".join(itertools.takewhile(lambda byte: byte not in b" ", iter(lambda: file.read(1), b""))).strip()
        numbers = file.read(4 * width)
        if not token and not numbers:
            return
        if len(numbers) < 4 * width:
            raise InputError(f"{name} ends in the middle of entry {number}. Download it again.")
        yield f"entry {number}", token.decode("utf-8", "replace"), numbers, width


def _parse(numbers: bytes, binary: bool, width: int, place: str) -> _Vector:
    try:
        vector = np.frombuffer(numbers, "<f4") if binary else np.array(numbers.split(), np.float32)
    except ValueError:
        vector = np.array([])
    if len(vector) != width or not np.isfinite(vector).all():
        raise InputError(f"{place}: expected {width} finite numbers after the word.")
    return vector
