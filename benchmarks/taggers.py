"""Entity accuracy of the neural taggers on raw text, with default options."""

from collections.abc import Iterator
from functools import partial

from benchmarks.corpora import ITALIAN, NCBI, Dataset, timed, words
from benchmarks.ours import MINI, MULTILINGUAL, tagger
from chartmark import Document
from chartmark.metrics import evaluate

HEADER = ("Corpus", "Model", "Encoder", "F1", "Training, min", "Words a second")

RUNS = (
    (NCBI, "transformer", MINI),
    (NCBI, "bilstm-crf", ""),
    (ITALIAN, "transformer", MULTILINGUAL),
    (ITALIAN, "bilstm-crf", ""),
)


def row(data: Dataset, model: str, encoder: str) -> tuple[str, ...]:
    system = tagger(data.language, model, **({"encoder": encoder} if encoder else {}))
    _, training = timed(partial(system.fit, data.train))
    raw = [Document(note.id, note.text) for note in data.test]
    found, seconds = timed(partial(system.predict, raw))
    f1 = evaluate(data.test, found).entities.micro.f1
    speed = f"{training / 60:.1f}", f"{words(raw) / seconds:,.0f}"
    return data.name, f"`{model}`", encoder.rpartition("/")[2], f"{f1:.3f}", *speed


def rows() -> Iterator[tuple[str, ...]]:
    return (row(*run) for run in RUNS)
