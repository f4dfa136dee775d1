"""Run the named benchmarks, or all of them, and rewrite their tables in docs/benchmarks.md."""

import os
import re
import sys
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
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
    "projects",
    "extraction",
    "terms",
    "workbench",
    "team",
    "replay",
)


def with_table(page: str, name: str, lines: list[str]) -> str:
    """The page, with these lines for the table under the heading that ends in (`name`)."""
    found = re.search(rf"^## .*\(`{name}`\)\n(?:(?!\||## ).*\n)*((?:\|.*\n)+)", page, re.M)
    if not found:
        sys.exit(f"{PAGE} has no section with a table for {name}.")
    return page[: found.start(1)] + "\n".join(lines) + "\n" + page[found.end(1) :]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"Unknown benchmark {min(unknown)!r}. Choose from: {', '.join(NAMES)}.")
    # Everything is measured on one core unless it starts workers of its own.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for name in names or NAMES:
        module = import_module(f"benchmarks.{name}")
        lines = [f"| {' | '.join(module.HEADER)} |", f"|{'---|' * len(module.HEADER)}"]
        print(f"\n## {name}\n", *lines, sep="\n")
        for row in module.rows():
            lines.append(f"| {' | '.join(row)} |")
            print(lines[-1], flush=True)
        PAGE.write_text(with_table(PAGE.read_text("utf-8"), name, lines), "utf-8", newline="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
