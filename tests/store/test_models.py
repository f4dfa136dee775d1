import io
import json

import pytest

from chartmark.core import ChartmarkError
from chartmark.store import Store, history, models
from tests.project.projects import make, rows


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "PART_BYTES", 4)
    with Store(make(tmp_path)) as opened:
        keep(opened, io.BytesIO(b"the old model"), "old", "ann")
        yield opened


def keep(store, archive, name, author):
    models.keep_final(store, archive, json.dumps({"time": name, "event": 0}), author, 0)


def kept(store):
    with store.reading() as db:
        models.copy(db, "final", archive := io.BytesIO())
        model = models.kept(db, "final")
        return model and model.name, archive.getvalue()


class Interrupted(io.BytesIO):
    """Calls `meanwhile` between two parts."""

    def __init__(self, meanwhile):
        super().__init__(b"the new model")
        self.meanwhile = meanwhile

    def read(self, size):
        if self.tell() == 2 * size:
            self.meanwhile()
        return super().read(size)


def test_others_write_and_see_the_old_model_until_the_new_is_whole(store):
    seen = []

    def meanwhile():
        with store.writing() as db:
            history.record(db, "bob", "save", {})
        seen.append(kept(store))

    keep(store, Interrupted(meanwhile), "new", "ann")
    assert seen == [("old", b"the old model")]
    assert kept(store) == ("new", b"the new model")
    assert rows(store, "SELECT total(length(bytes)) FROM archive_parts") == [(13,)]


def test_a_model_cut_short_is_freed_and_the_old_one_stays(store):
    with pytest.raises(ZeroDivisionError):
        keep(store, Interrupted(lambda: 1 / 0), "new", "ann")
    models.abandon_final(store)
    assert kept(store) == ("old", b"the old model")
    assert rows(store, "SELECT total(length(bytes)) FROM archive_parts") == [(13,)]
    models.remove_final(store, "ann")
    assert kept(store) == (None, b"")
    assert not rows(store, "SELECT * FROM archive_parts")


def test_two_writers_never_mix_their_parts(store):
    other = Interrupted(lambda: keep(store, io.BytesIO(b"theirs"), "other", "bob"))
    with pytest.raises(ChartmarkError, match="Another chartmark"):
        keep(store, other, "new", "ann")
    assert kept(store) == ("other", b"theirs")
