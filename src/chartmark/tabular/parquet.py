"""The rows of a Parquet file, a batch at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Final

import pyarrow as pa
import pyarrow.parquet as pq

from chartmark.core import InputError
from chartmark.tabular.table import Row, Table, cell_text

_BATCH_ROWS: Final = 1024


def read_parquet(stream: IO[bytes], name: str) -> Table:
    """The table in a seekable file, which must stay open while the rows are read."""
    with _refusing(name):
        # Without these, a whole row group is read into memory, and that may be the whole file.
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        return Table(name, tuple(file.schema_arrow.names), _rows(file, name))


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError):
        cause = "This is not a whole Parquet file, or its text is not UTF-8"
        raise InputError(name, None, cause, "Export it again") from None


def _rows(file: pq.ParquetFile, name: str) -> Iterator[Row]:
    line = 0
    with _refusing(name):
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            for cells in zip(*map(_texts, batch.columns), strict=True):
                line += 1
                if any(cells):
                    yield Row(line, list(cells))


def _texts(column: Any) -> list[str]:
    kind = column.type
    if pa.types.is_nested(kind):
        values = column.to_pylist()
        return ["" if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values]
    if pa.types.is_fixed_size_binary(kind):  # Keys and hashes, never text.
        return [value.hex() if value else "" for value in column.to_pylist()]
    if pa.types.is_floating(kind) or isinstance(kind, pa.BaseExtensionType):
        return list(map(cell_text, column.to_pylist()))
    return [value or "" for value in column.cast(pa.large_string()).to_pylist()]
