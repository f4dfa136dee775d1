"""The study of Liang et al. (2024) on DDI, through `simulate`. Reports go in `.benchmarks/`."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import chartmark
from benchmarks.corpora import DDI, path
from benchmarks.ours import MINI
from chartmark.simulation.summary import summarise

HEADER = (
    *("Model", "Strategy", "Labelled", "Micro F1", "Macro", "Detection"),
    *("Area against random", "TAR, CAR", "Step, s"),
)

PARSED = {"parser": "en_core_web_sm"}
SHORT = {"seeds": 1, "step": 0.025, "until": 0.1, "passive": False}
NEURAL = ("random", "least-confidence", "batch-bald")
CHEAP = {"subsample": 2000, "passes": 5, "epochs": 8}
STUDIES = {
    "grid": {
        "models": ("forest", "fast"),
        "strategies": ("random", "least-confidence", "batch-lc"),
        "settings": PARSED,
    },
    "batches": {
        "models": ("forest",),
        "strategies": ("random", "least-confidence", "batch-lc", "bald", "batch-bald"),
        "seeds": 1,
        "settings": PARSED,
        "passive": False,
    },
    "bilstm": {"models": ("bilstm",), "strategies": NEURAL, "settings": PARSED | CHEAP, **SHORT},
    "transformer": {
        "models": ("transformer",),
        "strategies": NEURAL,
        "settings": CHEAP | {"encoder": MINI, "epochs": 4},
        **SHORT,
    },
}


def study(name: str, workers: int | None = None) -> Iterator[tuple[str, ...]]:
    experiment, started = chartmark.Experiment("relations", **STUDIES[name]), time.perf_counter()
    sources = path(DDI.train_path), path(DDI.test_path), Path(".benchmarks", f"study-{name}")
    steps = chartmark.simulate(*sources, experiment, workers=workers, overwrite=True).steps
    print(f"<!-- {name}: {(time.perf_counter() - started) / 60:.1f} min -->", flush=True)
    for step in (step for step in steps if step.strategy == "passive"):
        scores = (f"{f1:.3f}" for f1 in (step.f1, step.macro_f1, step.detection_f1))
        yield f"`{step.model}`", "passive", "100%", *scores, "", "", f"{step.seconds:.1f}"
    for row in summarise(steps):
        own = [s for s in steps if (s.model, s.strategy) == (row.model, row.strategy)]
        last, area = [s for s in own if s.step == own[-1].step], row.areas["examples"]
        yield (
            *(f"`{row.model}`", f"`{row.strategy}`", f"{row.share:.0%}"),
            f"{row.final_f1:.3f}" + (f" ± {row.final_f1_sd:.3f}" if row.final_f1_sd else ""),
            f"{fmean(s.macro_f1 for s in last):.3f}",
            f"{fmean(s.detection_f1 for s in last):.3f}",
            ""
            if area.gain is None
            else f"{area.gain:+.3f}" + f" ± {area.margin or 0:.3f}" * bool(area.margin),
            f"{row.tar:.0%}, {row.car:.0%}",
            f"{row.mean_seconds:.2f}",
        )


def rows() -> Iterator[tuple[str, ...]]:
    for name in STUDIES:
        yield from study(name)
