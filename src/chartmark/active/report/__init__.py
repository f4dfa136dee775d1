"""A simulation's learning curves and tables, as one HTML file that needs nothing else."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import attrgetter
from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from chartmark.active.report.headline import headline
from chartmark.active.steps import Step
from chartmark.active.summary import BASELINE, LEVELS, MEASURES, summarise

__all__ = ["headline", "write_report"]


def write_report(
    steps: Iterable[Step], path: str | PathLike[str], facts: Mapping[str, str]
) -> None:
    """Write the report. `facts` are the run's settings, shown as given."""
    # Imported here so that matplotlib loads only when there is a chart to draw.
    from chartmark.active.report.chart import draw_curves, line_styles

    summaries = summarise(steps)
    styles = line_styles(summary.strategy for summary in summaries)
    groups = [list(rows) for _, rows in groupby(summaries, attrgetter("model", "layer", "unit"))]
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        panels=[(rows, headline(rows), draw_curves(rows, styles)) for rows in groups],
        facts=facts,
        levels=LEVELS,
        measures=MEASURES,
        baseline=BASELINE,
    )
    Path(path).write_text(page, encoding="utf-8", newline="\n")
