"""`augment`: a corpus with synthetic sentences added for the labels that have term lists."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chartmark.core import (
    ChartmarkError,
    Document,
    LossReport,
    Progress,
    UsageError,
    infer_schema,
    silent,
)
from chartmark.distant import Augmentation, TermOptions, synthesise, without_leaks
from chartmark.formats import ReadOptions, WriteOptions
from chartmark.formats.common.writing import writable
from chartmark.project import term_lists
from chartmark.project.exports import check_export, write_notes
from chartmark.project.sources import SchemaSource, declared, read_some
from chartmark.project.term_lists import require_lists
from chartmark.runtime import StrPath


@dataclass(frozen=True, slots=True)
class Augmented:
    """How many notes were written, real and synthetic, what was made, and what was left out."""

    documents: int
    augmentation: Augmentation
    loss: LossReport


def augment(
    source: StrPath,
    out: StrPath,
    *,
    terms: term_lists.TermFiles | None = None,
    to: str = "jsonl",
    cap: int | None = None,
    schema: SchemaSource = None,
    language: str | None = None,
    seed: int = 0,
    term_options: TermOptions | None = None,
    project_terms: bool = True,
    reading: ReadOptions | None = None,
    writing: WriteOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Augmented:
    """Write the notes of `source` to `out`, with synthetic sentences among them.

    `terms` names term lists by entity label. They replace a project's lists for those labels.
    `cap` is the most new mentions to make for a label; see `distant.synthesise`.
    """
    if not writable(to).holds.synthetic:
        raise UsageError(f"No model can be trained from the {to} format. Use jsonl, brat or conll.")
    check_export(source, out, to, writing, overwrite)
    (given, language), loss = declared(source, schema, language), LossReport()
    lists = term_lists.gathered(
        source, given, terms, term_options, loss, project_terms=project_terms
    )
    require_lists(lists)
    notes = without_leaks(list(read_some(source, reading, loss=loss, progress=progress)), loss)
    if labels := (given or infer_schema(notes)).entity_labels:
        term_lists.check_labels(lists, labels)
    progress("Augmenting", 0, None)
    made = synthesise(notes, lists, cap=cap, language=language, seed=seed)
    if not made.documents:
        reasons = "; ".join([*made.notices(), *made.loss.lines()]) or "the lists are empty"
        raise ChartmarkError(
            f"No confirmed sentence of a training note in {source} can be copied ({reasons})."
        )
    mixed = _mixed(notes, made.documents, seed)
    progress("Writing", 0, None)
    written = write_notes(
        lambda _: mixed, source, out, to, known=given, writing=writing, overwrite=overwrite
    )
    loss.counts += made.loss.counts + written.loss.counts
    return Augmented(written.documents, made, loss)


def _mixed(notes: Sequence[Document], copies: Sequence[Document], seed: int) -> list[Document]:
    """The copies at random places among the notes, for a trainer that does not shuffle."""
    places = np.random.default_rng(seed).permutation(len(notes) + len(copies)) < len(copies)
    streams = iter(notes), iter(copies)
    return [next(streams[is_copy]) for is_copy in places.tolist()]
