"""Italian drugs from 100 annotated notes: what embeddings, a term list and augmentation add.

Embeddings are learned from E3C's unlabelled text and the text of the training split, and kept
in `.benchmarks/` for the next run.
"""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

import chartmark
from benchmarks.corpora import ITALIAN, path, timed
from benchmarks.ours import MULTILINGUAL, tagger
from chartmark import Document, TermOptions
from chartmark.distant import Dictionary, Term, read_terms, synthesise
from chartmark.metrics import evaluate

HEADER = ("Model", "Representation", "Alone", "With the list", "And augmented", "Errors left")

METHODS = ("word2vec-cbow", "word2vec-skipgram", "fasttext-cbow", "fasttext-skipgram", "elmo")
RUNS = (
    *(("fast", name, 3) for name in ("", "general", *METHODS)),
    *(("bilstm-crf", name, 1) for name in ("", "general", *METHODS)),
    ("transformer", "", 1),
)


def embeddings(name: str) -> str:
    if name == "general":
        return str(path("vectors/it-general.bin"))
    if not (folder := Path(".benchmarks", name)).exists():
        folder.parent.mkdir(exist_ok=True)
        sources = [path("e3c-it/unlabelled.jsonl"), path(ITALIAN.train_path)]
        made, seconds = timed(lambda: chartmark.embed(sources, folder, name, language="it"))
        print(f"<!-- {name}: {made.tokens:,} tokens, {seconds / 60:.1f} min -->", flush=True)
    return str(folder)


@cache
def medicines() -> list[Term]:
    listed = path("dictionaries/aifa-equivalent-medicines.csv")
    return list(read_terms(listed, TermOptions(column="Principio attivo", encoding="cp1252")))


def score(
    model: str, options: dict, train: list[Document], test: list[Document], help_: int
) -> float:
    """With `help_` 1 there is the term list, and with 2 augmentation too."""
    lists = {label: medicines() for label in chartmark.infer_schema(train).entity_labels}
    made = synthesise(train, lists, language="it").documents if help_ > 1 else ()
    system = tagger("it", model, **options)
    system.fit([*train, *made], Dictionary(lists) if help_ else None)
    return evaluate(test, system.predict(test)).entities.micro.f1


@cache
def mean_f1(model: str, name: str, draws: int, help_: int) -> float:
    options = {"embeddings": embeddings(name)} if name else {}
    options |= {"encoder": MULTILINGUAL} if model == "transformer" else {}
    drawn = (random.Random(seed).sample(ITALIAN.train, 100) for seed in range(draws))
    return fmean(score(model, options, train, ITALIAN.test, help_) for train in drawn)


def row(model: str, name: str, draws: int) -> tuple[str, ...]:
    # The transformer takes too long to try the list by itself.
    f1s = {h: mean_f1(model, name, draws, h) for h in range(0, 3, 1 + (model == "transformer"))}
    left = (1 - f1s[2]) / (1 - mean_f1(model, "", draws, 0))
    cells = (f"{f1s[h]:.3f}" if h in f1s else "" for h in range(3))
    name = MULTILINGUAL.rpartition("/")[2] if model == "transformer" else name
    return f"`{model}`", name or "none", *cells, f"{left:.2f}"


def rows() -> Iterator[tuple[str, ...]]:
    return (row(*run) for run in RUNS)
