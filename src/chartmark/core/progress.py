"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, the count finished, and the total where it is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""
