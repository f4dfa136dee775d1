"""The process that chartmark runs in: its user, its cores and its cycle collector."""

import atexit
import gc
import getpass
import os


def collect_rarely() -> None:
    """By default it walks the compiler's many objects again and again, at start-up and at exit,
    which is half the time of a short command. The library leaves a caller's process as it is.
    """
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)


def every_core() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def own_cores() -> int:
    """The threads that this process may keep busy."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else every_core()


def local_user() -> str:
    """The author of work done without an account: the user of this computer."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "user"
