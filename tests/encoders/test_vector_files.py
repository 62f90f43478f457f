import gzip
import zipfile

import numpy as np
import pytest

from hintjax.encoders.words.files import read_vector_file
from hintjax.errors import InputError

GLOVE = b"Tea 9 9 9\n. . . 7 7 7\ntea 1 2 3\nat name@example.org 8 8 8\nCaf\xc3\xa9 4 5 -6e-1\nunwanted 0 0 0\n"
BINARY = b"2 3\ntea " + np.float32([1, 2, 3]).tobytes() + b"\nCaf\xc3\xa9 " + np.float32([4, 5, -0.6]).tobytes()


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("glove.50d.txt", b"tea 1\n")
        archive.writestr("glove.300d.txt", GLOVE)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("fasttext.vec", b"6 3\n" + GLOVE.replace(b"\n", b" \r\n")),
        ("glove.txt.gz", gzip.compress(GLOVE)),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
        ("glove.zip", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_only_the_wanted_words(tmp_path, name, content):
    (tmp_path / name).write_bytes(content) if content else zipped(tmp_path / name)
    found, width = read_vector_file(tmp_path / name, {"tea", "café", "at", "missing"})
    assert (sorted(found), width) == (["café", "tea"], 3)
    np.testing.assert_allclose([found["tea"], found["café"]], [[1, 2, 3], [4, 5, -0.6]])


@pytest.mark.parametrize("line", [b"other 1 2", b"tea 1 x 3", b"tea 1 nan 3", b"other 0.5 1 2 3"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "v.txt").write_bytes(b"a 1 2 3\n\n" + line + b"\n")
    with pytest.raises(InputError, match=r"v.txt, line 3: expected"):
        read_vector_file(tmp_path / "v.txt", {"tea"})


def test_a_download_that_was_cut_short_is_refused(tmp_path):
    (tmp_path / "v.txt.gz").write_bytes(gzip.compress(GLOVE)[:-12])
    with pytest.raises(InputError, match="Download it again"):
        read_vector_file(tmp_path / "v.txt.gz", {"tea"})
