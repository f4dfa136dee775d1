"""Nothing of a test patient reaches anything that learns, by any route."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import chartmark
from chartmark import ChartmarkError, Document
from chartmark.core.held_out import patient_key
from chartmark.embeddings import load_embeddings
from chartmark.formats import FORMATS
from chartmark.project.configuration import SettingsChange, change_settings
from chartmark.project.live_model import LiveModel
from chartmark.store import Store, database
from chartmark.workbench.learn.final_model import FinalRecipe, train_final_model
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import SCHEMA, fitted, note, notes, renamed, scored
from tests.project.projects import add, answer, bare, edit, make, rows, stored, suggested
from tests.runtime.killed import WORD, holders

TRAIN = [replace(d, patient=f"t{n}", split="train") for n, d in enumerate(notes(10))]
QUICK = {"width": 8, "epochs": 1, "min_count": 1}


def secret(id, tail="", **fields):
    text = f"The team gave [{WORD}|Drug] [9 mg|Dose] twice. " * 4 + tail
    return note(text, ("dose", 1, 0), id=id, **fields).confirmed()


TEST = secret("test", patient="00123", split="test")
ONLY_LATER = {
    "the same patient": secret("later", "Again.", patient="00123"),
    "a new pseudonym": secret("later", patient="other"),
}
"""Ahead of the test note, its given split would be refused or would make the text a form."""
EITHER_WAY = {
    "zeros dropped by a spreadsheet": secret("later", "Again.", patient="123"),
    "no patient": replace(secret("later"), text=TEST.text.upper()),
    "no patient, and marked train": secret("later", split="train"),
    "another spelling, and marked train": secret("later", "Again.", patient="123.0", split="train"),
}
LATER = ONLY_LATER | EITHER_WAY


def test_the_planted_word_is_found_where_it_was_learned(tmp_path):
    project = make(tmp_path, [*TRAIN, replace(TEST, split="train")])
    chartmark.embed(project, tmp_path / "vectors", "word2vec-cbow", settings=QUICK)
    chartmark.train(project, tmp_path / "model", entities="dictionary")
    assert holders(tmp_path / "vectors")
    assert chartmark.load(tmp_path / "model")(f"And {WORD}.").entities


# Marking a training patient as test afterwards is refused outright.
@pytest.mark.parametrize(
    ("route", "first"), [*product(LATER, [True]), *product(EITHER_WAY, [False])]
)
def test_a_second_import_leaks_nothing(open_bench, tmp_path, route, first):
    later = LATER[route]
    bench = open_bench([*TRAIN, Document("open", f"We gave {WORD} 9 mg twice.", split="train")])
    project = bench.store.path
    clean = chartmark.train(project, tmp_path / "clean").pipeline.version
    for document in (TEST, later) if first else (later, TEST):
        add(project, [document])
    assert chartmark.train(project, tmp_path / "model").pipeline.version == clean
    assert not chartmark.train(project, entities="dictionary").pipeline(f"And {WORD}.").entities
    pipeline, lessons, _ = LiveModel(bench.store).learn()
    assert {lesson.id for lesson in lessons} == {document.id for document in TRAIN}
    assert scored([pipeline(TEST.text)]) == scored([chartmark.load(tmp_path / "clean")(TEST.text)])
    assert not any(mark.suggested for mark in bench.open_note("later").entities)


def test_no_embedding_synthetic_text_or_search_holds_the_word(tmp_path):
    project = make(tmp_path, [*TRAIN, TEST])
    add(project, [replace(document, id=route) for route, document in LATER.items()][:4])
    (tmp_path / "drugs.txt").write_text("apixaban\nedoxaban")
    terms = {"Drug": tmp_path / "drugs.txt"}
    chartmark.embed(project, tmp_path / "vectors", "word2vec-cbow", settings=QUICK)
    assert "warfarin" in load_embeddings(tmp_path / "vectors").vectors.words
    options = {"terms": terms, "augment": True, "embeddings": tmp_path / "vectors"}
    search = chartmark.Search({"entities.epochs": [2, 3]}, 2)
    trained = chartmark.train(project, tmp_path / "model", search=search, **options)
    assert trained.synthetic
    assert not any(WORD in d.text.lower() for d in trained.augmentation.documents)
    assert not holders(tmp_path / "vectors")
    assert not holders(tmp_path / "model")


def test_a_vocabulary_takes_no_word_from_held_out_text():
    recipe = {"entities": "bilstm-crf", "relations": None, "entity_options": {"epochs": 1}}
    alone, beside = (fitted(documents, **recipe) for documents in (TRAIN, [*TRAIN, TEST]))
    spans = (model.entities_between(TEST, 0, 99)[1] for model in (alone, beside))
    first, second = ([(e.key, e.score) for e in found] for found in spans)
    assert first == second != []


def test_embeddings_that_read_the_test_notes_are_refused(tmp_path):
    project, export = make(tmp_path, [*TRAIN, TEST]), tmp_path / "hospital.jsonl"
    chartmark.write(bare([*TRAIN, TEST], split=None), export, "jsonl")
    chartmark.embed(export, tmp_path / "vectors", "word2vec-cbow", settings=QUICK)
    with pytest.raises(ChartmarkError, match="learned from 1 of the test notes"):
        chartmark.train(project, embeddings=tmp_path / "vectors")


@pytest.mark.parametrize(
    "to",
    [name for name in FORMATS if FORMATS[name].holds.synthetic and FORMATS[name].holds.writable],
)
def test_an_export_keeps_the_split_and_training_honours_it(tmp_path, to):
    project = make(tmp_path, [*TRAIN, TEST])
    dest = tmp_path / ("out" + ("" if FORMATS[to].folder else FORMATS[to].suffixes[0]))
    chartmark.export(project, dest, to)
    assert [d.id for d in chartmark.read(dest) if d.split == "test"] == ["test"]
    assert chartmark.train(dest).documents == len(TRAIN)


def test_a_final_model_that_learned_from_a_copy_is_not_scored(tmp_path):
    project = make(tmp_path, [*TRAIN, secret("early")])
    train_final_model(project, FinalRecipe(), "ann")
    add(project, [TEST])
    with pytest.raises(ChartmarkError, match="would not be blind"):
        chartmark.evaluate(project)
    train_final_model(project, FinalRecipe(), "ann")
    assert chartmark.evaluate(project).entities.micro.support == 8


def test_a_form_that_many_patients_share_is_no_copy(tmp_path):
    forms = [replace(TEST, id=f"f{n}", patient=f"p{n}", split=None) for n in range(60)]
    project = make(tmp_path, forms, test_share=0.2)
    taught = sum(d.split == "train" for d in stored(project).values())
    assert 30 < chartmark.train(project).documents == taught < 60


def exported(pseudonym, visits, patients=range(60)):
    return [
        Document(
            f"{pseudonym}{n}-{visit}",
            f"Visit {visit} of number {n}." + " Nothing to add." * 6,
            patient=f"{pseudonym}{n}",
        )
        for n, visit in product(patients, visits)
    ]


def test_patients_keep_their_split_under_new_pseudonyms(tmp_path):
    project = make(tmp_path, exported("a", [1, 2]), test_share=0.3)
    for pseudonym in "bc":  # A visit that the project has not seen comes first.
        add(project, exported(pseudonym, [pseudonym, 1, 2]))
    found = {(d.patient[1:], d.split) for d in stored(project).values()}
    assert len(found) == 60
    assert {split for _, split in found} == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("text", "splits", "bringers"),
    [
        (TEST.text, ["test"], 2),
        (TEST.text, ["test", "validation"], 1),
        ("Did not attend.", ["test"], 1),
    ],
)
def test_a_form_does_not_decide_a_new_patient_s_split(tmp_path, text, splits, bringers):
    known = [Document(split, text, patient=split, split=split) for split in splits]
    project = make(tmp_path, known, test_share=0)
    add(project, [Document(f"n{n}", text, patient=f"p{n}") for n in range(bringers)])
    assert stored(project)["n0"].split == "train"


def test_a_patient_whose_notes_point_to_two_splits_joins_the_more_guarded(tmp_path):
    splits = ("train", "test", "validation")
    known = [replace(d, split=x) for d, x in zip(exported("a", [1], range(3)), splits, strict=True)]
    project = make(tmp_path, known, test_share=0)
    add(project, [replace(d, patient="b") for d in exported("b", [1], range(3))])
    assert stored(project)["b0-1"].split == "test"


def test_copies_without_patients_share_a_split(tmp_path):
    copies = [replace(d, id=f"{d.id}-{n}") for d in bare(notes(30)) for n in range(5)]
    found = stored(make(tmp_path, copies, test_share=0.2)).values()
    assert len({(d.text, d.split) for d in found}) == 30
    assert {d.split for d in found} >= {"train", "test"}


def test_patient_ids_are_alike_only_in_case_spacing_and_zeros():
    assert len({patient_key(id) for id in ("00123", "123", " 123 ", "123.0")}) == 1
    assert patient_key("MRN-007") == patient_key("mrn-7")
    assert len({patient_key(id) for id in ("100", "10", "1", "101", "11", "0", None)}) == 7


def test_the_migration_withholds_what_an_import_would(tmp_path):
    project = make(tmp_path, TRAIN)
    for number, document in enumerate([*EITHER_WAY.values(), TEST]):
        add(project, [replace(document, id=f"n{number}")])
    query = "SELECT id, wording, kin, withheld FROM notes ORDER BY id"
    with Store(project) as store:
        imported = rows(store, query)
        with store.writing() as db:
            db.execute("UPDATE notes SET withheld = 0")
            statements = database._statements(database._migrations()[3])
            db.execute(next(s for s in statements if "SET withheld" in s))
        assert rows(store, query) == imported
    assert sum(row[3] for row in imported) == 4


def test_held_out_notes_come_whole_at_a_steady_share(open_bench):
    held = [
        *renamed(notes(40, 1), "x", split="test"),
        *renamed(notes(40, 2), "v", split="validation"),
    ]
    gold = {
        d.id: replace(d, patient=d.id) for d in [*renamed(notes(99, 3), "n", split="train"), *held]
    }
    bench = open_bench([*TRAIN, *bare(gold.values())])
    Trainer(bench.store).step()
    words, shares = dict.fromkeys(("train", "validation", "test"), 0), []
    for _ in range(100):
        sheet = bench.next_task()
        words[sheet.split] += len(sheet.text[sheet.start : sheet.end].split())
        shares.append(words["test"] / sum(words.values()))
        assert sheet.queue == "passage"
        assert bool(suggested(sheet)) == (sheet.split != "test") == (not sheet.blind)
        assert (sheet.end - sheet.start == len(sheet.text)) == (sheet.split != "train")
        bench.save(sheet.task, answer(sheet, gold[sheet.note]))
    assert np.abs(np.array(shares[40:]) - 0.15).max() < 0.04
    assert words["validation"] == pytest.approx(words["test"] / 2, abs=30)
    change_settings(bench.store, SettingsChange(blind_share=0), "ann")
    for _ in range(12):
        bench.save((sheet := bench.next_task()).task, edit(sheet, "skip"))
        assert sheet.split == "train"
    assert bench.next_task("test").split == "test"


def test_gold_with_splits_is_scored_on_its_test_notes(tmp_path):
    project = make(tmp_path, [*TRAIN, TEST], schema=SCHEMA)
    chartmark.train(project, tmp_path / "model")
    chartmark.extract(tmp_path / "model", project, tmp_path / "found.jsonl")
    found = chartmark.evaluate(project, tmp_path / "found.jsonl")
    assert [counts.id for counts in found.notes] == ["test"]
    assert "outside the test split, not scored: 10" in found.notices()[0]
    everything = chartmark.evaluate(project, tmp_path / "found.jsonl", split="all")
    assert (len(everything.notes), everything.in_training) == (11, 10)
    assert chartmark.evaluate(project).entities.micro == found.entities.micro
    assert len(list(chartmark.history(project, action="score test notes"))) == 3
