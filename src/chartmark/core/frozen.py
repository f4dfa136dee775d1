"""A mapping that frozen values can hold."""

from typing import Any, NoReturn


class FrozenMap(dict[str, str]):
    """A read-only dict. Unlike a mapping proxy it can be hashed and sent to a worker process."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("This mapping is read-only; use dataclasses.replace on its owner.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)


EMPTY = FrozenMap()
