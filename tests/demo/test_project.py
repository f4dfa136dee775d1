import chartmark
from chartmark.demo.project import demo_project


def test_every_queue_of_the_demo_has_something_to_ask(tmp_path):
    with chartmark.Workbench(demo_project(tmp_path)) as bench:
        units = {
            queue: bench.next_task(queue).unit for queue in ("passage", "note", "pair", "test")
        }
    assert units == {"passage": "passage", "note": "note", "pair": "pair", "test": "note"}
