"""`init` and `backup`."""

from pathlib import Path

from chartmark.core import Schema, UsageError
from chartmark.formats.destination import check_destination, publish, staging
from chartmark.project.sources import SchemaSource, StrPath, load_schema
from chartmark.project.users import local_user
from chartmark.store import Store, history, settings


def init(
    project: StrPath,
    *,
    schema: SchemaSource = None,
    language: str = "en",
    distance: int = 1,
    test_share: float = 0.1,
    seed: int = 0,
) -> None:
    """Create a project file. Without a schema, set one in the browser or import annotations."""
    check_settings(language=language, distance=distance, test_share=test_share)
    known = Schema() if schema is None else load_schema(schema)
    values = {"language": language, "distance": distance, "test_share": test_share, "seed": seed}
    with Store.create(Path(project)) as store, store.writing() as db:
        settings.change(db, known=known, **values)
        history.record(db, local_user(), "create", values)


def check_settings(language: str = "en", distance: int = 0, test_share: float = 0) -> None:
    from chartmark.text import MAX_DISTANCE
    from chartmark.text.languages import language_rules

    language_rules(language)
    if not 0 <= distance <= MAX_DISTANCE:
        raise UsageError(f"The sentence distance must be from 0 to {MAX_DISTANCE}.")
    if not 0 <= test_share <= 0.5:
        raise UsageError("--test-share must be from 0 to 0.5, as 0.1 for a tenth of the patients.")


def backup(project: StrPath, dest: StrPath, *, overwrite: bool = False) -> None:
    """Copy a project to one new file, which is itself a project. Safe while it is in use."""
    target = Path(dest)
    check_destination(target, folder=False, overwrite=overwrite, source=Path(project))
    journals = [target.with_name(target.name + suffix) for suffix in ("-wal", "-shm")]
    if journals[0].exists():
        raise UsageError(f"{target} is in use, or was not closed properly. Choose another name.")
    with Store(Path(project)) as store, staging(target) as stage:
        store.copy_to(stage / "copy")
        publish([(stage / "copy", target)], journals, stage)
