"""Accounts and their sessions."""

import hashlib
import unicodedata
from typing import Final, Literal, NamedTuple, get_args

from chartmark.store.database import Connection

Role = Literal["annotator", "reviewer", "admin"]
ROLES: Final[tuple[Role, ...]] = get_args(Role)
"""Each may do all that those before it may."""


class User(NamedTuple):
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


class StoredSession(NamedTuple):
    user: User
    began: float
    used: float


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def every(db: Connection) -> list[User]:
    return [User(*row) for row in db.execute("SELECT name, role FROM users ORDER BY folded")]


def count(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM users").fetchone()[0])


def find(db: Connection, name: str) -> tuple[User, str] | None:
    """The account, and the hash of its password."""
    query = "SELECT name, role, password FROM users WHERE folded = ?"
    row = db.execute(query, (folded(name),)).fetchone()
    return (User(row[0], row[1]), row[2]) if row else None


def may(db: Connection, name: str, role: Role) -> bool:
    """Somebody without an account has the project file itself, and so may do everything."""
    return not (found := find(db, name)) or found[0].may(role)


def add(db: Connection, user: User, password: str) -> None:
    values = user.name, folded(user.name), user.role, password
    db.execute("INSERT INTO users VALUES (?, ?, ?, ?)", values)


def set_role(db: Connection, name: str, role: Role) -> None:
    db.execute("UPDATE users SET role = ? WHERE name = ?", (role, name))


def set_password(db: Connection, name: str, password: str) -> None:
    """Whoever knew the old one is signed out."""
    db.execute("UPDATE users SET password = ? WHERE name = ?", (password, name))
    db.execute("DELETE FROM sessions WHERE name = ?", (name,))


def remove(db: Connection, name: str) -> None:
    db.execute("DELETE FROM users WHERE name = ?", (name,))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def begin_session(db: Connection, token: str, name: str, now: float, oldest: float) -> None:
    db.execute("DELETE FROM sessions WHERE began < ?", (oldest,))
    db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", (_digest(token), name, now, now))


def session(db: Connection, token: str) -> StoredSession | None:
    query = "SELECT name, role, began, used FROM sessions JOIN users USING (name) WHERE token = ?"
    row = db.execute(query, (_digest(token),)).fetchone()
    return StoredSession(User(row[0], row[1]), row[2], row[3]) if row else None


def use_session(db: Connection, token: str, now: float) -> None:
    db.execute("UPDATE sessions SET used = ? WHERE token = ?", (now, _digest(token)))


def end_session(db: Connection, token: str) -> None:
    db.execute("DELETE FROM sessions WHERE token = ?", (_digest(token),))
