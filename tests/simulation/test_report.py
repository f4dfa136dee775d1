import re
from dataclasses import replace

import pytest
from lxml import html

from chartmark.metrics import Counts
from chartmark.metrics.scores import score_labels
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.report import headline, write_report
from chartmark.simulation.summary import summarise
from tests.simulation.curves import run

FULL = run("passive", [1.0])
QUICK, SLOW, NEVER = [0.5, 0.95], [0.5, 0.6, 0.7, 0.95], [0.5, 0.6, 0.7]


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ({"margin": SLOW, "auto": QUICK, "random": SLOW}, "50% fewer pairs.*“auto”.*200.*400"),
        ({"auto": SLOW, "random": QUICK}, "100% more pairs"),
        ({"auto": SLOW, "random": SLOW}, "about as many pairs"),
        ({"auto": QUICK, "random": NEVER}, "^The.*200 pairs. Random order had not.*after 300"),
        ({"auto": NEVER, "random": QUICK}, "^Only random order"),
        ({"auto": NEVER, "random": [0.8]}, "^No strategy reached.*0.800"),
        ({"auto": [0.99], "random": [0.99]}, "^The.*first step.*Random order.*first step"),
        ({"random": QUICK}, "^Random order reached.*after 200 pairs.$"),
        ({"auto": QUICK}, "^The strategy “auto” reached.*after 200 pairs.$"),
    ],
)
def test_the_headline_is_true_whoever_wins(scores, words):
    steps = [step for name, f1 in scores.items() for step in run(name, f1)]
    assert re.search(words, headline(summarise(steps + FULL)))


def test_passages_are_compared_by_words():
    steps = run("auto", QUICK, words=3000, unit="passage") + run("random", SLOW, unit="passage")
    assert "50% more words" in headline(summarise(steps + run("passive", [1.0], unit="passage")))


def test_the_report_is_self_contained_and_names_stay_text(tmp_path):
    odd = "<script>$x^$</script>"
    steps = run("random", SLOW) + run(odd, QUICK) + run(odd, QUICK, seed=1) + FULL
    write_report(steps + run("auto", [0.0], model=odd), tmp_path / "r.html", {odd: odd})
    source = (tmp_path / "r.html").read_text(encoding="utf-8")
    page = html.fromstring(source)

    assert len(page.xpath("//section//svg")) == 2
    assert odd in page.xpath("//svg//text/text()")
    assert page.xpath("//dd/text()") == [odd]
    assert not page.xpath("//script | //link | //*[@src]")
    assert not re.search(r'href="[^#]|url\([^#]', source)
    cells = [" ".join(cell.text_content().split()) for cell in page.xpath("//td")]
    assert {"200 (0.50×)", "400", "not reached", "0.950 ± 0.000"} <= set(cells)


def test_a_report_with_no_steps_says_so(tmp_path):
    write_report(FULL, tmp_path / "r.html", {})
    assert "no curves to show" in (tmp_path / "r.html").read_text(encoding="utf-8")


def page_of(steps, tmp_path, **more):
    write_report(steps, tmp_path / "r.html", {}, **more)
    return html.parse(tmp_path / "r.html")


def rows_of(page, table):
    rows = page.xpath(f"//table[@class='{table}']/tbody/tr")
    return [[" ".join(cell.text_content().split()) for cell in row] for row in rows]


def test_each_strategy_has_its_stop_or_the_labels_that_are_still_improving(tmp_path):
    def ruled(strategy, first, seed=0):
        return [
            replace(step, learned={"relations:": n >= first, "relations:rare": False})
            for n, step in enumerate(run(strategy, SLOW, seed=seed), 1)
        ]

    steps = ruled("auto", 2) + ruled("auto", 4, 1) + ruled("auto", 9, 2) + ruled("random", 9)
    steps += run("passive", [0.7751])
    page = page_of(steps, tmp_path, experiment=Experiment("relations", per_type=True))
    assert rows_of(page, "stops") == [
        ["auto", "2 of 3", "300", "3,000", "0.775", "+0.000", "rare"],
        ["random", "0 of 1", "Still going at the last step", "rare"],
    ]
    assert "a seed would stop" in page.xpath("//svg//text/text()")
    assert "once every pool is learned" in page.getroot().text_content()
    assert "star" not in page_of(ruled("random", 9), tmp_path).xpath("string(//figcaption)")


def test_classes_name_the_best_strategy_and_mark_wins_over_all_labels(tmp_path):
    def scored(strategy, hits):
        scores = score_labels([{"a": Counts(hits, 4 - hits, 4 - hits), "b": Counts(0, 0, 4)}])
        return [replace(s, tests=({"relations": scores},)) for s in run(strategy, QUICK)]

    page = page_of(scored("passive", 2)[:1] + scored("auto", 3) + scored("random", 1), tmp_path)
    assert rows_of(page, "classes")[:2] == [
        ["a", "0.500", "▲ 0.750", "0.250", "auto"],
        ["b", "0.000", "0.000", "0.000", "–"],
    ]
    drawn = {"F1 of a", "Macro F1", "Share of the pool labelled", "auto", "random", "all labels"}
    assert drawn <= set(page.xpath("//details//svg//text/text()"))


def test_the_rates_and_the_least_mean_and_greatest_time_are_tabled(tmp_path):
    assert rows_of(page_of(run("auto", NEVER), tmp_path), "final") == [
        ["auto", "1", "0.700", "30.0%", "15.0%", "12.0%", "2.00", "1.00", "3.00"]
    ]
