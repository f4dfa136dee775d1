"""Run the named benchmarks, or all of them, and print each as a Markdown table."""

import os
import sys
from importlib import import_module

NAMES = (
    "entities",
    "taggers",
    "recurrent",
    "low_resource",
    "relations",
    "transformer",
    "packing",
    "variants",
    "attributes",
    "steps",
    "selection",
    "study",
    "strategies",
    "transfer",
    "savings",
    "stopping",
    "mistakes",
    "commands",
    "extraction",
    "terms",
    "workbench",
    "team",
    "replay",
)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"Unknown benchmark {min(unknown)!r}. Choose from: {', '.join(NAMES)}.")
    # Everything is measured on one core unless it starts workers of its own.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for name in names or NAMES:
        module = import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n\n| {' | '.join(module.HEADER)} |\n|{'---|' * len(module.HEADER)}")
        for row in module.rows():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
