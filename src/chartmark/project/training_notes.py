"""Which of a source's notes a model may learn from."""

from pathlib import Path

from chartmark.core import ChartmarkError, Document, LossReport, Progress
from chartmark.core.held_out import HeldOut
from chartmark.embeddings.sources import learned_from
from chartmark.formats import ReadOptions
from chartmark.models import Recipe, teaches
from chartmark.project.sources import read
from chartmark.runtime import StrPath


def teaching_notes(
    source: StrPath,
    reading: ReadOptions | None,
    loss: LossReport,
    progress: Progress,
    reserved: HeldOut,
    *,
    required: bool = True,
    synthetic: bool = False,
) -> list[Document]:
    """The notes that a model may learn from. The rest are counted, and `reserved` is told."""
    notes, left = [], LossReport()
    for note in read(source, reading, loss=loss, progress=progress):
        reserved.add(note)
        if note.synthetic and not synthetic:
            left.add("note not learned from: it is synthetic")
        elif teaches(note) and (note.reviewed or note.judgements):
            notes.append(note)
        elif note.predicted is not None:
            left.add("note not learned from: its annotations are a model's predictions")
        elif note.held_out:
            left.add(f"note not learned from: it is in the {note.split} split")
        else:
            left.add("note not learned from: nothing in it is confirmed")
    notes = list(reserved.others(notes, left))
    if required and not notes:
        reasons = "; ".join(left.lines()) or "it holds no notes"
        raise ChartmarkError(f"{source} has no confirmed annotations to learn from ({reasons}).")
    if notes:
        loss.counts += left.counts
    return notes


def refuse_leaky_embeddings(recipe: Recipe, reserved: HeldOut) -> None:
    """Embeddings made from the hospital's own export have read the test notes too."""
    for options in (recipe.entity_options, recipe.relation_options):
        folder = options.get("embeddings")
        if folder and (n := learned_from(Path(str(folder)).expanduser(), reserved.test_wordings)):
            raise ChartmarkError(
                f"The embeddings in {folder} were learned from {n:,} of the test notes, so a test "
                "score would not be blind. Run `chartmark embed` again on the source that you "
                "train on, which knows the splits."
            )
