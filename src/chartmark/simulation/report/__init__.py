"""A simulation's learning curves and tables, as one HTML file that needs nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from os import PathLike
from pathlib import Path

from chartmark.active.stopping import FEW
from chartmark.runtime.html_reports import templates
from chartmark.simulation.composition import ClassSize
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.report.classes import class_rows, class_series
from chartmark.simulation.report.headline import headline
from chartmark.simulation.report.tables import (
    duration,
    mean_of,
    round_tables,
    source_scores,
    unlearned,
)
from chartmark.simulation.steps import PASSIVE, Step
from chartmark.simulation.summary import BASELINE, LEVELS, MEASURES, summarise

__all__ = ["headline", "write_report"]


def write_report(
    steps: Iterable[Step],
    path: str | PathLike[str],
    facts: Mapping[str, str],
    *,
    sources: Sequence[str] = (),
    experiment: Experiment | None = None,
    composition: Mapping[str, Mapping[str, ClassSize]] | None = None,
) -> None:
    """Write the report. `facts` are the run's settings, shown as given.

    `sources` names the test sources, and the `experiment` has the rates behind its rounds.
    """
    # Imported here so that matplotlib loads only when there is a chart to draw.
    from chartmark.simulation.report.chart import draw_curves, draw_series, line_styles

    steps = list(steps)
    summaries = summarise(steps)
    styles = line_styles(summary.strategy for summary in summaries)
    panels, key = [], attrgetter("model", "layer", "unit")
    for kind, group in groupby(summaries, key):
        rows, own = list(group), [step for step in steps if key(step) == kind]
        chart = draw_curves(rows, styles)
        classes = class_rows(own)
        small = draw_series(class_series(own), styles) if classes else ""
        tables = source_scores(own), round_tables(own), classes
        panels.append((rows, headline(rows), chart, small, *tables))
    environment = templates(__name__)
    environment.filters |= {"duration": duration, "mean": mean_of, "unlearned": unlearned}
    environment.globals |= {"baseline": BASELINE, "passive": PASSIVE, "few": FEW}
    page = environment.get_template("report.html").render(
        panels=panels,
        sources=sources,
        experiment=experiment,
        facts=facts,
        composition=composition,
        levels=LEVELS,
        measures=MEASURES,
    )
    Path(path).write_text(page, encoding="utf-8", newline="\n")
