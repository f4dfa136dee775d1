"""`terms`: the term lists that a project keeps."""

from pathlib import Path

from chartmark.core import LossReport
from chartmark.distant import TermOptions
from chartmark.project.term_lists import TermFiles, check_labels, read, set_terms
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import Store, settings, terms


def keep_terms(
    project: StrPath,
    files: TermFiles,
    options: TermOptions | None = None,
    loss: LossReport | None = None,
) -> dict[str, int]:
    """Make these files the project's lists for their labels; no file removes a label's list.

    Returns the number of terms in each list that the project then has.
    """
    with Store(Path(project)) as store:
        with store.reading() as db:
            check_labels(files, settings.load(db).schema.entity_labels)
        # Every file is read before any is stored, so that a bad one changes nothing.
        lists = {label: list(found) for label, found in read(files, options, loss).items()}
        for label, listed in lists.items():
            set_terms(store, label, listed, local_user())
        with store.reading() as db:
            return terms.counts(db)
