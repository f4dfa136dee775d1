from chartmark.core import LossReport


def test_losses_are_listed_commonest_first_without_zeros():
    report = LossReport()
    report.add("nested entity")
    report.add("attribute", 1200)
    report.add("relation", 0)
    assert report.lines() == ["1,200 x attribute", "1 x nested entity"]
