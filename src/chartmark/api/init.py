"""`init`: a new project."""

from pathlib import Path

from chartmark.core import ChartmarkError, Schema
from chartmark.core.settings import check_settings
from chartmark.project.sources import SchemaSource, load_schema
from chartmark.runtime import StrPath
from chartmark.runtime.outputs import staged
from chartmark.runtime.process import local_user
from chartmark.store import Store, history, settings
from chartmark.store.database import journals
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
    # A journal left by an earlier project of this name would corrupt the new one.
    with staged(target, journals(target)) as draft, Store.create(draft) as store:
        with store.writing() as db:
            settings.change(db, known=known, **values)
            history.record(db, local_user(), "create", values)
        if model is not None:
            from chartmark.project.current_model import give_model
            from chartmark.project.model_archives import load_live

            give_model(store, load_live(Path(model)), local_user())
