"""`report`: a study on one page, with what its methods section needs."""

from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from chartmark.api.agreement import read_agreement
from chartmark.api.sample import read_sample
from chartmark.core import Progress, silent
from chartmark.project.scores import assess, has_gold, read_assessment
from chartmark.runtime import StrPath
from chartmark.runtime.html_reports import templates
from chartmark.runtime.outputs import check_destination, staged
from chartmark.runtime.process import local_user
from chartmark.store import (
    Connection,
    Store,
    annotations,
    doubles,
    history,
    settings,
    tallies,
    tasks,
)


def report(
    project: StrPath, out: StrPath, *, overwrite: bool = False, progress: Progress = silent
) -> None:
    """Write one HTML file, scoring the model first if its scores are missing or out of date.

    It holds counts, labels and scores: no note's words, and no person's name or id.
    """
    target = Path(out)
    check_destination(target, folder=False, overwrite=overwrite, source=Path(project))
    with Store(Path(project)) as store:
        with store.reading() as db:
            scores = read_assessment(db)
            due = (scores is None or scores.stale) and has_gold(db)
            due = due and bool(annotations.taught_counts(db, "entity"))
        if due:
            assess(store, local_user(), progress=progress)
        page = render(store)
    with staged(target) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")


def render(store: Store) -> str:
    """The page, with the scores that were last stored."""
    environment = templates("chartmark.api")
    environment.filters["number"] = "{:,.0f}".format
    with store.reading() as db:
        facts = _facts(db)
    facts["agreement"] = read_agreement(store)
    render_at = partial(
        environment.get_template("report.html").render, name=store.path.stem, **facts
    )
    # In print, the type shrinks so that the rows and the text around them fit one sheet.
    rows = render_at(points=9).count("<tr>")
    return render_at(points=round(min(9, max(6, 500 / (rows + 22))), 1))


def _facts(db: Connection) -> dict[str, Any]:
    looks = history.occurrences(db, history.LOOKED)
    return {
        "today": date.today().isoformat(),
        "version": version("chartmark"),
        "config": settings.load(db),
        "splits": tallies.of_splits(db),
        "entities": sum(annotations.confirmed_counts(db, "entity").values()),
        "relations": sum(annotations.confirmed_counts(db, "relation").values()),
        "people": [person for person in tallies.of_people(db) if person["tasks"]],
        "imported": history.notes_with(db, "import"),
        "doubles": {state: len(doubles.numbers(db, state)) for state in get_args(doubles.State)},
        "assessment": read_assessment(db),
        "sample": read_sample(db),
        "scorings": len(history.occurrences(db, history.SCORED)),
        "looks": len(looks),
        "revised": history.notes_revised_since(db, "test", looks[0]) if looks else 0,
        "passed_over": tasks.passed_over(db, "test"),
        "erased": len(history.occurrences(db, "erase")),
    }
