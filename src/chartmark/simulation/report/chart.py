"""Learning curves as inline SVG."""

from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from itertools import cycle
from typing import Any, Final, cast

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from chartmark.simulation.report.classes import Series
from chartmark.simulation.steps import PASSIVE
from chartmark.simulation.summary import BASELINE, MEASURES, CurveSummary, Measure

Style = tuple[str, str]
"""A line's colour and its marker, which tells lines apart in grey print."""

_STYLES: Final = (
    ("#0072B2", "o"),
    ("#D55E00", "s"),
    ("#009E73", "^"),
    ("#CC79A7", "D"),
    ("#E69F00", "v"),
    ("#56B4E9", "P"),
    ("#332288", "X"),
)


_LOOK: Final[dict[Any, Any]] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "chartmark",  # Without a salt the ids differ from run to run.
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "font.size": 11,
}
_STAR: Final[dict[str, Any]] = {"marker": "*", "ms": 16, "mec": "black", "ls": "", "zorder": 5}
_ACROSS: Final = 4


def line_styles(strategies: Iterable[str]) -> dict[str, Style]:
    """A style for each strategy, the same in every chart. Random order is grey."""
    names = dict.fromkeys(name for name in strategies if name != BASELINE)
    return dict(zip(names, cycle(_STYLES))) | {BASELINE: ("#666666", "x")}


@rc_context(_LOOK)
def draw_curves(rows: Sequence[CurveSummary], styles: Mapping[str, Style]) -> str:
    """One model's F1 against examples and against words, side by side."""
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for axes, measure in zip((left, right), MEASURES, strict=True):
        _draw(axes, rows, measure, styles)
    low, high = left.get_ylim()
    left.set(ylabel=f"F1 of {rows[0].layer}", ylim=(max(low, -0.01), min(high, 1.01)))
    left.set_xlabel(f"{rows[0].unit.capitalize()}s labelled")
    right.set_xlabel("Words read")
    right.tick_params(labelleft=True)
    return _svg(figure, left)


@rc_context(_LOOK | {"font.size": 10})
def draw_series(charts: Mapping[str, Series], styles: Mapping[str, Style]) -> str:
    """A small chart for each measure, against the share labelled."""
    height = -(-len(charts) // _ACROSS)
    figure = Figure(figsize=(11, 0.8 + 2.3 * height))
    figure.set_layout_engine("constrained", hspace=0.08)
    for place, (title, lines) in enumerate(charts.items(), 1):
        axes = figure.add_subplot(height, _ACROSS, place)
        for name, points in lines.items():
            if name == PASSIVE:
                axes.axhline(points[0][1], color="black", ls="--", lw=1, label="all labels")
            else:
                (colour, marker), every = styles[name], max(1, len(points) // 5)
                look = {"color": colour, "marker": marker, "markersize": 4, "markevery": every}
                axes.plot(*zip(*points, strict=True), label=name, **cast(Any, look))
        axes.set_title(title if len(title) <= 30 else f"{title[:29]}…", size=10)
        axes.set_xlim(left=0)
        if not any(value for points in lines.values() for _, value in points):
            axes.set_ylim(-0.04, 1)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    figure.supxlabel("Share of the pool labelled", size=10)
    return _svg(figure, figure.axes[0])


def _svg(figure: Figure, keyed: Axes) -> str:
    lines, names = keyed.get_legend_handles_labels()
    columns = len(names) if len(names) <= 6 else 4
    # A legend is filled column by column, but read row by row.
    order = sorted(range(len(names)), key=lambda place: place % columns)
    lines, names = [lines[n] for n in order], [names[n] for n in order]
    figure.legend(lines, names, loc="outside upper center", ncols=columns, frameon=False)
    svg = StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "<svg" + svg.getvalue().partition("<svg")[2]


def _draw(
    axes: Axes, rows: Sequence[CurveSummary], measure: Measure, styles: Mapping[str, Style]
) -> None:
    for row in rows:
        curve, (colour, marker) = row.curves[measure], styles[row.strategy]
        band = (curve.mean - curve.sd, curve.mean + curve.sd)
        axes.fill_between(curve.cost, *band, color=colour, alpha=0.14, linewidth=0)
        axes.plot(
            curve.cost,
            curve.mean,
            color=colour,
            marker=marker,
            markersize=5,
            markevery=max(1, len(curve.cost) // 10),
            label=row.strategy,
        )
    for row in rows:
        for stop in row.stops:
            axes.plot(getattr(stop, measure), stop.f1, mfc=styles[row.strategy][0], **_STAR)
    if (full := rows[0].passive_f1) is not None:
        axes.axhline(full, color="black", linestyle="--", linewidth=1.2, label="all labels")
        axes.axhline(0.95 * full, color="black", linestyle=":", linewidth=0.9, label="95% of that")
    if any(row.stops for row in rows):
        axes.plot([], [], mfc="white", label="a seed would stop", **_STAR)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
