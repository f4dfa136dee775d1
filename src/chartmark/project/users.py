"""Who is working."""

import getpass


def local_user() -> str:
    """The author of work done without an account: the user of this computer."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "user"
