"""The JSON API. Each route calls the workbench or the library, and opens no transaction."""

from typing import Annotated

from fastapi import Depends, Request

from chartmark.core.messages import Message
from chartmark.store.users import User
from chartmark.workbench.annotate.sheets import Sheet
from chartmark.workbench.jobs import Jobs
from chartmark.workbench.transfer.files import Transfers
from chartmark.workbench.workbench import Workbench


async def _bench(request: Request) -> Workbench:
    bench: Workbench = request.app.state.bench
    return bench.by(request.state.user.name) if request.state.user else bench


Bench = Annotated[Workbench, Depends(_bench)]


async def _transfers(request: Request) -> Transfers:
    transfers: Transfers = request.app.state.transfers
    return transfers


Files = Annotated[Transfers, Depends(_transfers)]


async def _user(request: Request) -> User:
    user: User = request.state.user
    return user


Person = Annotated[User, Depends(_user)]


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


Background = Annotated[Jobs, Depends(_jobs)]


class Problem(Message):
    message: str
    """What went wrong and what to do, fit to show."""
    current: Sheet | None = None
    """After a stale edit, what is stored now."""
