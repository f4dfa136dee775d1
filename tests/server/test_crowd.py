import random
import time

from chartmark.store import Store
from tests.crowd import Crowd
from tests.models.notes import notes
from tests.project.projects import bare, make, rows
from tests.project.teams import enrol
from tests.serving import Server


def test_kills_under_load_lose_and_double_no_edit(tmp_path):
    project, rng = make(tmp_path, bare(notes(1500)), test_share=0.1), random.Random(0)
    names = [f"person{n}" for n in range(6)]
    enrol(project, **dict.fromkeys(names, "annotator"))
    server = Server(project)
    try:
        with Crowd(server.origin, names, "Sign", 0.02).working() as crowd:
            for _ in range(3):
                goal = len(crowd.acknowledged) + 30
                server.wait_for(lambda goal=goal: len(crowd.acknowledged) >= goal)
                time.sleep(rng.random() / 10)
                server.kill()
                server = Server(project, server.port)
    finally:
        server.stop()
    assert (crowd.audit(project), crowd.faults) == ((0, 0), {})
    with Store(project) as store:
        assert rows(store, "PRAGMA integrity_check") == [("ok",)]
        with store.writing() as db:
            db.execute("UPDATE tasks SET seconds = 2 WHERE task = ?", (crowd.acknowledged[0][1],))
            db.execute(
                "UPDATE tasks SET state = 'open' WHERE task = ?", (crowd.acknowledged[1][1],)
            )
    assert crowd.audit(project) == (1, 1)
