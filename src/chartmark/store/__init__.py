"""The project file: one SQLite database. Each module holds the queries for one kind of thing."""

from chartmark.store.database import Connection, Store, is_project

__all__ = ["Connection", "Store", "is_project"]
