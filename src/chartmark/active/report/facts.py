"""What the report says of a study's notes and settings."""

from collections.abc import Sequence

from chartmark.active.study import Study


def study_facts(train: str, tests: Sequence[str], study: Study) -> dict[str, str]:
    experiment, simulation, manifest = study.experiment, study.whole, study.manifest
    facts = {"Training notes": f"{train} ({len(simulation.gold.documents):,})"}
    if simulation.validation:
        facts["Validation notes"] = f"{train} ({len(simulation.validation.gold):,})"
    for number, (name, source) in enumerate(zip(tests, simulation.tests, strict=True), 1):
        title = f"Test notes {number}" if tests[1:] else "Test notes"
        facts[title] = f"{name} ({len(source.gold):,})"
    pipelines = (simulation.pipeline(model, 0) for model in experiment.models)
    if omissions := [line for pipeline in pipelines for line in pipeline.omissions]:
        facts["Inputs"] = "; ".join(omissions)
    setting = ", with a pool and a binary model for each relation" * experiment.per_type
    return facts | {
        "Task": f"{experiment.task}, asked by {experiment.asked_by}{setting}",
        "Schedule": f"{experiment.step:.1%} of the pool a step, up to {experiment.until:.0%}",
        "Seeds": f"{experiment.seeds}, from {experiment.seed}",
        "Language": experiment.language,
        "Options": ", ".join(f"{k}={v}" for k, v in experiment.settings.items()) or "defaults",
        "Versions": ", ".join(f"{name} {v[:12]}" for name, v in manifest["versions"].items()),
        "Data (SHA-256)": ", ".join(f"{n} {d['sha256'][:12]}" for n, d in manifest["data"].items()),
    }
