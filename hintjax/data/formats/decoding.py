"""From a file's bytes to its text: gzip and character encodings."""

import codecs
import contextlib
import dataclasses
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from hintjax.data.limits import cell_too_long, check_expansion, refusing_damage
from hintjax.data.records import ReadOptions
from hintjax.errors import InputError

# ASCII is UTF-8. The classic Mac's Central European encoding turns a short Windows file's "didn't" into "didnít".
_NEVER_GUESSED = ("ascii", "mac-latin2")
# chardet goes by letters, and takes the lone sign in "£40" for one.
_TELLING = re.compile(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z\x80-\xff]|[\0-\x08]")
_UNDECODED = re.compile("[\udc80-\udcff]")


class _Expanding(io.RawIOBase):
    """A gzip file's content, which stops at the limit on expansion."""

    def __init__(self, stored: IO[bytes], name: str, options: ReadOptions) -> None:
        self._stored, self._name, self._options = stored, name, options
        self._content = gzip.GzipFile(fileobj=stored)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with refusing_damage(self._name, EOFError, zlib.error, gzip.BadGzipFile):
            size = self._content.readinto(buffer)
        check_expansion(self._name, self._stored.tell(), self._content.tell(), self._options)
        return size


@contextlib.contextmanager
def open_bytes(path: Path, options: ReadOptions) -> Iterator[io.BufferedReader]:
    """Opens a file, through gzip if its first bytes say so."""
    with path.open("rb") as stored:
        compressed = stored.peek(2)[:2] == b"\x1f\x8b"
        yield io.BufferedReader(_Expanding(stored, path.name, options), 1 << 16) if compressed else stored


@dataclasses.dataclass(frozen=True)
class TextFile:
    """A file whose encoding is settled, and which can be read any number of times."""

    path: Path
    options: ReadOptions
    encoding: str

    @property
    def guessed(self) -> bool:
        return not (self.options.encoding or self.encoding.startswith("utf"))

    @contextlib.contextmanager
    def _open(self) -> Iterator[IO[str]]:
        with open_bytes(self.path, self.options) as content:
            try:
                yield io.TextIOWrapper(content, self.encoding, "surrogateescape", newline="")
            except UnicodeError:
                raise self._undecodable(self.path.name) from None

    def _undecodable(self, place: str) -> InputError:
        return InputError(
            f"{place} is not {self.encoding.upper()} text. Save it as UTF-8, or name its encoding with --encoding."
        )

    def _checked(self, text: str, line: int) -> str:
        if not text.isascii() and (stray := _UNDECODED.search(text)):
            line += text.count("\n", 0, stray.start())
            raise self._undecodable(f"{self.path.name}, line {line}")
        return text.lstrip("\ufeff") if line == 1 else text

    def read(self, characters: int = -1) -> str:
        with self._open() as text:
            return self._checked(text.read(characters), 1)

    def lines(self) -> Iterator[str]:
        """The lines, each with its own line end."""
        # Room for a full cell in JSON's escapes, of up to 12 characters each, and for its neighbours.
        limit = 12 * self.options.max_cell_characters + 1_000_000
        with self._open() as text:
            for number, line in enumerate(iter(lambda: text.readline(limit), ""), 1):
                if len(line) == limit:
                    raise cell_too_long(f"{self.path.name}, line {number}", self.options)
                yield self._checked(line, number)


def text_file(path: Path, options: ReadOptions) -> TextFile:
    """The file in the encoding that `options` name; or else in UTF-8, if it is that; or else in chardet's answer."""
    if options.encoding:
        try:
            "".encode(options.encoding)
            return TextFile(path, options, codecs.lookup(options.encoding).name)
        except (LookupError, UnicodeError):
            raise InputError(f"--encoding={options.encoding} is not known. Try utf-8, utf-16 or cp1252.") from None
    sample = _sample(path, options)
    if _is_utf8(sample):
        return TextFile(path, options, "utf-8")
    if not _TELLING.search(sample):
        return TextFile(path, options, "cp1252")
    import chardet

    era = ~chardet.EncodingEra.MAINFRAME  # in EBCDIC, not even a line end is a line end
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True, exclude_encodings=_NEVER_GUESSED)["encoding"]
    if found is None:
        raise InputError(f"{path.name} is not a text file or a table that hintjax reads. Save it as CSV or .xlsx.")
    return TextFile(path, options, codecs.lookup(found).name.removesuffix("-sig"))


def _sample(path: Path, options: ReadOptions) -> bytes:
    """The first lines, which show the language, and the first later ones that are not ASCII, however far down."""
    with open_bytes(path, options) as content:
        lines = iter(lambda: content.readline(4096), b"")
        opening = list(itertools.islice(lines, 20))
        later = itertools.islice(itertools.filterfalse(bytes.isascii, lines), 50)
        return b"".join([*opening, *later])


def _is_utf8(sample: bytes) -> bool:
    """True for damaged UTF-8 too, so that the damaged line is named and the others are not garbled."""
    text = sample.decode("utf-8", "surrogateescape")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return "\0" not in text and beyond_ascii >= 2 * len(_UNDECODED.findall(text))
