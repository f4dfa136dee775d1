"""Writing documents in any format: fitted to it, safely named, and published all at once."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO

from chartmark.core import (
    ChartmarkError,
    Document,
    InvalidValueError,
    LossReport,
    Schema,
    UsageError,
)
from chartmark.core.records import PROJECT, document_from_record, document_to_record
from chartmark.formats.common.base import NO_PAIRS, Export, Format, Piecewise
from chartmark.formats.common.fitting import fit
from chartmark.formats.common.json_stream import json_line
from chartmark.formats.common.names import safe_name
from chartmark.formats.common.options import WriteOptions
from chartmark.formats.common.overwriting import WasErased, reconcile
from chartmark.formats.common.registry import FORMATS
from chartmark.formats.common.sidecar import SIDECAR, checksum, describe, sidecar_beside
from chartmark.runtime.outputs import check_destination, publish
from chartmark.runtime.seen_keys import SeenKeys
from chartmark.runtime.temporary import private_folder


def write(
    documents: Iterable[Document],
    dest: Path,
    format: str,
    *,
    schema: Schema | None = None,
    overwrite: bool = False,
    loss: LossReport | None = None,
    options: WriteOptions | None = None,
    source: Path | None = None,
    project: Mapping[str, object] | None = None,
    erased: WasErased | None = None,
) -> int:
    """Stream the documents to a file or a folder, and return how many were written.

    A failure leaves the destination as it was. Give the `source` that the documents come from,
    and it is never overwritten. What is given of their `project` goes in the sidecar.
    Earlier files in a folder stay, unless they may hold a note that was `erased`.
    """
    chosen = writable(format)
    with _published(Path(dest), chosen, schema, overwrite, loss, options, erased, source) as export:
        sidecar = export.path.with_name(SIDECAR)
        if project and chosen.holds.entities and chosen.holds.readable:
            sidecar.write_text(json_line({PROJECT: project}), "utf-8", newline="")
        return _write_staged(documents, chosen, export, sidecar)


def writable(format: str) -> Format:
    """The named format, unless it can only be read."""
    if not FORMATS[format].holds.writable:
        choices = ", ".join(name for name in FORMATS if FORMATS[name].holds.writable)
        raise UsageError(f"The {format} format can be read, not written. Choose from: {choices}.")
    return FORMATS[format]


def check_options(
    dest: Path, format: str, options: WriteOptions | None, *, update: bool = False
) -> None:
    """Refuse options that would be ignored, and a file that would not be what its name says."""
    options, tabled = options or WriteOptions(), _piecewise(format)
    if not tabled and (options.concepts or options.denied_by or options.table_format):
        raise UsageError(
            "--concepts, --denied-by and --table-format shape tables. Give --to tables or omop."
        )
    if FORMATS[format].folder or (tabled and update and not options.table_format and dest.exists()):
        return
    named, kind = dest.suffix.lower()[1:], options.table_kind if tabled else format
    if named in ("xlsx", "parquet") and named != kind:
        remedy = f"{'' if tabled else '--to tables '}--table-format {named}"
        raise UsageError(f"{dest} would hold {kind}, not {named}. Rename it, or give {remedy}.")


def encode(
    format: str, note: Document, predicted: Document, schema: Schema, *, assessed: bool = True
) -> bytes:
    """One note's piece for `write_pieces`: the format's own, or else a line of JSONL.

    A note is not `assessed` if nothing looked for its entities, so that finding none means nothing.
    """
    if own := _piecewise(format):
        return own.encode(note, predicted if assessed else None, schema)
    return json_line(document_to_record(predicted)).encode()


def subject(format: str, id_: str, piece: bytes) -> Document:
    """As much as a piece tells of its note."""
    if _piecewise(format):
        from chartmark.analysis.mentions import unpack

        return Document(id_, "", patient=unpack(piece).patient)
    return document_from_record(json.loads(piece))


@cache
def _piecewise(format: str) -> Piecewise | None:
    chosen = FORMATS[format]
    return chosen if isinstance(chosen, Piecewise) else None


def write_pieces(
    pieces: Iterable[bytes],
    dest: Path,
    format: str,
    *,
    schema: Schema,
    overwrite: bool = False,
    loss: LossReport | None = None,
    options: WriteOptions | None = None,
    erased: WasErased | None = None,
) -> int:
    """Like `write`, from what `encode` made of notes with distinct ids."""
    chosen, count = writable(format), 0

    def counted() -> Iterator[bytes]:
        nonlocal count
        for piece in pieces:
            count += 1
            yield piece

    with _published(dest, chosen, schema, overwrite, loss, options, erased) as export:
        if own := _piecewise(format):
            own.assemble(counted(), export)
        elif format == "jsonl":
            with export.path.open("wb") as file:
                file.writelines(counted())
        else:
            documents = (document_from_record(json.loads(piece)) for piece in pieces)
            count = _write_staged(documents, chosen, export, export.path.with_name(SIDECAR))
    return count


@contextmanager
def _published(
    dest: Path,
    chosen: Format,
    schema: Schema | None,
    overwrite: bool,
    loss: LossReport | None,
    options: WriteOptions | None,
    erased: WasErased | None,
    source: Path | None = None,
) -> Iterator[Export]:
    """A staged export, with a sidecar beside it, that becomes the destination if all goes well."""
    try:
        check_destination(dest, folder=chosen.folder, overwrite=overwrite, source=source)
        target = dest.resolve()
        with private_folder(target) as stage:
            export = Export(
                stage / "notes", schema, options or WriteOptions(), loss or LossReport()
            )
            (stage / SIDECAR).touch()
            if chosen.folder:
                export.path.mkdir()
            yield export
            if not target.is_dir():  # It may have appeared during a long run.
                check_destination(dest, folder=chosen.folder, overwrite=overwrite)
            if chosen.folder:
                _publish_folder(export, stage, target, erased)
            else:
                _publish_file(export, stage, target)
    except OSError as error:
        raise ChartmarkError(f"Cannot write {dest}: {error.strerror or error}.") from error
    except UnicodeEncodeError:
        cause = f"Cannot write {dest}: a note holds half of a UTF-16 pair, which is not text."
        raise InvalidValueError(cause) from None


def _write_staged(
    documents: Iterable[Document], chosen: Format, export: Export, sidecar: Path
) -> int:
    count, left_out = 0, export.loss.counts[NO_PAIRS]

    def prepared(ids: SeenKeys, names: SeenKeys, entries: IO[str]) -> Iterator[Document]:
        nonlocal count
        for original in documents:
            if ids.add(original.id) is not None:
                raise InvalidValueError(f"Two notes have the id {original.id!r}.")
            if document := fit(original, chosen.holds, export):
                count += 1
                if chosen.holds.needs_sidecar:
                    document = _named(document, count, chosen, names, entries)
                yield document

    with sidecar.open("a", encoding="utf-8", newline="") as entries:
        chosen.write(prepared(SeenKeys(), SeenKeys(), entries), export)
    return count - (export.loss.counts[NO_PAIRS] - left_out)


def _named(
    document: Document, position: int, chosen: Format, names: SeenKeys, entries: IO[str]
) -> Document:
    """The document under a safe name, after telling the sidecar what the format cannot keep."""
    name = safe_name(document.id, names)
    if entry := describe(document, name if chosen.holds.ids else None, chosen.holds):
        if chosen.folder or chosen.holds.pairs:
            entries.write(json_line({"file": name} | entry))
        else:
            place = {"position": position, "checksum": checksum(document.text)}
            entries.write(json_line(place | entry))
    return document if name == document.id else replace(document, id=name)


def _publish_file(export: Export, stage: Path, dest: Path) -> None:
    # The sidecar goes first, so that predictions never lie there unmarked.
    if (stage / SIDECAR).stat().st_size:
        publish([(stage / SIDECAR, sidecar_beside(dest)), (export.path, dest)], [], stage)
    else:
        publish([(export.path, dest)], [sidecar_beside(dest)], stage)


def _publish_folder(export: Export, stage: Path, dest: Path, erased: WasErased | None) -> None:
    sidecar = stage / SIDECAR
    if not dest.is_dir():
        if sidecar.stat().st_size:
            sidecar.replace(export.path / SIDECAR)
        publish([(export.path, dest)], [], stage)
        return
    written = list(export.path.iterdir())
    stale = reconcile(export, dest, sidecar, erased)
    if sidecar.stat().st_size:
        written.insert(0, sidecar)
    else:
        stale.append(dest / SIDECAR)
    publish([(path, dest / path.name) for path in written], stale, stage)
