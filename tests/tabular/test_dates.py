from datetime import date

import pytest

from chartmark.core import InvalidValueError
from chartmark.tabular.dates import read_date, settled_order


@pytest.mark.parametrize(
    ("cell", "clock"),
    [
        *[(cell, "") for cell in (" 2021-04-03", "2021/4/3", "2021.04.03", "20210403", "44289")],
        *[(cell, "") for cell in ("3 Apr 2021", "April 3rd, 2021", "03-APR-21", "03APR2021")],
        *[(cell, "") for cell in ("3 aprile 2021", "sábado, 3 de abril de 2021", "1617408000000")],
        ("2021-04-03 00:00:00.0000000", ""),
        ("2021-04-03T23:30:00-05:00", "23:30:00-05:00"),
        ("2021-04-03 9:05", "09:05:00"),
        ("Apr  3 2021  2:05PM", "14:05:00"),
        ("03APR2021:14:05:00", "14:05:00"),
        ("03-APR-21 02.05.00.000000 PM", "14:05:00"),
        ("202104031405", "14:05:00"),
        ("44289.5", "12:00:00"),
    ],
)
def test_spellings_that_settle_themselves(cell, clock):
    assert read_date(cell) == ({"": date(2021, 4, 3)}, clock)


@pytest.mark.parametrize("cell", ["2021", "April 2021", "2021-02-30", "seen 3 Apr 2021", "22373"])
def test_what_is_no_day_is_refused(cell):
    with pytest.raises(InvalidValueError):
        read_date(cell)


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (["03/04/2021", "13.04.2021 10.30", "NULL"], "dmy"),
        (["3/4/21", "4/13/21 1:05 PM"], "mdy"),
        (["03/04/2021", "2021-04-13"], None),
        (["13/04/2021", "04/13/2021"], None),
        (["21-04-03"], None),
    ],
)
def test_the_order_comes_from_every_row(cells, order):
    assert settled_order(cells) == order
