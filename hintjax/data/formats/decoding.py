"""From a file's bytes to its text: gzip and character encodings."""

import codecs
import contextlib
import dataclasses
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from hintjax.data.limits import cell_too_long, check_expansion, longest_line
from hintjax.data.records import ReadOptions
from hintjax.errors import InputError

GUESSED_ENCODING = "cp1252"
_CHUNK = 1 << 20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's, which is its first half
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


class _Expanding(io.RawIOBase):
    """A gzip file's content, which stops at the limit on expansion."""

    def __init__(self, stored: IO[bytes], name: str, options: ReadOptions) -> None:
        self._stored, self._name, self._options = stored, name, options
        self._content = gzip.GzipFile(fileobj=stored)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._content.readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self._name} is damaged or cut short ({error}). Copy or download it again.") from None
        check_expansion(self._name, self._stored.tell(), self._content.tell(), self._options)
        return size


@contextlib.contextmanager
def open_bytes(path: Path, options: ReadOptions) -> Iterator[IO[bytes]]:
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
    guessed: bool = False

    @contextlib.contextmanager
    def _open(self) -> Iterator[IO[str]]:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with open_bytes(self.path, self.options) as content:
            try:
                yield io.TextIOWrapper(content, encoding, newline="")
            except UnicodeError:
                raise InputError(
                    f"{self.path.name} is not {self.encoding} text throughout. Save it as UTF-8, "
                    "or name its encoding with --encoding."
                ) from None

    def read(self, characters: int = -1) -> str:
        with self._open() as text:
            return text.read(characters).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """The lines, each with its own line end."""
        limit = longest_line(self.options)
        with self._open() as text:
            for number, line in enumerate(iter(lambda: text.readline(limit), ""), 1):
                if len(line) == limit:
                    raise cell_too_long(f"{self.path.name}, line {number}", self.options)
                yield line.removeprefix("\ufeff") if number == 1 else line


def text_file(path: Path, options: ReadOptions) -> TextFile:
    """Settles the encoding: the flag, a byte-order mark, UTF-8 if all of it is, else a guess."""
    if options.encoding:
        try:
            "".encode(options.encoding)
            return TextFile(path, options, codecs.lookup(options.encoding).name)
        except (LookupError, UnicodeError):
            raise InputError(f"--encoding={options.encoding} is not known. Try utf-8, utf-16 or cp1252.") from None
    with open_bytes(path, options) as content:
        start = content.read(4096)
    if encoding := _marked_encoding(start):
        return TextFile(path, options, encoding)
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a]", start)) > max(8, len(start) // 25):
        raise InputError(f"{path.name} is not a text file or a table that hintjax reads. Save it as CSV or .xlsx.")
    with open_bytes(path, options) as content:
        guessed = _needs_a_guess(_chunks(content, path.name, options), path.name)
    return TextFile(path, options, GUESSED_ENCODING if guessed else "utf-8", guessed)


def _chunks(content: IO[bytes], name: str, options: ReadOptions) -> Iterator[bytes]:
    """Stops early at an endless line. JSON may be one long line, but it has a quote mark around every cell."""
    line, unbroken = 1, 0
    while chunk := content.read(_CHUNK):
        line += chunk.count(b"\n")
        unbroken = 0 if b"\n" in chunk or b"\r" in chunk or b'"' in chunk else unbroken + len(chunk)
        if unbroken > longest_line(options):
            raise cell_too_long(f"{name}, line {line}", options)
        yield chunk


def _marked_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _needs_a_guess(chunks: Iterable[bytes], name: str) -> bool:
    """False for UTF-8, True for what may well be cp1252. Anything else would be garbled, and is refused."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    line, first_bad_line, good, bad, in_runs = 1, 0, 0, 0, 0
    for chunk in chunks:
        text = decoder.decode(chunk)
        if not text.isascii():
            encodable = len(text.encode("utf-8", "ignore")) == len(text.encode("utf-8", "surrogateescape"))
            strays = [] if encodable else list(re.finditer("[\udc80-\udcff]+", text))
            if strays:
                first_bad_line = first_bad_line or line + text.count("\n", 0, strays[0].start())
            lengths = [len(stray[0]) for stray in strays]
            bad += sum(lengths)
            in_runs += sum(length for length in lengths if length > 2)
            good += len(text) - len(text.encode("ascii", "ignore")) - sum(lengths)
        line += text.count("\n")
    if decoder.decode(b"", final=True):
        bad, first_bad_line = bad + 1, first_bad_line or line
    if bad and good >= bad:
        raise InputError(
            f"{name}, line {first_bad_line} is not UTF-8, though other lines are. "
            "Retype that line, or name the file's encoding with --encoding."
        )
    # Western languages have an accent here and there; in other scripts whole words are outside ASCII.
    if bad and (in_runs > bad / 4 or good > bad / 8):
        raise InputError(
            f"{name}, line {first_bad_line} is neither UTF-8 nor Western European text. Save the file as UTF-8, "
            "or name its encoding, such as --encoding=cp1251, gb18030, shift_jis or euc_kr."
        )
    return bad > 0
