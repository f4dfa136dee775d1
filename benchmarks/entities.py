"""Entity accuracy and tagging speed on raw text, beside CRFsuite and spaCy."""

from collections.abc import Iterator
from functools import partial

from benchmarks.corpora import CT_EBM, DDI, ITALIAN, NCBI, timed, words
from benchmarks.ours import Fast
from benchmarks.peers import CrfSuite, SpacyNer
from chartmark import Document
from chartmark.metrics import evaluate

HEADER = ("Corpus", "System", "F1", "Training, s", "Words a second", "Speed against CRFsuite")


def rows() -> Iterator[tuple[str, ...]]:
    for data in (NCBI, DDI, CT_EBM, ITALIAN):
        systems = {"CRFsuite": CrfSuite(data.language), "`fast`": Fast(data.language, "entities")}
        if data in (NCBI, DDI):
            systems["spaCy"] = SpacyNer(data.language)
        raw, speeds = [Document(note.id, note.text) for note in data.test], []
        for name, system in systems.items():
            _, training = timed(partial(system.fit, data.train))
            found, seconds = timed(partial(system.predict, raw), 3)
            speeds.append(words(raw) / seconds)
            f1 = evaluate(data.test, found).entities.micro.f1
            speed = (f"{speeds[-1]:,.0f}", f"{speeds[-1] / speeds[0]:.1f}x")
            yield data.name, name, f"{f1:.3f}", f"{training:.1f}", *speed
