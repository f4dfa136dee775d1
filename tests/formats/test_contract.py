"""What every registered format promises."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import pytest
from hypothesis import given

from chartmark.core import FALSE, Document, Entity, LossReport, Relation, Review, Schema
from chartmark.formats import FORMATS, write
from tests.formats.samples import NOTE, corpora, counted, load, put, round_trip

# A format of pairs holds no whole notes. Its own tests say what it promises instead.
BOTH_WAYS = [
    name
    for name in FORMATS
    if (holds := FORMATS[name].holds).readable and holds.writable and not holds.pairs
]
DETAILS = attrgetter("patient", "date", "split", "meta")


def place(entity, text):
    """An entity's identity in letters alone, which holds where a format changes spacing."""
    letters = [len("".join(text[:edge].split())) for span in entity.fragments for edge in span]
    return entity.label.replace(" ", "_"), tuple(letters)


def facts(document):
    text, found = document.text, {"entity": [], "relation": [], "attribute": [], "code": []}
    for entity in document.entities:
        found["entity"].append(place(entity, text))
        for name, value in entity.attributes.items():
            if value != FALSE:
                found["attribute"].append((place(entity, text), name, value.replace(" ", "_")))
        if entity.code:
            found["code"].append((place(entity, text), entity.code))
    for relation in document.relations:
        ends = sorted([place(relation.head, text), place(relation.tail, text)])
        found["relation"].append((relation.label.replace(" ", "_"), *ends))
    return found


@pytest.mark.parametrize("name", BOTH_WAYS)
@given(documents=corpora())
def test_each_annotation_survives_or_is_counted(name, documents):
    with tempfile.TemporaryDirectory() as folder:
        back, loss = round_trip(documents, Path(folder) / "out", name)
    by_id = {document.id: document for document in back}
    assert len(documents) - len(back) == counted(loss, "note left out")
    assert by_id.keys() <= {document.id for document in documents}
    missing = dict.fromkeys(["entity", "relation", "attribute", "code"], 0)
    for document in documents:
        copy = by_id.get(document.id, document.bare())
        assert DETAILS(copy) == DETAILS(document)
        assert "".join(copy.text.split()) == "".join(document.text.split())
        if not any(counted(loss, word) for word in ("spacing", "as a space", "line break")):
            assert copy.text == document.text
        before, after = facts(document), facts(copy)
        for kind in missing:
            assert set(after[kind]) <= set(before[kind])
            gone = len(before[kind]) - len(after[kind])
            if kind in ("attribute", "code") and len(after["entity"]) < len(before["entity"]):
                continue  # They are counted with their entity.
            missing[kind] += gone
    dropped = {reason: n for reason, n in loss.counts.items() if "dropped" in reason}
    for kind in ("entity", "relation"):
        reported = sum(n for reason, n in dropped.items() if reason.startswith(kind))
        assert missing[kind] == reported + counted(loss, f"repeated {kind} merged")
    assert missing["attribute"] <= dropped.get("attribute dropped", 0)
    assert missing["code"] <= dropped.get("concept code dropped", 0)


@pytest.mark.parametrize("name", BOTH_WAYS)
@given(documents=corpora())
def test_review_state_is_never_invented(name, documents):
    with tempfile.TemporaryDirectory() as folder:
        back, _ = round_trip(documents, Path(folder) / "out", name)
    originals = {document.id: document for document in documents}
    for copy in back:
        original = originals[copy.id]
        kept = FORMATS[name].holds.entities
        assert copy.predicted == (original.predicted if kept else None)
        assert Schema().fully_reviewed(copy) == (kept and Schema().fully_reviewed(original))


@pytest.mark.parametrize("name", [name for name in BOTH_WAYS if FORMATS[name].holds.entities])
@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("💊 warfarin 5 mg", [(2, 10)]),
        ("Meds:\r\nwarfarin", [(7, 15)]),
        ("İlaç: Straße e\u0301 warfarin", [(16, 24)]),
        ("metformin500mg/day", [(0, 9), (9, 14), (14, 18)]),
        ("[SEP] <script> =SUM(A1) '; -- @Drug$", [(6, 14), (15, 23)]),
        ("", []),
        ("?!", []),
    ],
)
def test_hard_texts_keep_their_mentions(name, text, spans, tmp_path):
    note = Document("n", text, tuple(Entity("Drug", (span,)) for span in spans)).confirmed()
    (copy,), loss = round_trip([note], tmp_path / "out", name)
    assert facts(copy) == facts(note)
    assert copy.reviewed
    if not counted(loss, "offsets"):
        assert copy.entities == note.entities


@pytest.mark.parametrize("name", [name for name in BOTH_WAYS if FORMATS[name].holds.relations])
@pytest.mark.parametrize("symmetric", [False, True])
def test_direction_is_kept_or_counted(name, symmetric, tmp_path):
    drug, dose = (replace(entity, code=entity.label) for entity in NOTE.entities)
    relations = (Relation("Of", dose, drug, symmetric),)
    note = replace(NOTE, entities=(drug, dose), relations=relations)
    (copy,), loss = round_trip([note], tmp_path / "out", name)
    (relation,) = copy.relations
    same = (relation.key, relation.symmetric) == (relations[0].key, symmetric)
    assert same != bool(counted(loss, "direction"))


@pytest.mark.parametrize("name", BOTH_WAYS)
def test_labels_unknown_to_a_review_stay_unknown(name, tmp_path):
    review = Review(0, len(NOTE.text), frozenset({"Drug", "Dose"}), frozenset(), frozenset())
    (copy,), _ = round_trip([replace(NOTE, reviewed=(review,))], tmp_path / "out", name)
    assert copy.reviewed == ((review,) if FORMATS[name].holds.entities else ())


@pytest.mark.parametrize("name", [name for name in FORMATS if FORMATS[name].holds.writable])
def test_synthetic_text_keeps_its_mark_or_is_left_out(name, tmp_path):
    real = replace(NOTE, relations=(Relation("Of", *NOTE.entities),))
    loss, holds = LossReport(), FORMATS[name].holds
    count = write([replace(real, id="s", synthetic="n1"), real], tmp_path / "out", name, loss=loss)
    assert (count, counted(loss, "synthetic")) == ((2, 0) if holds.synthetic else (1, 1))
    if holds.readable:
        marks = {note.id: note.synthetic for note in load(tmp_path / "out")[0]}
        assert marks == ({"n1": None, "s": "n1"} if holds.synthetic else {"n1": None})


def test_recognising_imports_no_heavy_library(tmp_path):
    put(tmp_path, {"a.txt": "warfarin", "b.xml": "<other/>"})
    script = (
        "import sys; from chartmark.formats import read; assert len(list(read(sys.argv[1]))) == 1;"
        "assert not {'lxml', 'numpy', 'numba', 'pyarrow', 'openpyxl'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
