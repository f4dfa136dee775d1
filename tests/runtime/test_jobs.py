from chartmark.runtime.jobs import Reporter


def test_time_left_follows_the_pace_of_each_step():
    told, times = [], iter([0, 0.1, 1, 10, 10.1, 30.1])
    report = Reporter(told.append, lambda: next(times))
    for done in (10, 11, 12, 30):
        report("Learning", done, 100)
    report("Checking", 0, 4)
    report("Checking", 1, 4)
    assert [(m["done"], m["seconds_left"]) for m in told] == [
        (10, None),
        (12, None),
        (30, 35),
        (0, None),
        (1, 60),
    ]
