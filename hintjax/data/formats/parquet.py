"""Parquet files, read in batches."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hintjax.data.cells import plain
from hintjax.data.columns.names import distinct_names
from hintjax.data.limits import check_expansion, most_bytes, refusing_damage
from hintjax.data.records import ReadOptions, Record, Table


def parquet_table(path: Path, options: ReadOptions) -> Table:
    import pyarrow.parquet

    stored = path.stat().st_size
    errors = (pyarrow.ArrowException, OSError, UnicodeError)
    with refusing_damage(path.name, *errors), pyarrow.parquet.ParquetFile(path) as file:
        columns = distinct_names(file.schema_arrow.names)
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        chunks = [(at, group.column(at)) for group in groups for at in range(group.num_columns)]
        in_lists = {
            at for at, chunk in chunks if file.schema.column(at).max_repetition_level and chunk.has_dictionary_page
        }
    sizes = [group.total_byte_size for group in groups]
    check_expansion(path.name, stored, sum(sizes) + sum(chunk.num_values for _, chunk in chunks) // 8, options)
    # Any row may repeat a value as large as its whole group, and a list may do so many times.
    batch_size = min(max(most_bytes(stored, options) // max([1, *sizes]), 1), 256)

    def records() -> Iterator[Record]:
        # Without a buffer size, a row group's whole column is loaded at once.
        settings = {"buffer_size": 1 << 20, "pre_buffer": False, "read_dictionary": sorted(in_lists)}
        numbers, expanded = itertools.count(1), 0
        with refusing_damage(path.name, *errors), pyarrow.parquet.ParquetFile(path, **settings) as file:
            for group in range(len(groups)):
                for batch in file.iter_batches(batch_size, [group], use_threads=False):
                    expanded += sum(map(_text_bytes, batch.columns))
                    check_expansion(path.name, stored, expanded, options)
                    for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                        yield next(numbers), tuple(map(plain, row))

    return Table(path.name, "Parquet", columns, records())


def _text_bytes(array: Any) -> int:
    """The size of an array's texts, once every use of a dictionary's value is a copy."""
    import pyarrow.compute

    if pyarrow.types.is_dictionary(array.type) and array.dictionary.type in (pyarrow.string(), pyarrow.binary()):
        lengths = pyarrow.compute.binary_length(array.dictionary).take(array.indices)
        return pyarrow.compute.sum(lengths).as_py() or 0
    if pyarrow.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    if hasattr(array, "values"):
        return _text_bytes(array.values)
    return array.nbytes if pyarrow.types.is_fixed_size_binary(array.type) or array.type.num_buffers > 2 else 0
