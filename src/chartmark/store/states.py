"""The states of marks and tasks, and the one table of what moves them."""

from typing import Final, Literal, TypeVar, cast, get_args

from chartmark.core import ChartmarkError

MarkState = Literal["suggested", "draft", "confirmed"]
"""Of an entity or a relation. Only a confirmed one is learned from, scored on or exported."""

TaskState = Literal["waiting", "open", "skipped", "flagged", "awaiting", "confirmed", "closed"]
"""A `waiting` task is in a queue. An `awaiting` one holds a finished version of a text that is
annotated twice, and waits for a second person: the other annotator, or a reviewer. The question of
a `closed` one was answered in another task.
"""
TASK_STATES: Final[tuple[TaskState, ...]] = get_args(TaskState)
UNFINISHED: Final[tuple[TaskState, ...]] = ("open", "skipped", "flagged")
FINISHED: Final[tuple[TaskState, ...]] = ("awaiting", "confirmed")

Action = Literal["save", "confirm", "skip", "flag", "reopen"]
"""What a person does with a task."""
Event = Literal[Action, "open", "submit", "settle", "close"]
"""To `submit` is to confirm one of two versions, and to `settle` is to make one text of them."""

S = TypeVar("S", MarkState, TaskState)

_TABLE: Final = """
    mark       save       confirm    reopen
    suggested  draft      confirmed  -
    draft      draft      confirmed  draft
    confirmed  confirmed  confirmed  draft

    task       open  save       skip       flag     confirm    submit     reopen  settle     close
    waiting    open  -          -          -        -          -          -       -          -
    open       open  open       skipped    flagged  confirmed  awaiting   open    -          closed
    skipped    -     skipped    skipped    flagged  confirmed  awaiting   open    -          closed
    flagged    -     flagged    flagged    flagged  confirmed  awaiting   open    -          closed
    awaiting   -     awaiting   awaiting   flagged  -          awaiting   open    confirmed  -
    confirmed  -     confirmed  confirmed  flagged  confirmed  confirmed  open    -          -
    closed     -     closed     closed     flagged  confirmed  awaiting   open    -          -
"""


def _transitions() -> dict[tuple[str, str, str], str]:
    found: dict[tuple[str, str, str], str] = {}
    for block in _TABLE.strip().split("\n\n"):
        (kind, *events), *rows = map(str.split, block.splitlines())
        for state, *targets in rows:
            moves = zip(events, targets, strict=True)
            found |= {(kind, state, event): new for event, new in moves if new != "-"}
    return found


_TRANSITIONS: Final = _transitions()


def mark_after(state: MarkState, event: Event) -> MarkState:
    return _after("mark", state, event)


def task_after(state: TaskState, event: Event) -> TaskState:
    return _after("task", state, event)


def _after(kind: str, state: S, event: Event) -> S:
    if (kind, state, event) not in _TRANSITIONS:
        raise ChartmarkError(f"Cannot {event} a {kind} that is {state}. Open it again.")
    return cast(S, _TRANSITIONS[kind, state, event])
