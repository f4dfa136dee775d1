"""Options that several commands share, declared once as the parameters of a function."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def with_options(
    **groups: Callable[..., object],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace each named parameter of a command by those of the function that builds it."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        members = {name: inspect.signature(build).parameters for name, build in groups.items()}

        @wraps(command)
        def run(**values: Any) -> None:
            for name, build in groups.items():
                values[name] = build(**{key: values.pop(key) for key in members[name]})
            command(**values)

        own = [p for name, p in inspect.signature(command).parameters.items() if name not in groups]
        shared = [parameter for group in members.values() for parameter in group.values()]
        every = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared)]
        run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return run

    return decorate
