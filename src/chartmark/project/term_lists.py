"""Term lists as a user names them, `LABEL=FILE`, and as a project keeps them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from chartmark.core import InputError, LossReport, Schema, UsageError, unknown_name
from chartmark.distant import Dictionary, Term, TermOptions, read_terms
from chartmark.runtime import StrPath, as_paths
from chartmark.store import Connection, Store, history, is_project, settings, terms
from chartmark.store.settings import Settings

TermFiles = Mapping[str, StrPath | Iterable[StrPath]]
"""One or more files for each entity label."""


def require_lists(lists: Collection[str]) -> None:
    if not lists:
        raise UsageError("Augmentation swaps in listed terms. Give a list with --terms LABEL=FILE.")


def set_terms(store: Store, label: str, listed: Iterable[Term], author: str) -> int:
    """Make this the term list of an entity label, and count its terms."""
    rows = [(term.text, term.code) for term in listed]
    with store.writing() as db:
        config = settings.load(db)
        if label not in config.schema.entity_labels:
            raise unknown_name("entity label", label, config.schema.entity_labels)
        count = terms.replace(db, label, rows)
        settings.change(db, terms_revision=config.terms_revision + 1)
        history.record(db, author, "set terms", {"label": label, "terms": count}, teaches=True)
    return count


class TermCache:
    """The project's term lists as a dictionary, rebuilt only when they change."""

    def __init__(self) -> None:
        self._key: object = None
        self._dictionary: Dictionary | None = None

    def current(self, db: Connection, config: Settings) -> Dictionary | None:
        key = (config.terms_revision, config.schema.entity_labels)
        if key != self._key:
            labels = [label for label in terms.counts(db) if label in key[1]]
            lists = {label: (Term(*row) for row in terms.of(db, label)) for label in labels}
            self._dictionary, self._key = Dictionary(lists) if lists else None, key
        return self._dictionary


def parse(specs: Iterable[str]) -> dict[str, list[Path]]:
    """The files of each label, from `LABEL=FILE` arguments."""
    files: dict[str, list[Path]] = {}
    for spec in specs:
        label, _, name = spec.partition("=")
        if not (label.strip() and name):
            raise UsageError(
                f"Write a term list as LABEL=FILE, as in Drug=drugs.csv, not {spec!r}."
            )
        # Most shells leave a tilde alone after an equals sign.
        files.setdefault(label.strip(), []).append(Path(name).expanduser())
    return files


def read(
    files: TermFiles, options: TermOptions | None = None, loss: LossReport | None = None
) -> dict[str, Iterator[Term]]:
    """A stream of terms for each label, from all of its files."""
    return {
        label: chain.from_iterable(read_terms(path, options, loss) for path in as_paths(paths))
        for label, paths in files.items()
    }


def stored(source: StrPath) -> dict[str, list[Term]]:
    """The lists that a project keeps. Any other source has none."""
    if not is_project(Path(source)):
        return {}
    with Store(Path(source)) as store, store.reading() as db:
        return {label: list(map(Term._make, terms.of(db, label))) for label in terms.counts(db)}


def gathered(
    source: StrPath,
    schema: Schema | None,
    files: TermFiles | None,
    options: TermOptions | None,
    loss: LossReport,
    *,
    project_terms: bool,
) -> dict[str, Iterable[Term]]:
    """The lists of a command that reads notes too: the files, over those that a project keeps."""
    kept = stored(source) if project_terms else {}
    labels = schema.entity_labels if schema else ()
    given = {label: _beside_notes(each) for label, each in read(files or {}, options, loss).items()}
    return {**{label: kept[label] for label in labels if label in kept}, **given}


def _beside_notes(listed: Iterator[Term]) -> Iterator[Term]:
    try:
        yield from listed
    except InputError as error:
        # Here --encoding is that of the notes.
        remedy = error.remedy.replace("--encoding", "--terms-encoding")
        raise InputError(error.path, error.line, error.cause, remedy) from None


def check_labels(labels: Iterable[str], known: tuple[str, ...]) -> None:
    for label in labels:
        if label not in known:
            raise unknown_name("entity label", label, known)
