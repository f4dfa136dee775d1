"""Finding notes by their words."""

import re
import unicodedata
from collections.abc import Iterator

from chartmark.core import Split
from chartmark.store.database import Connection


def matching(
    db: Connection, query: str, start: int = 0, *, prefix: bool = True, split: Split = "train"
) -> Iterator[int]:
    """A split's notes that hold every word of the query, from note number `start` round to it.

    The query is only words: it has no operators.
    """
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", query))[:32]
    if not words:
        return
    expression = " ".join(f'"{word}"' for word in words) + "*" * (prefix and len(words[-1]) > 2)
    for side in (">=", "<"):
        rows = db.execute(
            "SELECT note FROM search CROSS JOIN notes ON note = search.rowid"
            f" WHERE search MATCH ? AND search.rowid {side} ? AND split = ? AND NOT withheld",
            (expression, start, split),
        )
        yield from (number for (number,) in rows)


def last_number(db: Connection) -> int:
    return int(db.execute("SELECT max(note) FROM notes").fetchone()[0] or 0)
