"""The count of what a conversion or a model could not keep."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(slots=True)
class LossReport:
    """Items dropped or changed, by reason. A reason names the kind of item, never its words."""

    counts: Counter[str] = field(default_factory=Counter)

    def add(self, reason: str, count: int = 1) -> None:
        if count:
            self.counts[reason] += count

    def lines(self) -> list[str]:
        return [f"{count:,} x {reason}" for reason, count in self.counts.most_common()]
