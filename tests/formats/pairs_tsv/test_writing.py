import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

from chartmark.core import Document, Entity, Judgement, LossReport, Relation, UsageError
from chartmark.formats import WriteOptions, write
from tests.formats.samples import corpora, counted, load, quotes, round_trip

TEXT = "Take iron 5 mg, zinc. Then 9 mg."
IRON, ZINC = Entity("Drug", ((5, 9),)), Entity("Drug", ((16, 20),))
FIVE, NINE = Entity("Dose", ((10, 14),)), Entity("Dose", ((27, 31),))
LINKED = Document("n", TEXT, (IRON, FIVE, ZINC, NINE), (Relation("Of", FIVE, IRON),))


def rows(note, folder, **options):
    loss = LossReport()
    write([note], folder / "out", "pairs-tsv", loss=loss, options=WriteOptions(**options))
    return [line.split("\t") for line in (folder / "out").read_text("utf-8").splitlines()], loss


def links(note):
    def letters(entity):
        return "".join(note.text[entity.start : entity.end].split())

    return [(r.label, letters(r.head), letters(r.tail)) for r in note.relations]


def test_each_candidate_is_a_row_with_its_types_in_the_schemas_order(tmp_path):
    found, loss = rows(LINKED.confirmed(), tmp_path)
    dose = "Take iron [s1] 5 mg [e1] , zinc."
    assert found == [
        list("12345678"),
        ["Of", dose, "Take [s2] iron [e2] 5 mg, zinc.", "Dose", "Drug", "T2", "T1", "n"],
        ["NonRel", dose, "Take iron 5 mg, [s2] zinc [e2] .", "Dose", "Drug", "T2", "T3", "n"],
    ]
    assert counted(loss, "entity in no written pair") == counted(loss, "cut down") == 1


@pytest.mark.parametrize(("distance", "count", "dropped"), [(None, 4, 0), (0, 2, 1)])
def test_the_distance_covers_the_relations_unless_given(distance, count, dropped, tmp_path):
    note = replace(LINKED, relations=(*LINKED.relations, Relation("Of", NINE, ZINC)))
    found, loss = rows(note.confirmed(), tmp_path, distance=distance)
    assert (len(found) - 1, counted(loss, "relation dropped")) == (count, dropped)


def test_a_distance_out_of_range_is_refused():
    with pytest.raises(UsageError, match="0 to 4"):
        WriteOptions(distance=5)


def test_unknown_pairs_get_no_row_and_judged_ones_always_do(tmp_path):
    found, loss = rows(replace(LINKED, judgements=(Judgement(IRON, NINE),)), tmp_path)
    assert [(row[0], *row[5:7]) for row in found[1:]] == [
        ("Of", "T2", "T1"),
        ("NonRel", "T4", "T1"),
    ]
    assert counted(loss, "nobody has said") == 1


def test_predictions_and_details_survive_shuffled_rows(tmp_path):
    notes = [
        replace(LINKED, id="a/b", predicted="fast", patient="007"),
        Document("empty", "Well."),
        replace(LINKED.confirmed(), split="test"),
    ]
    out = tmp_path / "out.tsv"
    assert write(notes, out, "pairs-tsv") == 2
    out.write_text("\n".join(out.read_text("utf-8").splitlines()[:0:-1]), "utf-8")
    assert [(n.id, n.predicted, n.patient, n.split, len(n.judgements)) for n in load(out)[0]] == [
        ("n", None, None, "test", 2),
        ("a/b", "fast", "007", None, 0),
    ]


@pytest.mark.parametrize("start", ["=SUM(A1) [s1] [E2] [\\s2]", '"quoted"'])
def test_markers_formulas_and_quotes_stay_text(start, tmp_path):
    text, at = f"{start} left arm\tpain", len(start) + 1
    inner, outer = Entity("Part", ((at, at + 8),)), Entity("Sign", ((at, at + 13),))
    note = Document("n", text, (inner, outer), (Relation("In", outer, inner),)).confirmed()
    (copy,), loss = round_trip([note], tmp_path / "out", "pairs-tsv")
    assert copy.text == text.replace("\t", " ")
    assert (quotes(copy), copy.relations) == (
        [("Part", "left arm"), ("Sign", "left arm pain")],
        note.relations,
    )
    assert counted(loss, "tabs") == 1
    written = (tmp_path / "out").read_text("utf-8")
    assert (written.lower().count("[s1]"), "\t=" in written, '\t"' in written) == (1, False, False)


def test_a_relation_named_like_no_stays_a_relation(tmp_path):
    note = replace(LINKED, relations=(Relation("Neg", FIVE, IRON),))
    (copy,), loss = round_trip([note], tmp_path / "out", "pairs-tsv")
    assert (links(copy), counted(loss, "underscore")) == ([("Neg_", "5mg", "iron")], 1)


@given(documents=corpora())
def test_each_relation_survives_or_is_counted(documents):
    with tempfile.TemporaryDirectory() as folder:
        back, loss = round_trip(documents, Path(folder) / "out", "pairs-tsv")
    assert len(documents) - len(back) == counted(loss, "note left out")
    originals = {document.id: document for document in documents}
    for copy in back:
        original = originals[copy.id]
        assert (copy.predicted, copy.patient) == (original.predicted, original.patient)
        assert not copy.reviewed
        before, after = ({(x, *sorted(ends)) for x, *ends in links(n)} for n in (original, copy))
        assert after <= before
    missing = sum(len(n.relations) for n in documents) - sum(len(n.relations) for n in back)
    assert missing == counted(loss, "relation dropped") + counted(loss, "of a dropped entity")
