"""Which notes wait for a second person, and for whom."""

from dataclasses import dataclass
from typing import Literal

from chartmark.core import Split
from chartmark.store import Connection, doubles, users


@dataclass(frozen=True, slots=True)
class Waiting:
    note: str
    split: Split
    by: list[str]
    """Who has annotated it."""
    needs: Literal["a second annotator", "a reviewer"]
    people: list[str]
    """Who could be that."""


def waiting_notes(db: Connection) -> dict[int, Waiting]:
    """The held-out ones, by note number."""
    accounts, found = users.every(db), {}
    for number, id, split, state, by in doubles.awaiting_held_out(db):
        if state == "disputed":
            reviewers = [user.name for user in accounts if user.may("reviewer")]
            found[number] = Waiting(id, split, by, "a reviewer", reviewers)
        else:
            others = [user.name for user in accounts if user.name not in by]
            found[number] = Waiting(id, split, by, "a second annotator", others)
    return found
