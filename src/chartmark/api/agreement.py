"""`agreement`: between the people of a project, or between sources that each annotated."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Literal, get_args

from chartmark.core import (
    ChartmarkError,
    Document,
    Progress,
    UsageError,
    infer_schema,
    silent,
    unknown_name,
)
from chartmark.formats import ReadOptions
from chartmark.metrics.agreement import Agreement, Version, agree
from chartmark.project.sources import SchemaSource, declared, read
from chartmark.runtime import StrPath, as_paths
from chartmark.store import Store, doubles, is_project, settings
from chartmark.store.doubles import version_of
from chartmark.text import Corpus, covering_distance, relation_distances

Part = Literal["all", "calibration", "after"]


def agreement(
    source: StrPath | Sequence[StrPath],
    *,
    part: Part = "all",
    schema: SchemaSource = None,
    language: str | None = None,
    reading: ReadOptions | None = None,
    progress: Progress = silent,
) -> Agreement:
    """F1 and kappa for each two annotators, on their versions before any was settled.

    Give a project, or several sources of the same notes, each by one person. `part` chooses a
    project's calibration round or the work after it.
    """
    if part not in get_args(Part):
        raise unknown_name("part", part, get_args(Part))
    paths = as_paths(source)
    if paths[1:]:
        found = _between(paths, schema, language, reading, progress)
        lacking = "No note is confirmed in two of these sources under the same id."
    elif paths and is_project(paths[0]):
        with Store(paths[0]) as store:
            found = read_agreement(store, part)
        lacking = "Nothing has been annotated twice yet. That begins once there are two accounts."
    else:
        raise UsageError(
            "Name a project, or two or more sources with one annotator's work in each."
        )
    if found is None:
        raise ChartmarkError(lacking)
    return found


def read_agreement(store: Store, part: Part = "all") -> Agreement | None:
    with store.reading() as db:
        config, calibration = settings.load(db), None if part == "all" else part == "calibration"
        versions = []
        for number in doubles.numbers(db, "disputed", "agreed", "settled", calibration=calibration):
            first, second = (
                Version(str(t.author), version_of(db, t)) for t in doubles.versions(db, number)
            )
            # A reviewer may have finished a colleague's flagged version besides their own.
            versions += [(first, second)] * (first.author != second.author)
    return agree(versions, config.schema, config.language, config.distance)


def _between(
    paths: Sequence[Path],
    schema: SchemaSource,
    language: str | None,
    reading: ReadOptions | None,
    progress: Progress,
) -> Agreement | None:
    names = [path.stem for path in paths]
    if len(set(names)) < len(names):
        names = [f"{number}: {path}" for number, path in enumerate(paths, 1)]
    by_id: dict[str, list[Version]] = {}
    for name, path in zip(names, paths, strict=True):
        for note in read(path, reading, progress=progress, synthetic=False):
            if note.reviewed:
                _check_text(note, name, others := by_id.setdefault(note.id, []))
                others.append(Version(name, note))
    every = [version.note for versions in by_id.values() for version in versions]
    known, language = declared(paths[0], schema, language)
    distance = covering_distance(relation_distances(Corpus(every, language)))
    pairs = (pair for versions in by_id.values() for pair in combinations(versions, 2))
    return agree(pairs, known or infer_schema(every), language, distance)


def _check_text(note: Document, name: str, others: Sequence[Version]) -> None:
    if others and others[0].note.text != note.text:
        raise ChartmarkError(
            f"Note {note.id!r} has different text in {others[0].author} and in {name}, so their "
            "offsets cannot be compared. Check the line endings."
        )
