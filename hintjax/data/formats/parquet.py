"""Parquet files, read in batches."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from hintjax.data.cells import plain
from hintjax.data.limits import check_expansion
from hintjax.data.names import distinct_names
from hintjax.data.records import ReadOptions, Record, Table
from hintjax.errors import InputError


def parquet_table(path: Path, options: ReadOptions) -> Table:
    import pyarrow.parquet

    with _reading(path), pyarrow.parquet.ParquetFile(path) as file:
        columns = distinct_names(file.schema_arrow.names)
        expanded = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
    check_expansion(path.name, path.stat().st_size, expanded, options)

    def records() -> Iterator[Record]:
        # Without a buffer size, a row group's whole column is loaded at once.
        with _reading(path), pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            batches = file.iter_batches(batch_size=256, use_threads=False)
            rows = (row for batch in batches for row in zip(*(part.to_pylist() for part in batch.columns), strict=True))
            for number, row in enumerate(rows, 1):
                yield number, tuple(map(plain, row))

    return Table(path.name, "Parquet", columns, records())


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path.name} is damaged or cut short ({error}). Copy or write it again.") from None
