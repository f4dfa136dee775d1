"""The model that the project's scores describe: the one that makes its tables."""

from collections.abc import Iterator
from contextlib import contextmanager

from chartmark.core import ChartmarkError
from chartmark.models import Pipeline, load_pipeline
from chartmark.project.workbench.archives import scratch
from chartmark.project.workbench.downloads import live_model
from chartmark.project.workbench.final import unpack_final
from chartmark.project.workbench.trainer import Trainer
from chartmark.store import Store, history, models, settings


@contextmanager
def project_model(store: Store) -> Iterator[tuple[Pipeline, str]]:
    """The final model, or else an up-to-date live one, and whether `final`, `live` or `given`."""
    with scratch(store.path) as folder:
        if final := unpack_final(store, folder / "model"):
            with store.reading() as db:
                if max(history.occurrences(db, "withhold"), default=0) > final.event:
                    raise ChartmarkError(
                        "The final model learned from notes that a later import showed to be "
                        "held out, so its scores would not be blind. Train it again, or remove it."
                    )
            yield load_pipeline(folder / "model"), "final"
            return
    with store.reading() as db:
        given, latest = settings.load(db).use_given_model, models.latest(db, "trained")
        behind = latest is None or latest.event < history.last_lesson(db)
    if behind and not given and not Trainer(store).learn()[1]:
        raise ChartmarkError("There is no model yet. Confirm a few passages first.")
    yield live_model(store)[1], "given" if given else "live"
