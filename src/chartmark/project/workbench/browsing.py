"""Pages of a results table, read a batch at a time."""

from functools import reduce
from pathlib import Path
from typing import Any

from chartmark.project.workbench.sheets import Message
from chartmark.store import Store, notes

_NOT_SEARCHED = ("model", "copied_from")


class Page(Message):
    total: int
    """Rows that match."""
    rows: list[dict[str, Any]]


def keep_training_rows(store: Store, table: Path, dest: Path) -> None:
    """Copy the table without held-out notes: seeing predictions on those would unblind them."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with store.reading() as db:
        shown = pa.array(notes.ids(db, "train"), pa.string())
    with pq.ParquetFile(table) as file, pq.ParquetWriter(dest, file.schema_arrow) as writer:
        for batch in file.iter_batches():
            writer.write_batch(batch.filter(pc.is_in(batch["note"], shown)))


def page(table: Path, query: str, unsure_first: bool, offset: int, limit: int) -> Page:
    """The rows in which every word of the query is in some cell of text or in the date."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(table) as file:
        kept, total = file.schema_arrow.empty_table(), 0
        searched = [
            column.name
            for column in file.schema_arrow
            if (pa.types.is_string(column.type) or pa.types.is_date(column.type))
            and column.name not in _NOT_SEARCHED
        ]
        for batch in file.iter_batches(20_000):
            rows = pa.Table.from_batches([batch])
            for word in query.split():
                cells = (
                    pc.match_substring(rows[name].cast(pa.string()), word, ignore_case=True)
                    for name in searched
                )
                rows = rows.filter(reduce(pc.or_kleene, cells))
            total, kept = total + len(rows), pa.concat_tables([kept, rows])
            if unsure_first:
                kept = kept.sort_by("confidence")
            kept = kept.slice(0, offset + limit)
    return Page(total=total, rows=kept.slice(offset).to_pylist())
