"""Remembering millions of keys in constant memory."""

from chartmark.runtime.temporary import nameless_database


class SeenKeys:
    """Maps keys to a number each, in a temporary database that spills to disk as it grows."""

    def __init__(self) -> None:
        table = "CREATE TABLE seen (key BLOB PRIMARY KEY, value) WITHOUT ROWID"
        self._run = nameless_database(table, self).execute

    def add(self, key: str, value: int = 0) -> int | None:
        """Record a new key, or return the number that it already has."""
        raw = _raw(key)
        if self._run("INSERT OR IGNORE INTO seen VALUES (?, ?)", (raw, value)).rowcount:
            return None
        return int(self._run("SELECT value FROM seen WHERE key = ?", (raw,)).fetchone()[0])

    def count(self, key: str) -> int:
        """How many times the key has now been counted."""
        if (earlier := self.add(key, 1)) is None:
            return 1
        self._run("UPDATE seen SET value = value + 1 WHERE key = ?", (_raw(key),))
        return earlier + 1


def _raw(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
