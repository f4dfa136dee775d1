"""Python's cycle collector, set for a process that is ours alone."""

import atexit
import gc


def collect_rarely() -> None:
    """By default it walks the compiler's many objects again and again, at start-up and at exit,
    which is half the time of a short command. The library leaves a caller's process as it is.
    """
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
