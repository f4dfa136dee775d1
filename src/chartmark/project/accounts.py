"""Passwords, and signing in and out."""

import secrets
import threading
import time
import unicodedata
from functools import cache
from typing import Final

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from chartmark.core import UsageError
from chartmark.core.messages import Message
from chartmark.store import Store, history, leases, tallies, users
from chartmark.store.users import Role, User

SHORTEST_PASSWORD: Final = 10
LONGEST: Final = 200
HASHER: Final = PasswordHasher()
LONGEST_SECONDS: Final = 12 * 3600
IDLE_SECONDS: Final = 3600
_HASHING: Final = threading.Semaphore(2)
"""Each hash takes 64 MB."""


def plain(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password)


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST:
        raise UsageError(f"A password needs {SHORTEST_PASSWORD} to {LONGEST} characters.")
    return HASHER.hash(plain(password))


@cache
def _nobodys() -> str:
    return HASHER.hash(secrets.token_hex())


def check_password(store: Store, name: str, password: str) -> tuple[User, str] | None:
    """The account and its hash. A name that has none takes as long to refuse."""
    with store.reading() as db:
        found = users.find(db, name)
    try:
        with _HASHING:
            HASHER.verify(found[1] if found else _nobodys(), plain(password))
    except VerificationError:
        return None
    return found


def sign_in(store: Store, name: str, password: str) -> tuple[User, str] | None:
    """The person, and the token of their new session."""
    if not (found := check_password(store, name, password)):
        return None
    (user, _), token, now = found, secrets.token_urlsafe(32), time.time()
    with store.writing() as db:
        if users.find(db, name) != found:
            return None
        users.begin_session(db, token, user.name, now, now - LONGEST_SECONDS)
        history.record(db, user.name, "sign in", {})
    return user, token


def identify(store: Store, token: str, *, active: bool) -> User | None:
    """Whose session this is. Only `active` use keeps it alive, as a page that polls does not."""
    with store.reading() as db:
        session, now = users.session(db, token), time.time()
    if not session or now > min(session.began + LONGEST_SECONDS, session.used + IDLE_SECONDS):
        return None
    if active and now > session.used + 60:
        with store.writing() as db:
            users.use_session(db, token, now)
    return session.user


def sign_out(store: Store, token: str, name: str) -> None:
    with store.writing() as db:
        users.end_session(db, token)
        leases.release(db, name)


class Account(Message):
    name: str
    role: Role
    tasks: int = 0
    seconds: float = 0


def with_their_work(store: Store) -> list[Account]:
    with store.reading() as db:
        work = {person.pop("name"): person for person in tallies.of_people(db)}
        return [
            Account(name=name, role=role, **work.get(name, {})) for name, role in users.every(db)
        ]


def has_accounts(store: Store) -> bool:
    with store.reading() as db:
        return users.count(db) > 0
