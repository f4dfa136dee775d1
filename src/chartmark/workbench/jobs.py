"""The long work that a user starts from a page, follows and may stop."""

from functools import partial
from typing import Any

from chartmark.api.mistakes import mistakes
from chartmark.api.sample import sample
from chartmark.distant.concepts import read_concepts
from chartmark.formats import WriteOptions
from chartmark.project.scores import assess
from chartmark.runtime.jobs import Job, JobContext, JobRun
from chartmark.store import Store, models
from chartmark.workbench.learn.final_model import FinalRecipe, FinalRun, train_final_model
from chartmark.workbench.page_messages import without_options
from chartmark.workbench.transfer.results import TablesRun, make_tables


class Jobs:
    """All but `tables` store what they work out in the project."""

    def __init__(self, store: Store) -> None:
        job = partial(Job, store.path, reword=without_options)
        self.scoring: Job[JobRun] = job(score, JobRun())
        self.sorting: Job[JobRun] = job(sort_test_notes, JobRun())
        self.checking: Job[JobRun] = job(find_mistakes, JobRun())
        self.tables: Job[TablesRun] = job(
            make_tables,
            TablesRun(),
            "Tables are being made already. Wait for them, or stop that.",
            keeps_files=True,
        )
        self.final: Job[FinalRun] = job(
            train_final,
            FinalRun(),
            "A final model is being trained already. Wait for it, or stop that.",
            tidy=partial(models.abandon_final, store),
        )

    def close(self) -> None:
        for job in vars(self).values():
            job.close()


def score(job: JobContext, **options: Any) -> None:
    writing = WriteOptions(concepts=read_concepts(job.file) if job.file else ())
    with Store(job.project) as store:
        assess(store, **options, writing=writing, progress=job.progress)


def sort_test_notes(job: JobContext, **options: Any) -> None:
    sample(job.project, **options, progress=job.progress)


def find_mistakes(job: JobContext, author: str) -> None:
    mistakes(job.project, author=author, progress=job.progress)


def train_final(job: JobContext, recipe: dict[str, Any], author: str) -> None:
    train_final_model(job.project, FinalRecipe(**recipe), author, job.progress)
