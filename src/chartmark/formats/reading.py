"""Reading a source: finding each file's format, and keeping ids unique."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from posixpath import basename, commonprefix, splitext

from chartmark.core import Document, InputError, InvalidValueError, LossReport
from chartmark.formats.base import Format, Match
from chartmark.formats.ledger import Ledger
from chartmark.formats.read_options import ReadOptions
from chartmark.formats.registry import FORMATS
from chartmark.formats.sidecar import SIDECAR, Sidecars
from chartmark.formats.source import Source, SourceFile, located, open_source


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
    named = source.options.format
    formats = [FORMATS[name] for name in ([named] if named else FORMATS)]
    sidecars, recognised = Sidecars(), False
    with closing(Ledger()) as seen:
        for file in _files(source, formats):
            try:
                with located(file.location):
                    if (chosen := _choose(file, formats)) is None:
                        _skip(file)
                        continue
                    recognised = True
                    yield from _unique(sidecars.read(file, chosen), file, seen)
            except InputError as error:
                if source.named or source.on_failure is None:
                    raise
                source.on_failure(error)
    if not recognised:
        names = named or ", ".join(name for name in FORMATS if FORMATS[name].holds.readable)
        remedy = "Name its format with --from, and any encoding but UTF-8 with --encoding"
        raise InputError(path, None, f"Found no notes in these formats: {names}", remedy)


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


def _skip(file: SourceFile) -> None:
    if file.suffix != ".conf" and not file.path.endswith(SIDECAR):
        file.loss.add(f"file in another format skipped ({file.suffix or 'no extension'})")


def _unique(documents: Iterator[Document], file: SourceFile, seen: Ledger) -> Iterator[Document]:
    try:
        for document in documents:
            content = hash((document, *[(e.attributes, e.code) for e in document.entities]))
            earlier = seen.add(document.id, content)
            if earlier is None:
                yield document
            elif earlier == content:
                file.loss.add("exact repeat of a note dropped")
            else:
                cause = f"Two notes have the id {document.id!r} but other text or annotations"
                with file.one_note(None):
                    raise file.error(None, cause, "Give each note its own id")
    except InvalidValueError as error:
        raise file.error(None, str(error)) from None
