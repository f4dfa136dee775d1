"""Accounts whose passwords are quick to check."""

from argon2 import PasswordHasher

from chartmark.store import Store, users

PASSWORD = "correct horse battery"
_HASH = PasswordHasher(1, 8, 1).hash(PASSWORD)


def enrol(project, **roles):
    with Store(project) as store, store.writing() as db:
        for name, role in roles.items():
            users.add(db, users.User(name, role), _HASH)
