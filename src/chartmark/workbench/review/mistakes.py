"""How the queue of likely mistakes stands."""

from chartmark.core.messages import Message
from chartmark.runtime.jobs import JobRun
from chartmark.store import Store, history, tasks


class Mistakes(Message):
    run: JobRun
    searched: bool
    waiting: int
    """Tasks in the `mistake` queue."""


def read_mistakes(store: Store, run: JobRun) -> Mistakes:
    with store.reading() as db:
        searched = bool(history.occurrences(db, "find mistakes"))
        return Mistakes(run=run, searched=searched, waiting=tasks.count_unfinished(db, "mistake"))
