"""Errors a user can act on. Messages give ids, offsets and lengths, never a note's words."""

from collections.abc import Iterable
from os import PathLike


class ChartmarkError(Exception):
    """A failure whose message says what went wrong and what to do next."""


class UsageError(ChartmarkError):
    """A name or option that the caller got wrong."""


class ForbiddenError(ChartmarkError):
    """Something that this person may not see or do."""


class InvalidValueError(ChartmarkError, ValueError):
    """An annotation, document or schema that breaks the rules of the document model."""


class InputError(ChartmarkError):
    """A fault in a file, located as closely as its format allows."""

    def __init__(
        self, path: str | PathLike[str], line: int | None, cause: str, remedy: str = ""
    ) -> None:
        super().__init__(path, line, cause, remedy)
        self.path, self.line, self.cause, self.remedy = path, line, cause, remedy

    def __str__(self) -> str:
        place = f"{self.path}" if self.line is None else f"{self.path}:{self.line}"
        sentences = (part.rstrip(".") + "." for part in (self.cause, self.remedy) if part)
        return f"{place}: {' '.join(sentences)}"


def safe_message(error: BaseException) -> str:
    """What may be shown or logged. Another library's message could quote a note."""
    if isinstance(error, MemoryError):
        return "there was not enough memory."
    known = isinstance(error, ChartmarkError | OSError)
    return str(error) if known else f"an unexpected {type(error).__name__}."


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    """The error for a name that is not among the choices, listing them."""
    return UsageError(f"Unknown {kind} {name!r}. Choose from: {', '.join(choices) or 'none'}.")
