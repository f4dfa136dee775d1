"""`init` and `backup`."""

from pathlib import Path

from chartmark.core import ChartmarkError, Schema, UsageError
from chartmark.core.choices import MAX_DISTANCE, check_language
from chartmark.formats.destination import check_destination, publish
from chartmark.project.sources import SchemaSource, StrPath, load_schema
from chartmark.project.users import local_user
from chartmark.runtime.temporary import private_folder
from chartmark.store import Store, history, settings
from chartmark.store.drives import refuse_network_drive


def init(
    project: StrPath,
    *,
    schema: SchemaSource = None,
    language: str = "en",
    model: StrPath | None = None,
    distance: int = 1,
    strategy: str = "auto",
    test_share: float = 0.1,
    seed: int = 0,
) -> None:
    """Create a project file. Without a schema, set one in the browser or import annotations.

    A `model` makes the suggestions until the project's own is as good.
    """
    check_settings(language=language, distance=distance, test_share=test_share)
    known = Schema() if schema is None else load_schema(schema)
    values = {"language": language, "distance": distance, "test_share": test_share, "seed": seed}
    if strategy != "auto":
        from chartmark.strategies import STRATEGIES

        STRATEGIES.check(strategy)
        values["strategy"] = strategy
    target = Path(project)
    refuse_network_drive(target)
    if target.exists():
        raise ChartmarkError(f"{target} already exists. Choose another name.")
    with private_folder(target) as stage:
        with Store.create(stage / "project") as store:
            with store.writing() as db:
                settings.change(db, known=known, **values)
                history.record(db, local_user(), "create", values)
            if model is not None:
                from chartmark.project.workbench.archives import load_live
                from chartmark.project.workbench.knowledge import give_model

                give_model(store, load_live(Path(model)), local_user())
        # A journal left by an earlier project of this name would corrupt the new one.
        publish([(stage / "project", target)], journals(target), stage)


def journals(project: Path) -> list[Path]:
    return [project.with_name(project.name + suffix) for suffix in ("-wal", "-shm")]


def check_settings(language: str = "en", distance: int = 0, test_share: float = 0) -> None:
    check_language(language)
    if not 0 <= distance <= MAX_DISTANCE:
        raise UsageError(f"The sentence distance must be from 0 to {MAX_DISTANCE}.")
    if not 0 <= test_share <= 0.5:
        raise UsageError("--test-share must be from 0 to 0.5, as 0.1 for a tenth of the patients.")


def backup(project: StrPath, dest: StrPath, *, overwrite: bool = False) -> None:
    """Copy a project to one new file, which is itself a project. Safe while it is in use."""
    target = Path(dest)
    check_destination(target, folder=False, overwrite=overwrite, source=Path(project))
    if journals(target)[0].exists():
        raise UsageError(f"{target} is in use, or was not closed properly. Choose another name.")
    with Store(Path(project)) as store, private_folder(target) as stage:
        store.copy_to(stage / "copy")
        publish([(stage / "copy", target)], journals(target), stage)
