import os
import time
from multiprocessing import active_children
from multiprocessing.connection import Connection

import pytest

from chartmark.core.errors import InputError
from chartmark.runtime.workers import WorkerDiedError, worker_pool


def halfway_through_the_reply(then):
    """Makes this worker's next reply stop after its first bytes."""
    send = Connection._send

    def cut(self, data):
        send(self, data[:6])
        then()

    Connection._send = cut


def die():
    os._exit(1)


class Stall:
    def __init__(self, sign):
        self.sign = sign

    def __call__(self):
        self.sign.touch()
        time.sleep(1000)


def refuse():
    raise InputError("notes.csv", 3, "No text")


class DeadlyAndLarge:
    def __reduce__(self):
        return os._exit, (1,), bytes(5_000_000)


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(active_children())
    yield
    assert set(active_children()) <= before


def test_each_worker_is_started_once_and_kept(tmp_path):
    with worker_pool(2, os.chdir, tmp_path) as pool:
        calls = [(pool.submit(os.getpid), pool.submit(os.getcwd)) for _ in range(50)]
    processes = {process.result() for process, _ in calls}
    assert len(processes) <= 2
    assert os.getpid() not in processes
    assert {folder.result() for _, folder in calls} == {str(tmp_path.resolve())}


def test_an_error_reaches_the_caller_and_the_worker_goes_on():
    with worker_pool(1) as pool:
        first, failed, last = pool.submit(os.getpid), pool.submit(refuse), pool.submit(os.getpid)
    assert str(failed.exception()) == "notes.csv:3: No text."
    assert "in refuse" in failed.exception().__notes__[0]
    assert first.result() == last.result()


def test_no_call_runs_in_a_worker_that_failed_to_start():
    with worker_pool(1, refuse) as pool:
        calls = [pool.submit(int) for _ in range(2)]
    assert [type(call.exception()) for call in calls] == [InputError] * 2


def test_a_death_fails_every_later_call():
    with worker_pool(1) as pool:
        calls = [pool.submit(die), *(pool.submit(int) for _ in range(2000))]
    assert {type(call.exception()) for call in calls} == {WorkerDiedError}


def test_a_death_on_a_large_start_is_noticed():
    with pytest.raises(WorkerDiedError), worker_pool(1, id, DeadlyAndLarge()) as pool:
        pool.submit(int).result(60)


@pytest.mark.skipif(os.name == "nt", reason="Its pipes send a message whole.")
class TestHalfwayThroughAReply:
    def test_a_death_is_noticed(self):
        with pytest.raises(WorkerDiedError), worker_pool(2) as pool:
            pool.submit(halfway_through_the_reply, die).result(60)

    def test_an_interruption_ends_the_worker_and_drops_waiting_calls(self, tmp_path):
        calls, sign = [], tmp_path / "stalled"

        def interrupted():
            with worker_pool(1) as pool:
                calls.extend(
                    [pool.submit(halfway_through_the_reply, Stall(sign)), pool.submit(int)]
                )
                while not (sign.exists() or calls[0].done()):
                    time.sleep(0.01)
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            interrupted()
        assert isinstance(calls[0].exception(), WorkerDiedError)
        assert calls[1].cancelled()
