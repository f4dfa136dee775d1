"""Annotated notes as pandas data frames."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from chartmark.analysis.tables import records
from chartmark.core import Document
from chartmark.formats import WriteOptions
from chartmark.project.sources import SchemaSource, load_schema
from chartmark.runtime.extras import require_extra

if TYPE_CHECKING:
    import pandas


def to_pandas(
    documents: Document | Iterable[Document],
    table: str = "mentions",
    *,
    schema: SchemaSource = None,
    writing: WriteOptions | None = None,
) -> "pandas.DataFrame":
    """One of the tables `mentions`, `relations`, `heads` and `notes`, in memory.

    Give the model's `schema` for the same columns whatever the notes happen to hold.
    """
    require_extra("pandas", "to_pandas")
    import pandas

    notes = [documents] if isinstance(documents, Document) else documents
    known = None if schema is None else load_schema(schema)
    columns, rows = records(table, notes, known, writing or WriteOptions())
    frame = pandas.DataFrame(rows, columns=[column.name for column in columns])
    return frame.assign(date=pandas.to_datetime(frame["date"]))
