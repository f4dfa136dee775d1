"""Reading the TOML that people write: schemas, study files and cue lists."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from chartmark.core.errors import InputError, InvalidValueError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class TomlKind:
    """What messages call a kind of file, and the most characters that it may hold."""

    name: str
    longest: int

    def tables(self, text: str) -> dict[str, Any]:
        if len(text) > self.longest:
            raise InvalidValueError(f"A {self.name} may have at most {self.longest:,} characters.")
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            why = str(error)
        except (RecursionError, ValueError):
            why = "nested too deeply, or with too long a number"
        raise InvalidValueError(f"The {self.name} is not valid TOML: {why}.")

    def read(self, path: Path, parse: Callable[[str], T]) -> T:
        """What `parse` makes of the file's text. Any fault is given with the path."""
        try:
            with path.open(encoding="utf-8-sig") as file:
                return parse(file.read(self.longest + 1))
        except OSError as error:
            raise InputError(path, None, f"Cannot read it: {error.strerror}") from None
        except UnicodeDecodeError:
            cause = f"The {self.name} is not UTF-8 text"
            raise InputError(path, None, cause, "Save it as UTF-8") from None
        except InvalidValueError as error:
            raise InputError(path, None, str(error)) from None
