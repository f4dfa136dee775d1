"""The `--set key=value` options of models and strategies."""

import os
from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from chartmark.core import UsageError, unknown_name

Settings = Mapping[str, object]
"""Options by key, each with a prefix such as `entities.` where the bare key is ambiguous."""
Grid = Mapping[str, Sequence[object]]
"""The values to try for each of some options, keyed likewise."""

_COMMON = frozenset({"device", "embeddings", "encoder", "precision"})
"""Options that mean the same to every model, so that without a prefix they go to all."""


class Options(BaseModel):
    """The base of every set of options. Each field has a default and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    GRID: ClassVar[Grid] = {}
    """What `train --search` tries unless it is given a grid."""
    MEMBER: ClassVar[Settings] = {}
    """The options that make a model cheap enough to be one of a committee."""

    def omissions(self) -> list[str]:
        """What the model does without, because of these options."""
        return []


T = TypeVar("T", bound=Options)


def validate(kind: type[T], values: Settings) -> T:
    try:
        return kind.model_validate(dict(values))
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            raise unknown_name("option", key, kind.model_fields) from None
        raise UsageError(f"Bad value for option {key!r}: {fault['msg']}.") from None


def route(settings: Settings, owners: Mapping[str, set[str]]) -> dict[str, dict[str, object]]:
    """Hand each setting to the one owner (a prefix) whose option keys include it."""
    routed: dict[str, dict[str, object]] = {owner: {} for owner in owners}
    for key, value in settings.items():
        prefix, _, name = key.rpartition(".")
        name = name.replace("-", "_")
        takers = [o for o, keys in owners.items() if name in keys and prefix in ("", o)]
        if not takers:
            known = (f"{owner}.{key}" for owner, keys in owners.items() for key in sorted(keys))
            raise unknown_name("option", key, known)
        if len(takers) > 1 and name not in _COMMON:
            choices = " or ".join(f"{owner}.{name}" for owner in takers)
            raise UsageError(f"The option {key!r} is ambiguous. Write {choices}.")
        for taker in takers:
            if prefix or name not in routed[taker]:
                routed[taker][name] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return routed
