"""Many annotators at once against a real server, which may be killed under them."""

import random
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress

import httpx

from chartmark.store import Store, items, notes, tasks
from chartmark.store.states import FINISHED
from tests.project.teams import PASSWORD


class Crowd:
    """Each adds one entity of their own to a task, confirms it, and takes the next."""

    def __init__(self, origin, names, label, pause):
        self.origin, self.names, self.label, self.pause = origin, names, label, pause
        self.acknowledged = []
        """The author, the task and the span of each edit."""
        self.seconds = {"next": [], "confirm": []}
        self.faults = Counter()
        self._stopping = threading.Event()

    @contextmanager
    def working(self):
        threads = [threading.Thread(target=self._work, args=(name,)) for name in self.names]
        for thread in threads:
            thread.start()
        try:
            yield self
        finally:
            self._stopping.set()
            for thread in threads:
                thread.join()

    def _send(self, client, kind, method, path, body):
        """As the page does: the same request again, until the server answers."""
        while not self._stopping.is_set():
            with suppress(httpx.TransportError):
                started = time.perf_counter()
                reply = client.request(method, path, json=body)
                self.seconds.setdefault(kind, []).append(time.perf_counter() - started)
                if reply.is_success:
                    return reply.json()
                self.faults[f"{reply.status_code} {reply.text[:100]}"] += 1
                return None
            time.sleep(0.1)
        return None

    def _work(self, name):
        rng = random.Random(name)
        time.sleep(rng.random() * self.pause)
        with httpx.Client(
            base_url=f"{self.origin}/api", timeout=120, trust_env=False, verify=False
        ) as client:
            self._send(client, "sign in", "POST", "/session", {"name": name, "password": PASSWORD})
            due = time.monotonic()
            while sheet := self._send(client, "next", "POST", "/tasks/next", {}):
                due = max(due + self.pause * rng.uniform(0.5, 1.5), time.monotonic())
                self._stopping.wait(due - time.monotonic())
                span = sheet["start"], sheet["start"] + 1
                edit = {key: sheet[key] for key in ("relations", "revision", "schema_revision")}
                own = {"id": "own", "label": self.label, "fragments": [span]}
                edit |= {"entities": [*sheet["entities"], own], "action": "confirm", "seconds": 1}
                if self._send(client, "confirm", "PUT", f"/tasks/{sheet['task']}", edit):
                    self.acknowledged.append((name, sheet["task"], span))

    def audit(self, project):
        """How many acknowledged edits are missing from the file, and how many are there twice."""
        lost = doubled = 0
        with Store(project) as store, store.reading() as db:
            query = (
                "SELECT json_extract(detail, '$.task') FROM history WHERE action = 'task confirmed'"
            )
            events = Counter(number for (number,) in db.execute(query))
            timed = dict(map(tuple, db.execute("SELECT task, seconds FROM tasks")))
            places = Counter()
            for name, number, span in list(self.acknowledged):
                task = tasks.load(db, number) if tasks.exists(db, number) else None
                if not task or task.state not in FINISHED or task.author != name:
                    lost += 1
                    continue
                note = notes.load(db, task.question.note).without_drafts
                note = items.unpack(note, task.version) if task.double else note
                lost += ((span,), self.label) not in {entity.key for entity in note.entities}
                doubled += (events[number], timed[number]) != (1, 1)
                places[note.id, span] += 0.5 if task.double else 1
        return lost, doubled + sum(count > 1 for count in places.values())
