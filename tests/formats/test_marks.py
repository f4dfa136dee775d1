"""Without its sidecar, a note still does not pass for what it is not."""

import json
from dataclasses import replace

import pytest

from chartmark import Document, Relation, write
from chartmark.formats import FORMATS
from tests.formats.samples import NOTE, load

NAMES = [name for name in FORMATS if FORMATS[name].holds.synthetic and FORMATS[name].holds.writable]
LINKED = replace(NOTE, relations=(Relation("Of", *NOTE.entities),))
PREDICTED = replace(LINKED, reviewed=(), predicted="fast 1/é")


def sidecars(folder):
    return list(folder.rglob("*chartmark.meta"))


def without_sidecar(notes, folder, name):
    write(notes, folder / "out", name)
    for path in sidecars(folder):
        path.unlink()
    return load(folder / "out")[0]


@pytest.mark.parametrize("name", NAMES)
def test_predictions_stay_predictions(name, tmp_path):
    nothing_found = Document("a", "Well today.", predicted=PREDICTED.predicted)
    back = without_sidecar([nothing_found, PREDICTED], tmp_path, name)
    assert (back[-1].predicted, len(back[-1].entities)) == (PREDICTED.predicted, 2)
    assert not any(note.annotated or note.meta for note in back)


@pytest.mark.parametrize("name", sorted({*NAMES} - {"brat", "conll", "pubtator", "pairs-tsv"}))
def test_held_out_and_synthetic_notes_stay_so(name, tmp_path):
    notes = [replace(NOTE, id="a", split="test"), replace(NOTE, id="b", synthetic="c"), NOTE]
    back = without_sidecar(notes, tmp_path, name)
    assert [(d.split, d.synthetic, d.meta) for d in back] == [
        (d.split, d.synthetic, {}) for d in notes
    ]


@pytest.mark.parametrize("name", ["brat", "bioc", "xmi", "ddi", "conll", "pubtator", "pairs-tsv"])
def test_the_sidecar_has_the_last_word_on_corrected_predictions(name, tmp_path):
    write([PREDICTED], tmp_path / "out", name)
    (sidecar,) = sidecars(tmp_path)
    entry = json.loads(sidecar.read_bytes())
    del entry["predicted"]
    sidecar.write_text(json.dumps(entry))
    (back,), _ = load(tmp_path / "out")
    assert (back.annotated, back.meta) == (True, {})
