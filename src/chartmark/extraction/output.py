"""Turning a journal into the destination, and into the list of failures beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from chartmark.core import ChartmarkError, LossReport, Progress, Schema
from chartmark.core.errors import safe_message
from chartmark.extraction.journal import NoteJournal
from chartmark.formats import WriteOptions
from chartmark.formats.common.overwriting import WasErased
from chartmark.formats.common.plain import create, one_line
from chartmark.formats.common.writing import write_pieces
from chartmark.runtime.outputs import publish
from chartmark.runtime.temporary import private_folder


@dataclass(frozen=True, slots=True)
class Target:
    path: Path
    to: str
    schema: Schema
    options: WriteOptions | None
    erased: WasErased | None = None

    @property
    def failures(self) -> Path:
        return self.path.with_name(f"{self.path.name}.failures.log")


def publish_notes(
    journal: NoteJournal, target: Target, overwrite: bool, loss: LossReport, progress: Progress
) -> int:
    """Write every piece that the format accepts, and record the others as failures."""
    try:
        return _write(journal, target, overwrite, loss, progress)
    except (ChartmarkError, ValueError) as error:
        if _from_disk(error) or not _drop_unwritable(journal, target):
            raise
    return _write(journal, target, overwrite, loss, progress)


def publish_failures(journal: NoteJournal, target: Target) -> int:
    """List the failures, one a line, or remove an earlier run's list. Return how many there are."""
    count = 0
    with private_folder(target.failures) as stage:
        with create(stage / "list") as file:
            for line in journal.failures():
                count += 1
                file.write(one_line(line) + "\n")
        if count:
            publish([(stage / "list", target.failures)], [], stage)
        else:
            publish([], [target.failures], stage)
    return count


def _from_disk(error: Exception) -> bool:
    return isinstance(error.__cause__, OSError)


def _write(
    journal: NoteJournal, target: Target, overwrite: bool, loss: LossReport, progress: Progress
) -> int:
    def pieces() -> Iterator[bytes]:
        for count, (_, piece) in enumerate(journal.pieces(), 1):
            progress("Writing", count, None)
            yield piece

    lost = LossReport()  # An attempt that fails must count nothing.
    count = write_pieces(
        pieces(),
        target.path,
        target.to,
        schema=target.schema,
        overwrite=overwrite,
        loss=lost,
        options=target.options,
        erased=target.erased,
    )
    loss.counts.update(lost.counts)
    return count


def _drop_unwritable(journal: NoteJournal, target: Target) -> bool:
    """Find, in one pass, every note that stops the writer. False if no note is to blame."""

    def refusal(rows: Sequence[tuple[str, bytes]]) -> str | None:
        with private_folder(target.path) as stage:
            pieces, trial = (piece for _, piece in rows), stage / "trial"
            try:
                write_pieces(pieces, trial, target.to, schema=target.schema, options=target.options)
            except (ChartmarkError, ValueError) as error:
                if _from_disk(error):
                    raise
                return safe_message(error).replace(str(trial), str(target.path))
        return None

    if refusal([]):
        return False
    rows, refused = journal.pieces(), []
    while some := list(islice(rows, 100)):
        if refusal(some):
            refused += [(row[0], reason) for row in some if (reason := refusal([row]))]
    for id_, reason in refused:
        journal.fail(id_, reason)
    return bool(refused)
