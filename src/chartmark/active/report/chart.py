"""Learning curves as inline SVG."""

from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from itertools import cycle
from typing import Final

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from chartmark.active.summary import BASELINE, MEASURES, Measure, Summary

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


def line_styles(strategies: Iterable[str]) -> dict[str, Style]:
    """A style for each strategy, the same in every chart. Random order is grey."""
    names = dict.fromkeys(name for name in strategies if name != BASELINE)
    return dict(zip(names, cycle(_STYLES))) | {BASELINE: ("#666666", "x")}


def draw_curves(rows: Sequence[Summary], styles: Mapping[str, Style]) -> str:
    """One model's F1 against examples and against words, side by side."""
    with rc_context(
        {
            "svg.fonttype": "none",
            "svg.hashsalt": "chartmark",  # Without a salt the ids differ from run to run.
            "text.parse_math": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "font.size": 11,
        }
    ):
        figure = Figure(figsize=(11, 4.4), layout="constrained")
        left, right = figure.subplots(1, 2, sharey=True)
        for axes, measure in zip((left, right), MEASURES, strict=True):
            _draw(axes, rows, measure, styles)
        low, high = left.get_ylim()
        left.set(ylabel=f"F1 of {rows[0].layer}", ylim=(max(low, -0.01), min(high, 1.01)))
        left.set_xlabel(f"{rows[0].unit.capitalize()}s labelled")
        right.set_xlabel("Words read")
        right.tick_params(labelleft=True)
        lines, names = left.get_legend_handles_labels()
        columns = len(names) if len(names) <= 7 else 5
        figure.legend(lines, names, loc="outside upper center", ncols=columns, frameon=False)
        svg = StringIO()
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return "<svg" + svg.getvalue().partition("<svg")[2]


def _draw(
    axes: Axes, rows: Sequence[Summary], measure: Measure, styles: Mapping[str, Style]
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
    if (full := rows[0].passive_f1) is not None:
        axes.axhline(full, color="black", linestyle="--", linewidth=1.2, label="all labels")
        axes.axhline(0.95 * full, color="black", linestyle=":", linewidth=0.9, label="95% of that")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
