from functools import partial

import pytest

from chartmark.core import UsageError
from chartmark.extraction import annotate_all, local
from chartmark.models import save_pipeline
from chartmark.text import batches
from tests.models.notes import fitted, notes, scored


def test_workers_change_neither_results_nor_order(tmp_path, monkeypatch):
    save_pipeline(fitted(notes(5)), tmp_path)
    monkeypatch.setattr(local, "batches", partial(batches, characters=700))
    one, two = (list(annotate_all(tmp_path, notes(40, 1), workers=n)) for n in (1, 2))
    assert [document.id for document in two] == [f"1-{n}" for n in range(40)]
    assert (two, scored(two)) == (one, scored(one))
    assert all(document.entities for document in two)


def test_no_workers_is_refused(tmp_path):
    with pytest.raises(UsageError, match="--workers"):
        annotate_all(tmp_path, [], workers=0)
