import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartmark.core import SPLITS, Document
from chartmark.core.held_out import HeldOut
from chartmark.store import Store, held_out, notes
from tests.project.projects import make

LONG = " ".join(f"word{n}" for n in range(25))
TEXTS = ["No pain.", "no  PAIN.", "Seen.", LONG, LONG.upper(), f"{LONG} again"]
ROWS = st.tuples(
    st.sampled_from([None, "7", "007", "8", "9"]), st.sampled_from(TEXTS), st.sampled_from(SPLITS)
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(make(tmp_path_factory.mktemp("held-out"))) as opened:
        yield opened


@given(rows=st.lists(ROWS, min_size=2, max_size=8))
def test_a_project_learns_from_the_notes_that_train_would(store, rows):
    with store.writing() as db:
        for id, (patient, text, split) in enumerate(rows):
            notes.add(db, Document(str(id), text, patient=patient), split, 0)
        held_out.withhold_pseudonyms(db)
        stored = [note.document for note in notes.every(db)]
        rule = HeldOut(stored)
        usable = {note.id for note in stored if not rule.objection(note)}
        at_first = set(notes.ids(db, "train"))
        held_out.withhold_afresh(db, range(1, len(rows) + 1))
        afresh = set(notes.ids(db, "train"))
        db.rollback()
    assert at_first == afresh == usable
