"""Pages of the project's history."""

from dataclasses import replace
from itertools import islice

from chartmark.api.history import Event, events
from chartmark.core.messages import Message
from chartmark.store import Store, history


class History(Message):
    events: list[Event]
    """Newest first, without their `detail`."""
    authors: list[str]
    actions: list[str]
    """All that the history has. Empty after the first page."""


def history_page(
    store: Store, author: str, action: str, note: str, before: int | None, limit: int
) -> History:
    with store.reading() as db:
        found = islice(events(db, author, action, note, before or 2**62), limit)
        return History(
            events=[replace(event, detail={}) for event in found],
            authors=[] if before else history.distinct(db, "author"),
            actions=[] if before else history.distinct(db, "action"),
        )
