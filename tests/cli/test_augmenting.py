import json
from dataclasses import replace
from pathlib import Path

import pytest

import chartmark
from tests.formats.samples import counted
from tests.models.notes import SCHEMA, notes, renamed, scored

DRUGS = ["apixaban", "edoxaban", "folic acid"]
REAL = list(notes(4))


@pytest.fixture(autouse=True)
def files(command):
    Path("drugs.txt").write_text("\n".join(DRUGS))
    chartmark.write(REAL, "gold.jsonl", "jsonl")


@pytest.fixture
def mixed(command):
    command("augment gold.jsonl --terms Drug=drugs.txt --out mixed.jsonl")
    return list(chartmark.read("mixed.jsonl"))


@pytest.mark.parametrize("to", ["jsonl", "brat", "conll"])
def test_augment_writes_the_notes_and_marked_copies(command, to):
    printed = command(f"augment gold.jsonl --terms Drug=drugs.txt --out out --to {to}")
    assert "Drug 12 15 3 of 3" in " ".join(printed.split())
    written = list(chartmark.read("out"))
    assert [note.id for note in written if not note.synthetic] == [note.id for note in REAL]
    drugs = [
        e.quote(n.text) for n in written if n.synthetic for e in n.entities if e.label == "Drug"
    ]
    assert sorted(drugs) == DRUGS


def test_training_on_the_output_is_training_with_augment(command, mixed):
    printed = command("train gold.jsonl --terms Drug=drugs.txt --augment --augment-cap 2 --out m")
    assert "Stopped at the cap: Drug" in printed
    assert "from 4 notes, 2 synthetic sentences and 3 terms" in printed
    trained = chartmark.train("gold.jsonl", terms={"Drug": "drugs.txt"}, augment=True)
    assert set(trained.augmentation.documents) == {note for note in mixed if note.synthetic}
    from_file, plain = chartmark.train("mixed.jsonl"), chartmark.train("gold.jsonl")
    assert (from_file.documents, from_file.synthetic) == (trained.documents, trained.synthetic)
    linked = [
        scored(t.pipeline.pipe(REAL, given_entities=True)) for t in (trained, from_file, plain)
    ]
    assert linked[0] == linked[1] == linked[2]


def test_training_minds_the_held_out_notes_of_its_source(mixed):
    origin = next(note.synthetic for note in mixed if note.synthetic)
    moved = [replace(note, split="test") if note.id == origin else note for note in mixed]
    chartmark.write(moved, "moved.jsonl", "jsonl")
    trained = chartmark.train("moved.jsonl")
    assert trained.synthetic == sum(note.synthetic not in (None, origin) for note in mixed)
    twins = renamed((replace(d.bare(), text=f"{d.text} Seen.") for d in REAL), "t", split="test")
    chartmark.write(REAL + twins, "twins.jsonl", "jsonl")
    trained = chartmark.train("twins.jsonl", terms={"Drug": "drugs.txt"}, augment=True)
    sentences = {sentence for note in REAL for sentence in note.text.split(". ")}
    assert (trained.synthetic, counted(trained.loss, "also stands in")) == (0, len(sentences))


def test_a_project_takes_no_synthetic_notes_and_augments_from_its_own_lists(command, mixed):
    chartmark.init("p.db", schema=SCHEMA, test_share=0)
    imported = chartmark.import_notes("p.db", "mixed.jsonl")
    assert (imported.added, counted(imported.loss, "train --augment")) == (4, 3)
    command("terms p.db Drug=drugs.txt")
    assert "3 synthetic" in command("augment p.db --out out --to brat")
    assert chartmark.train("p.db", augment=True).synthetic == 3


def test_synthetic_text_is_not_extracted_scored_or_tabulated(command, mixed):
    command("train mixed.jsonl --out m")
    assert "Wrote 4 notes" in command("extract m mixed.jsonl --out found.jsonl")
    scores = chartmark.evaluate("mixed.jsonl", "found.jsonl")
    assert scores.to_json() == chartmark.evaluate("gold.jsonl", "found.jsonl").to_json()
    assert scores.notices() == ["Synthetic notes among the gold, not scored: 3"]
    assert len(chartmark.to_pandas(mixed, "notes")) == 4
    chartmark.write([note for note in mixed if note.synthetic], "only.jsonl", "jsonl")
    assert "is synthetic" in command("evaluate only.jsonl only.jsonl", 1)
    assert "synthetic note left out" in command("extract m only.jsonl --out none.jsonl", 1)


def test_stats_shows_synthetic_text_apart(command, mixed):
    both, real = (json.loads(command(f"stats {name}.jsonl --json")) for name in ("mixed", "gold"))
    assert (both["synthetic"], both["synthetic_entities"]["Drug"]) == (3, 3)
    assert both | {"synthetic": 0, "synthetic_entities": {}} == real
    assert "Synthetic, and not counted above: 3 notes" in command("stats mixed.jsonl")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("augment gold.jsonl", 2, "--terms LABEL=FILE"),
        ("augment gold.jsonl --terms drug=drugs.txt", 2, "Choose from: Dose, Drug, Sign"),
        ("augment gold.jsonl --terms Drug=drugs.txt --to csv", 2, "from the csv format"),
        ("augment drugs.txt --terms Drug=drugs.txt", 1, "No confirmed sentence"),
        ("train gold.jsonl --augment", 2, "--terms LABEL=FILE"),
        ("train gold.jsonl --augment --entities none", 2, "needs an entity model"),
        ("train gold.jsonl --augment-cap 5", 2, "needs --augment"),
        ("train gold.jsonl --embeddings v --entities dictionary --relations none", 2, "Leave out"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(command, line, status, message):
    assert message in command(f"{line} --out out", status)
    assert not Path("out").exists()
