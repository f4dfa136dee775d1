"""The JSON API. Each route calls one function of the project layer."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from chartmark.project.workbench.bench import Workbench
from chartmark.project.workbench.jobs import Job
from chartmark.project.workbench.sheets import Message, Sheet
from chartmark.project.workbench.transfers import Transfers
from chartmark.store.users import User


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


@dataclass(frozen=True)
class Background:
    scoring: Job
    sorting: Job
    checking: Job


async def _jobs(request: Request) -> Background:
    jobs: Background = request.app.state.jobs
    return jobs


Jobs = Annotated[Background, Depends(_jobs)]


class Problem(Message):
    message: str
    """What went wrong and what to do, fit to show."""
    current: Sheet | None = None
    """After a stale edit, what is stored now."""
