"""Reading a source: finding each file's format, and keeping ids unique."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from posixpath import basename, commonprefix, splitext

from chartmark.core import Document, InputError, InvalidValueError, LossReport, UsageError
from chartmark.formats.common.base import Format, Match
from chartmark.formats.common.note_tables.columns import LINE
from chartmark.formats.common.note_tables.table_format import TableFormat
from chartmark.formats.common.options import ReadOptions
from chartmark.formats.common.registry import FORMATS
from chartmark.formats.common.sidecar import SIDECAR, Sidecars
from chartmark.formats.common.source import Source, SourceFile, located, open_source
from chartmark.runtime.seen_keys import SeenKeys
from chartmark.tabular import plain_name


def read(
    source: Path,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    loss: LossReport | None = None,
    *,
    on_failure: Callable[[InputError], None] | None = None,
) -> Iterator[Document]:
    """Stream the notes of a file, a folder or a zip. What cannot be kept is counted in `loss`.

    Given `on_failure`, a bad note, or a bad file among several, is passed to it and the rest go
    on. A doubt about a whole table still raises, as does a source in which no note can be read.
    """
    first: list[InputError] = []

    def failed(error: InputError) -> None:
        first[:] = first or [error]
        if on_failure:
            on_failure(error)

    with open_source(Path(source), options, loss or LossReport()) as opened:
        opened.on_failure = failed if on_failure else None
        documents = _notes(opened, Path(source))
        if (document := next(documents, None)) is not None:
            yield document
            yield from documents
        elif first:
            raise first[0]


def _notes(source: Source, path: Path) -> Iterator[Document]:
    formats, sidecars, recognised = _formats(source), Sidecars(), False
    seen = SeenKeys()
    for file in _files(source, formats):
        try:
            with located(file.location):
                if (chosen := _choose(file, formats)) is None:
                    _skip(file)
                    continue
                recognised = True
                yield from _unique(sidecars.read(file, chosen), file, seen, chosen)
                source.word_edges.end_file()
        except InputError as error:
            # With lines to join, any note could be missing the ones in this file.
            if source.named or source.options.line_column:
                raise
            source.fail(error)
    source.word_edges.end_source()
    if recognised and source.options.line_column:
        joined = source.lines.joined(source.loss, source.fail)
        yield from _unique(joined, source.file(source.named or ""), seen, None)
    if not recognised:
        names = source.options.format or ", ".join(n for n in FORMATS if FORMATS[n].holds.readable)
        remedy = "Name its format with --from, and any encoding but UTF-8 with --encoding"
        cause = f"Found no notes in these formats: {names}"
        raise source.doubt or InputError(path, None, cause, remedy)


def _formats(source: Source) -> list[Format]:
    if (name := source.options.format) and not FORMATS[name].holds.readable:
        raise UsageError(f"{name} is only written, not read. Leave --from out.")
    formats = [FORMATS[name]] if name else [FORMATS[name] for name in FORMATS]
    return [known for known in formats if known.holds.readable]


def recognised_files(source: Source) -> Iterator[tuple[SourceFile, Format | None]]:
    """Each file with the format that would read it."""
    formats = _formats(source)
    return ((file, _choose(file, formats)) for file in _files(source, formats))


def _files(source: Source, formats: list[Format]) -> Iterator[SourceFile]:
    """Each file, named by its stem, or by its path where another folder has the same stem."""
    paths = source.paths()
    suffixes = {suffix for known in formats for suffix in known.suffixes}
    bases = {base for base, suffix in map(splitext, paths) if suffix.lower() in suffixes}
    stems = Counter(map(basename, bases))
    # A zip usually wraps a folder in one more level, which must not change the ids.
    outer = commonprefix(list(bases)).rfind("/") + 1
    for path in paths:
        base = splitext(path)[0]
        yield source.file(path, base[outer:] if stems[basename(base)] > 1 else None)


def _choose(file: SourceFile, formats: list[Format]) -> Format | None:
    if file.source.named:
        candidates = formats
    else:
        candidates = [known for known in formats if file.suffix in (*known.suffixes, "")]
    if file.source.options.format and candidates and (file.suffix or file.source.named):
        return candidates[0]
    best, best_match = None, Match.NO
    for candidate in candidates:
        if (match := candidate.recognise(file)) > best_match:
            best, best_match = candidate, match
        if best_match is Match.CERTAIN:
            break
    return best


def skipped(suffix: str) -> str:
    """How a file that holds no notes is counted."""
    return f"file in another format skipped ({suffix or 'no extension'})"


def _skip(file: SourceFile) -> None:
    if file.suffix != ".conf" and not file.path.endswith(SIDECAR):
        file.loss.add(skipped(file.suffix))


def _unique(
    documents: Iterator[Document], file: SourceFile, seen: SeenKeys, chosen: Format | None
) -> Iterator[Document]:
    try:
        for document in documents:
            content = hash((document, *[(e.attributes, e.code) for e in document.entities]))
            earlier = seen.add(document.id, content)
            if earlier is None:
                yield document
            elif earlier == content:
                file.loss.add("exact repeat of a note dropped")
            else:
                _refuse_repeat(document, file, chosen)
    except InvalidValueError as error:
        raise file.error(None, str(error)) from None


def _refuse_repeat(document: Document, file: SourceFile, chosen: Format | None) -> None:
    cause = f"Two notes have the id {document.id!r} but other text, details or annotations"
    remedy = "Give each note its own id"
    has_rows = isinstance(chosen, TableFormat) or chosen is FORMATS["jsonl"]
    if has_rows and not document.annotated:
        if numbering := next((key for key in document.meta if plain_name(key) in LINE), None):
            # Going on would take the first line of every note for the whole of it.
            remedy = f"To join its rows, name {numbering!r} with --line-column"
            raise UsageError(str(file.error(None, cause, remedy)))
        remedy = (
            "If they are lines of one note, name the column that numbers them with --line-column. "
            "If the id is a patient's, name its column with --patient-column"
        )
    file.source.fail(file.error(None, cause, remedy))
