"""Remembering millions of ids in constant memory."""

from chartmark.runtime.temporary import nameless_database


class Ledger:
    """Maps keys to a number each, in a temporary database that spills to disk as it grows."""

    def __init__(self) -> None:
        self._database = nameless_database(
            "CREATE TABLE seen (key BLOB PRIMARY KEY, value) WITHOUT ROWID"
        )

    def add(self, key: str, value: int = 0) -> int | None:
        """Record a new key, or return the number that it already has."""
        raw = key.encode(errors="surrogatepass")
        if self._database.execute(
            "INSERT OR IGNORE INTO seen VALUES (?, ?)", (raw, value)
        ).rowcount:
            return None
        row = self._database.execute("SELECT value FROM seen WHERE key = ?", (raw,)).fetchone()
        return int(row[0])

    def close(self) -> None:
        self._database.close()
