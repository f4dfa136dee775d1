"""What becomes of the files that a folder already holds when notes are written into it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final

from chartmark.core import MAX_NOTE_LENGTH, Document
from chartmark.core.fields import Record
from chartmark.formats.common.base import Export
from chartmark.formats.common.json_stream import json_line
from chartmark.formats.common.options import TABLE_FORMATS, ReadOptions
from chartmark.formats.common.sidecar import SIDECAR, by_file
from chartmark.formats.common.source import Source

WasErased = Callable[[Document], bool]
"""Given a note's id, with its patient and text where those are known."""

LEFT_BEHIND: Final = "earlier file left in the destination"
REMOVED: Final = "earlier file removed from the destination: it may hold an erased note"
_NOTE_FILES: Final = (".txt", ".ann", ".xml", ".xmi")


def reconcile(export: Export, dest: Path, sidecar: Path, erased: WasErased | None) -> list[Path]:
    """Keep the sidecar entries of notes that stay, and list the files that must not stay."""

    def written(name: str) -> bool:
        # Asking the disk, because it alone knows whether letter case matters.
        return (export.path / name).exists()

    others = [
        p for p in dest.iterdir() if p.is_file() and p.name != SIDECAR and not written(p.name)
    ]
    old = Source(dest, ReadOptions(), export.loss).find("", SIDECAR)
    entries = {stem: entry for stem, (_, entry) in by_file(old).items()} if old else {}
    # An old .ann would attach itself to the new text.
    stale = {p for p in others if p.suffix.lower() == ".ann" and written(f"{p.stem}.txt")}
    if erased:
        going = _erased_notes(others, entries, erased) | _tables(others, dest)
        export.loss.add(REMOVED, len(going))
        stale |= going
    staying = set(others) - stale
    export.loss.add(LEFT_BEHIND, len(staying))
    # A note left in another format under the same name has lost its entry to the new one.
    stems = {path.stem for path in staying} - {path.stem for path in export.path.iterdir()}
    with sidecar.open("a", encoding="utf-8", newline="") as file:
        file.writelines(json_line(entries[stem]) for stem in sorted(stems & entries.keys()))
    return sorted(stale)


def _erased_notes(
    files: Iterable[Path], entries: dict[str, Record], erased: WasErased
) -> set[Path]:
    files = [path for path in files if path.suffix in _NOTE_FILES]
    stems = set()
    for path in files:
        entry = entries.get(path.stem, {})
        text = path.read_bytes().decode(errors="replace") if path.suffix == ".txt" else ""
        id_, patient = str(entry.get("id", path.stem)), entry.get("patient")
        if erased(Document(id_, text[:MAX_NOTE_LENGTH], patient=patient and str(patient))):
            stems.add(path.stem)
    return {path for path in files if path.stem in stems}


def _tables(files: Iterable[Path], dest: Path) -> set[Path]:
    """Tables in another format than today's. Each may have rows of any note."""
    from chartmark.analysis.tables import table_files

    return {path for kind in TABLE_FORMATS for path in table_files(dest, kind)}.intersection(files)
