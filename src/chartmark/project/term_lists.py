"""Term lists as a user names them, `LABEL=FILE`, and as a project keeps them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from os import PathLike
from pathlib import Path

from chartmark.core import InputError, LossReport, Schema, UsageError, unknown_name
from chartmark.distant import Term, TermOptions, read_terms
from chartmark.project.sources import StrPath
from chartmark.project.users import local_user
from chartmark.store import Store, is_project, settings, terms

TermFiles = Mapping[str, StrPath | Iterable[StrPath]]
"""One or more files for each entity label."""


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
        label: chain.from_iterable(
            read_terms(path, options, loss)
            for path in ([paths] if isinstance(paths, str | PathLike) else paths)
        )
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


def keep(
    project: StrPath,
    files: TermFiles,
    options: TermOptions | None = None,
    loss: LossReport | None = None,
) -> dict[str, int]:
    """Make these files the project's lists for their labels; no file removes a label's list.

    Returns the number of terms in each list that the project then has.
    """
    # The workbench builds on this package, so it cannot be imported first.
    from chartmark.project.workbench.knowledge import set_terms

    with Store(Path(project)) as store:
        with store.reading() as db:
            check_labels(files, settings.load(db).schema.entity_labels)
        # Every file is read before any is stored, so that a bad one changes nothing.
        lists = {label: list(found) for label, found in read(files, options, loss).items()}
        for label, listed in lists.items():
            set_terms(store, label, listed, local_user())
        with store.reading() as db:
            return terms.counts(db)


def check_labels(labels: Iterable[str], known: tuple[str, ...]) -> None:
    for label in labels:
        if label not in known:
            raise unknown_name("entity label", label, known)
