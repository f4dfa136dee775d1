import re

import pytest
from lxml import html

from chartmark.active.report import headline, write_report
from chartmark.active.summary import summarise
from tests.active.curves import run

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
