"""The base of the values that a page or a script sends and receives as JSON."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Offset = Annotated[int, Field(ge=0, le=2**31)]
T = TypeVar("T")
FailFast = Annotated[T, Field(fail_fast=True)]
"""A list in a request. Noting every fault among a million items would take gigabytes."""


class Message(BaseModel):
    # With any limit on length, half of a UTF-16 pair is refused too.
    model_config = ConfigDict(
        str_max_length=2**31, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )
