"""`user`: the accounts of a project that several people work on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chartmark.core import ChartmarkError, UsageError, unknown_name
from chartmark.project.accounts import hash_password
from chartmark.runtime import StrPath
from chartmark.runtime.process import local_user
from chartmark.store import Connection, Store, annotations, history, leases, tasks, users
from chartmark.store.notes import NotFoundError
from chartmark.store.users import ROLES, Role, User


def _check_role(role: str) -> None:
    if role not in ROLES:
        raise unknown_name("role", role, ROLES)


def list_users(project: StrPath) -> list[User]:
    with Store(Path(project)) as store, store.reading() as db:
        return users.every(db)


def add_user(
    project: StrPath,
    name: str,
    password: str,
    role: Role | None = None,
    *,
    author: str | None = None,
) -> User:
    """From the first account on, everyone signs in.

    By default that is an admin's, and the work done alone on this computer becomes its own.
    """
    name = name.strip()
    if not (0 < len(name) <= 64 and name.isprintable()):
        raise UsageError("A name needs 1 to 64 printable characters.")
    _check_role(role or ROLES[0])
    hashed = hash_password(password)
    with Store(Path(project)) as store, store.writing() as db:
        if users.find(db, name):
            raise ChartmarkError(f"There is an account named {name!r} already.")
        user = User(name, role or ("annotator" if users.count(db) else "admin"))
        detail: dict[str, object] = user._asdict()
        if not users.count(db) and name != local_user() and tasks.hand_over(db, local_user(), name):
            annotations.hand_over(db, local_user(), name)
            detail["earlier name"] = local_user()
        users.add(db, user, hashed)
        history.record(db, author or local_user(), "add account", detail)
    return user


@contextmanager
def _changing(project: StrPath, name: str) -> Iterator[tuple[Connection, str]]:
    with Store(Path(project)) as store, store.writing() as db:
        if not (found := users.find(db, name)):
            raise NotFoundError(f"The project has no account named {name!r}.")
        yield db, found[0].name


def change_user(
    project: StrPath,
    name: str,
    *,
    role: Role | None = None,
    password: str | None = None,
    author: str | None = None,
) -> None:
    """A new password ends the person's sessions, and a new role applies to them at once."""
    _check_role(role or ROLES[0])
    hashed, author = None if password is None else hash_password(password), author or local_user()
    with _changing(project, name) as (db, name):
        if role:
            users.set_role(db, name, role)
            history.record(db, author, "change role", {"name": name, "role": role})
        if hashed:
            users.set_password(db, name, hashed)
            history.record(db, author, "change password", {"name": name})


def remove_user(project: StrPath, name: str, *, author: str | None = None) -> None:
    """The person's work stays, under their name."""
    with _changing(project, name) as (db, name):
        users.remove(db, name)
        leases.release(db, name)
        history.record(db, author or local_user(), "remove account", {"name": name})
