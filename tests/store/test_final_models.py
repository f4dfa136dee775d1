import io

import pytest

from chartmark.core import ChartmarkError
from chartmark.store import Store, final_models, history
from tests.project.projects import make, rows


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(final_models, "PART_BYTES", 4)
    with Store(make(tmp_path)) as opened:
        final_models.keep(opened, io.BytesIO(b"the old model"), "old", "ann")
        yield opened


def kept(store):
    with store.reading() as db:
        final_models.copy(db, archive := io.BytesIO())
        return final_models.details(db), archive.getvalue()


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

    final_models.keep(store, Interrupted(meanwhile), "new", "ann")
    assert seen == [("old", b"the old model")]
    assert kept(store) == ("new", b"the new model")
    assert rows(store, "SELECT total(length(bytes)) FROM final_parts") == [(13,)]


def test_a_model_cut_short_is_freed_and_the_old_one_stays(store):
    with pytest.raises(ZeroDivisionError):
        final_models.keep(store, Interrupted(lambda: 1 / 0), "new", "ann")
    final_models.abandon(store)
    assert kept(store) == ("old", b"the old model")
    assert rows(store, "SELECT total(length(bytes)) FROM final_parts") == [(13,)]
    final_models.remove(store, "ann")
    assert kept(store) == (None, b"")
    assert not rows(store, "SELECT * FROM final_parts")


def test_two_writers_never_mix_their_parts(store):
    other = Interrupted(lambda: final_models.keep(store, io.BytesIO(b"theirs"), "other", "bob"))
    with pytest.raises(ChartmarkError, match="Another chartmark"):
        final_models.keep(store, other, "new", "ann")
    assert kept(store) == ("other", b"theirs")
