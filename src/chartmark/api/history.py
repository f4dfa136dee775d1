"""`history`: who did what, and when."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from chartmark.runtime import StrPath
from chartmark.runtime.outputs import check_destination, staged
from chartmark.store import Connection, Store
from chartmark.store import history as stored
from chartmark.tabular.sinks import Column, csv_sink

_KINDS = {"entity": "entities", "relation": "relations", "review": "ranges", "judgement": "pairs"}


@dataclass(frozen=True, slots=True)
class Event:
    event: int
    time: str
    """In UTC."""
    author: str
    action: str
    note: str | None
    summary: str
    detail: dict[str, Any]
    """For an edit, the annotations that it added and removed, by their offsets."""


def history(
    project: StrPath,
    *,
    author: str = "",
    action: str = "",
    note: str = "",
    newest_first: bool = False,
) -> Iterator[Event]:
    """Stream the project's events, or those of one person, action or note."""
    with Store(Path(project)) as store, store.reading() as db:
        yield from events(db, author, action, note, 2**62 if newest_first else None)


def events(
    db: Connection, author: str, action: str, note: str, before: int | None
) -> Iterator[Event]:
    for number, time, who, what, id, text in stored.events(db, author, action, note, before):
        detail = json.loads(text)
        yield Event(number, time, who, what, id, _summary(detail), detail)


def _summary(detail: dict[str, Any]) -> str:
    if isinstance(detail.get("removed"), list):
        counts = {side: Counter(_KINDS[kind] for kind, _ in detail[side]) for side in detail}
        parts = (
            f"{kind} "
            + " ".join(
                f"{sign}{n}"
                for sign, side in (("+", "added"), ("−", "removed"))
                if (n := counts[side][kind])
            )
            for kind in _KINDS.values()
            if any(own[kind] for own in counts.values())
        )
        return ", ".join(parts)
    shown = (f"{key}: {_flat(value)}" for key, value in detail.items() if value and key != "schema")
    return "; ".join(part if len(part) <= 200 else f"{part[:199]}…" for part in shown)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} = {_flat(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return f"{value:.3g}" if isinstance(value, float) else " ".join(str(value).split())


def write_history(
    found: Iterator[Event], dest: StrPath, *, overwrite: bool = False, source: StrPath | None = None
) -> int:
    """Write events as CSV, or as JSON lines if the name ends in `.jsonl`, and count them."""
    target, count, names = Path(dest), 0, [field.name for field in fields(Event)]
    check_destination(
        target, folder=False, overwrite=overwrite, source=Path(source) if source else None
    )
    with staged(target) as draft:
        if target.suffix.lower() == ".jsonl":
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                for event in found:
                    file.write(json.dumps({name: getattr(event, name) for name in names}) + "\n")
                    count += 1
        else:
            with csv_sink(draft, list(map(Column, names))) as add:
                for event in found:
                    cells = [getattr(event, name) for name in names[:-1]]
                    add([*cells, json.dumps(event.detail, ensure_ascii=False)])
                    count += 1
    return count
