"""The JSON API. Each route calls one function of the project layer."""

from typing import Annotated

from fastapi import Depends, Request

from chartmark.project.workbench import Workbench
from chartmark.project.workbench.sheets import Message, Sheet
from chartmark.project.workbench.transfers import Transfers


async def _bench(request: Request) -> Workbench:
    bench: Workbench = request.app.state.bench
    return bench


Bench = Annotated[Workbench, Depends(_bench)]


async def _transfers(request: Request) -> Transfers:
    transfers: Transfers = request.app.state.transfers
    return transfers


Files = Annotated[Transfers, Depends(_transfers)]


class Problem(Message):
    message: str
    """What went wrong and what to do, fit to show."""
    current: Sheet | None = None
    """After a stale edit, what is stored now."""
