"""Routes for signing in, and for the accounts themselves."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import Field

from chartmark.api.user import add_user, change_user, remove_user
from chartmark.core import ChartmarkError
from chartmark.core.messages import Message
from chartmark.project import accounts
from chartmark.project.accounts import LONGEST, Account
from chartmark.server.routes import Bench, Person
from chartmark.store import users
from chartmark.store.users import Role

router = APIRouter(tags=["accounts"])

Short = Annotated[str, Field(max_length=LONGEST)]


class Credentials(Message):
    name: Short
    password: Short


class Session(Message):
    name: str
    role: Role
    token: str | None = None
    """On signing in: for a script to send as `Authorization: Bearer TOKEN`."""


class NewPassword(Message):
    old: Short
    new: Short


class NewAccount(Credentials):
    role: Role = "annotator"
    """The first account is always an admin's."""


class AccountChange(Message):
    name: Short
    role: Role | None = None
    password: Short | None = None


def _sign_in(
    request: Request, response: Response, bench: Bench, name: str, password: str
) -> Session:
    state = request.app.state
    state.throttle.attempt(name, request.state.address)
    if not (found := accounts.sign_in(bench.store, name, password)):
        raise HTTPException(401, "The name or the password is wrong.")
    state.throttle.succeeded(name, request.state.address)
    state.cookie.set(response, found[1])
    return Session(name=found[0].name, role=found[0].role, token=found[1])


@router.post("/session")
def sign_in(request: Request, response: Response, bench: Bench, given: Credentials) -> Session:
    """Begin a session. After five wrong passwords the status is 429, with `Retry-After`."""
    return _sign_in(request, response, bench, given.name, given.password)


@router.get("/session")
async def get_session(user: Person) -> Session:
    """Who you are. Without accounts, the user of the server's computer, as an admin."""
    return Session(name=user.name, role=user.role)


@router.delete("/session")
def sign_out(request: Request, response: Response, bench: Bench) -> None:
    """End the session, and give your open tasks back to the queue."""
    if request.state.session:
        accounts.sign_out(bench.store, request.state.session, bench.author)
        request.app.state.cookie.set(response, None)


@router.put("/session/password")
def change_password(
    request: Request, response: Response, bench: Bench, change: NewPassword
) -> Session:
    """Change your own password. Your sessions end, and a new one begins."""
    throttle, name = request.app.state.throttle, bench.author
    throttle.attempt(name, request.state.address)
    if not accounts.check_password(bench.store, name, change.old):
        raise ChartmarkError("The present password is wrong.")
    throttle.succeeded(name, request.state.address)
    change_user(bench.store.path, name, password=change.new, author=name)
    return _sign_in(request, response, bench, name, change.new)


@router.get("/users")
def list_accounts(bench: Bench) -> list[Account]:
    """Every account, with its confirmed tasks and active time."""
    return accounts.with_their_work(bench.store)


@router.post("/users")
def add_account(request: Request, bench: Bench, new: NewAccount) -> Account:
    """Add an account. Once there is one, the token that `serve` printed is no longer accepted."""
    role = new.role if request.state.session else "admin"
    added = add_user(bench.store.path, new.name, new.password, role, author=bench.author)
    return Account(name=added.name, role=added.role)


def _not_own(bench: Bench, name: str) -> None:
    if users.folded(name) == users.folded(bench.author):
        raise ChartmarkError(
            "Another admin must do that, so that the project is never without one."
        )


@router.patch("/users")
def change_account(bench: Bench, change: AccountChange) -> None:
    """Give somebody else another role or a new password."""
    _not_own(bench, change.name)
    change_user(bench.store.path, **change.model_dump(), author=bench.author)


@router.delete("/users")
def remove_account(bench: Bench, name: Annotated[str, Query(max_length=LONGEST)]) -> None:
    """Remove somebody else's account. Their work stays, under their name."""
    _not_own(bench, name)
    remove_user(bench.store.path, name, author=bench.author)
