"""A million terms: the cost of loading them, and matching speed beside spaCy's PhraseMatcher."""

import csv
import multiprocessing
import random
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import psutil

from benchmarks.corpora import DDI, path, timed, words
from chartmark import Document, EntityType, Pipeline, Recipe, Schema
from chartmark.distant import Dictionary, read_terms

T = TypeVar("T")

HEADER = (
    "System",
    "Terms",
    "Reading and building, s",
    "Peak memory added, MB",
    "Loading again, s",
    "Matches",
    "Words a second",
    "Speed against spaCy",
)
TERMS = 1_000_000

Result = tuple[float, float, float | None, int, float]


def rows(count: int = TERMS) -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        listing, speeds = Path(folder, "terms.csv"), []
        _write_list(listing, count)
        for name, measure in (("spaCy PhraseMatcher", _spacy), ("`dictionary`", _ours)):
            # A new process for each, so that neither reuses memory that the other freed.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                building, memory, loading, matches, speed = pool.submit(measure, listing).result()
            speeds.append(speed)
            costs = f"{building:.1f}", f"{memory:,.0f}", f"{loading:.2f}" if loading else ""
            pace = f"{speed:,.0f}", f"{speed / speeds[0]:.1f}x"
            yield name, f"{count:,}", *costs, f"{matches:,}", *pace


def _write_list(listing: Path, count: int) -> None:
    """DrugBank, filled up with phrases of two to five of the notes' words, each with a code."""
    rng, names = random.Random(0), read_terms(path("dictionaries/drugbank-vocabulary.csv"))
    terms = dict.fromkeys(term.text for term in names)
    vocabulary = sorted({word for n in DDI.train for word in re.findall("[a-z]{2,}", n.text)})
    while len(terms) < count:
        terms[" ".join(rng.choices(vocabulary, k=rng.randint(2, 5)))] = None
    with listing.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("term", "code"))
        writer.writerows((term, f"C{number:07}") for number, term in enumerate(terms))


def _ours(listing: Path) -> Result:
    notes = [Document(note.id, note.text) for note in DDI.train]
    pipeline = Pipeline(Schema((EntityType("drug"),)), Recipe("dictionary"))
    pipeline("Load the compiled code first.")
    terms, building, memory = _cost(lambda: Dictionary({"drug": read_terms(listing)}))
    terms.save(saved := listing.with_suffix(".npz"))
    terms, loading = timed(lambda: Dictionary.load(saved))
    pipeline.use_terms(terms)
    matches, seconds = timed(lambda: sum(len(d.entities) for d in pipeline.pipe(notes)), 3)
    return building, memory, loading, matches, words(notes) / seconds


def _spacy(listing: Path) -> Result:
    import spacy
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    nlp, notes = spacy.blank("en"), DDI.train
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")

    def build() -> None:
        with listing.open(encoding="utf-8", newline="") as file:
            matcher.add("drug", nlp.tokenizer.pipe(row["term"] for row in csv.DictReader(file)))

    def match() -> int:
        documents = nlp.tokenizer.pipe(note.text for note in notes)
        return sum(len(filter_spans(matcher(document, as_spans=True))) for document in documents)

    _, building, memory = _cost(build)
    matches, seconds = timed(match, 3)
    return building, memory, None, matches, words(notes) / seconds


def _cost(work: Callable[[], T]) -> tuple[T, float, float]:
    """The result, its processor time, and the most memory that it added, in megabytes."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    result, seconds = timed(work)
    done.set()
    return result, seconds, (max(sizes) - sizes[0]) / 1e6
