"""A whole run: notes go to the workers, their pieces to the journal, and that to the output."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from pathlib import Path

from chartmark.core import ChartmarkError, Document, LossReport, Progress
from chartmark.extraction.batches import Batch, Extraction, Outcome
from chartmark.extraction.journal import NoteJournal, open_journal
from chartmark.extraction.output import Target, publish_failures, publish_notes
from chartmark.extraction.resuming import FINISHED, PUBLISHING, carry_options, digest, start
from chartmark.formats import FORMATS
from chartmark.formats.common.writing import subject
from chartmark.runtime.outputs import check_destination
from chartmark.text import batches

Runner = Callable[[Iterator[Batch]], Generator[list[Outcome], None, None]]
Reader = Callable[[LossReport, Callable[[ChartmarkError], None]], Iterator[Document]]
"""Streams the source, given where to count losses and whom to tell of an unreadable note."""


@dataclass(frozen=True, slots=True)
class Extracted:
    """`documents` are in the output. `reused` notes of the source had been annotated before.

    If any notes `failed`, the file `failures` lists them with their reasons.
    """

    documents: int
    reused: int
    failed: int
    failures: Path | None
    loss: LossReport


def run(
    job: Extraction,
    runner: Runner,
    reader: Reader,
    source: Path,
    target: Target,
    *,
    update: bool,
    overwrite: bool,
    progress: Progress,
) -> Extracted:
    """Extract whatever the destination's journal lacks, and publish the whole."""
    out, chosen, loss = target.path, FORMATS[job.to], LossReport()
    check_destination(out, folder=chosen.folder, overwrite=True, source=source)
    with open_journal(out) as journal:
        may_replace = overwrite or update or journal.fact("state") == PUBLISHING
        check_destination(out, folder=chosen.folder, overwrite=may_replace)
        journal.forget_failures()
        notes = reader(loss, lambda error: journal.fail(None, str(error)))
        # A source that cannot be opened must leave an earlier record as it is.
        first = list(islice(notes, 1))
        start(journal, job, out, target.schema, update=update, overwrite=overwrite)
        if erased := target.erased:
            gone = [id_ for id_, piece in journal.pieces() if erased(subject(job.to, id_, piece))]
            loss.add("note removed from the earlier result: it was erased", len(gone))
            journal.erase(gone)
        options = carry_options(journal, target.options)
        target = replace(target, options=options)
        reused = _annotate(journal, job, runner, chain(first, notes), progress)
        if not any(islice(journal.pieces(), 1)) and (reason := next(journal.failures(), None)):
            raise ChartmarkError(f"Every note failed, so nothing was written. The first: {reason}")
        with _publishing(journal):
            count = publish_notes(journal, target, may_replace, loss, progress)
        failed = publish_failures(journal, target)
        if chosen.holds.readable:
            journal.needed = False
        else:
            journal.keep(state=FINISHED, writing=asdict(options))
    return Extracted(count, reused, failed, target.failures if failed else None, loss)


@contextmanager
def _publishing(journal: NoteJournal) -> Iterator[None]:
    """Let a later run replace what this one leaves, unless it ends in good order with nothing."""
    before = journal.fact("state")
    journal.record(state=PUBLISHING)
    try:
        yield
    except ChartmarkError:
        journal.record(state=before)
        raise


def _annotate(
    journal: NoteJournal,
    job: Extraction,
    runner: Runner,
    notes: Iterable[Document],
    progress: Progress,
) -> int:
    """Add the pieces that are missing or out of date, and return how many others there were."""
    reused = done = 0
    digests: dict[str, bytes] = {}

    def pending() -> Iterator[Document]:
        nonlocal reused
        for note in notes:
            if journal.enlist(note.id) == (current := digest(note, job)):
                reused += 1
                progress("Extracting", reused + done, None)
            else:
                digests[note.id] = current
                yield note if job.confirmed or job.given_entities else note.bare()

    work: Iterator[Batch] = ([(n, digests.pop(n.id)) for n in b] for b in batches(pending()))
    if first := next(work, None):
        with closing(runner(chain([first], work))) as results:
            for outcomes in results:
                journal.add(outcomes)
                journal.record()
                done += len(outcomes)
                progress("Extracting", reused + done, None)
    return reused
