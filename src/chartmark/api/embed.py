"""`embed`: from unlabelled text to word vectors or a language model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from chartmark.core import (
    ChartmarkError,
    Document,
    InputError,
    LossReport,
    Progress,
    UsageError,
    silent,
)
from chartmark.core.held_out import HeldOut
from chartmark.core.options import Settings
from chartmark.embeddings.folder import LANGUAGE_MODEL_FILES
from chartmark.embeddings.methods import Embedder
from chartmark.formats import ReadOptions
from chartmark.project.sources import counted, project_settings
from chartmark.project.unlabelled_text import Texts
from chartmark.runtime import StrPath, as_paths
from chartmark.runtime.outputs import check_destination, staged


@dataclass(frozen=True, slots=True)
class Embedded:
    """How much text was learned from, how many words have a vector, and what was left out."""

    documents: int
    tokens: int
    words: int
    loss: LossReport
    unread: tuple[InputError, ...]
    """Each HTML or PDF file that gave no text, and why."""


def embed(
    source: StrPath | Sequence[StrPath],
    out: StrPath,
    method: str = "fasttext-skipgram",
    *,
    language: str | None = None,
    settings: Settings | None = None,
    seed: int = 0,
    reading: ReadOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Embedded:
    """Learn embeddings from one or several sources, and save them in the folder `out`.

    A source may also hold HTML and PDF files. Nothing held out or synthetic is learned from.
    """
    paths = as_paths(source)
    if not paths:
        raise UsageError("Name at least one source of text.")
    folder, loss = Path(out), LossReport()
    for path in paths:
        check_destination(folder, folder=True, overwrite=overwrite, source=path)
    languages = (config.language for path in paths if (config := project_settings(path)))
    embedder = Embedder(method, settings or {}, language or next(languages, "en"), seed)
    unread: list[InputError] = []
    sources = [Texts(path, reading) for path in paths]
    notes = (note for texts in sources for note in texts.notes(LossReport()))
    held = HeldOut(counted(notes, "Finding held-out notes", progress))
    found = (
        note for texts in sources for note in chain(texts.notes(loss), texts.pages(loss, unread))
    )
    usable = held.others(_real(counted(found, "Reading", progress), loss), loss)
    if (first := next(usable, None)) is None:
        reasons = "".join(f"\n  {line}" for line in (*unread, *loss.lines()))
        raise ChartmarkError(f"There is no text to learn from.{reasons}")
    with staged(folder, [folder / name for name in LANGUAGE_MODEL_FILES]) as draft:
        draft.mkdir()
        learned = embedder.learn(chain([first], usable), draft, progress)
    return Embedded(learned.documents, learned.tokens, learned.words, loss, tuple(unread))


def _real(notes: Iterable[Document], loss: LossReport) -> Iterator[Document]:
    for note in notes:
        if note.synthetic:
            loss.add("note not learned from: it is synthetic")
        else:
            yield note
