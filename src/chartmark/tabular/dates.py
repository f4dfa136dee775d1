"""Dates as people write them. Which number is the day is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Final

from chartmark.core import InvalidValueError
from chartmark.tabular.table import plain_name

DATE_ORDERS: Final = ("dmy", "mdy", "ymd")
NULLS: Final = frozenset(
    {"", "null", "none", "na", "n/a", "#n/a", "nan", "nat", "<na>", "\\n", "-"}
)
"""What databases and data frames write for no value, in lower case."""
EXCEL_EPOCH: Final = datetime(1899, 12, 30)

Readings = dict[str, date]
"""The date under each order that gives a real one, or under "" if the spelling settles it."""

_MONTH_NAMES: Final = (
    "january february march april may june july august september october november december",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS: Final = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
}
_FILLERS: Final = re.compile(
    r"(?:mon|tue|wed|thu|fri|sat|sun|lun|mart|mer|mie|gio|jue|ven|vie|sab|dom)\w*"
    r"|st|nd|rd|th|of|del?|o|at|ore|alle|a|las"
)
_CLOCK: Final = re.compile(
    r"(?:[\s,:]+|T)(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,:]\d+)?)?\s*(?:([ap])\.? ?m\.?)?"
    r"\s*(Z|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?|[A-Z]{3,4})?$",
    re.IGNORECASE,
)
_NUMBER: Final = re.compile(r"\d+(?:[.,]\d+)?")
_ISO: Final = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:|$)")
_UNREADABLE: Final = "The date is not a real day in a known spelling. Write it as 2021-04-03."


@lru_cache(16_384)
def read_date(cell: str) -> tuple[Readings, str]:
    """Each date that a cell may mean, and its time of day unless that is midnight."""
    cell = cell.strip()
    if cell.lower() in NULLS:
        return {}, ""
    try:
        if moment := _moment(cell):
            clock = moment.timetz().isoformat("seconds")
            return {"": moment.date()}, "" if clock.startswith("00:00:00") else clock
        found = _CLOCK.search(cell) if 10 < len(cell) < 100 else None
        if found and found.start() >= 6 and (readings := _readings(cell[: found.start()])):
            return readings, _clock(found)
        if len(cell) < 100 and (readings := _readings(cell)):
            return readings, ""
    except (ValueError, OverflowError):
        pass
    raise InvalidValueError(_UNREADABLE)


def settled_order(cells: Iterable[str]) -> str | None:
    """The one order that fits all of these dates, if there is just one."""
    orders = set(DATE_ORDERS)
    for cell in cells:
        with suppress(InvalidValueError):
            readings, _ = read_date(cell)
            if readings and "" not in readings:
                orders.intersection_update(readings)
    return orders.pop() if len(orders) == 1 else None


def _moment(cell: str) -> datetime | None:
    """The forms that programs write: ISO, HL7, Excel's count of days, and Unix time."""
    if _ISO.match(cell):
        try:
            return datetime.fromisoformat(cell)
        except ValueError:
            return None
    if not _NUMBER.fullmatch(cell):
        return None
    number, digits = float(cell.replace(",", ".")), cell.removesuffix(".0")
    if 30_000 <= number < 60_000:  # 1982 to 2064. SAS and Unix counts of days stay below it.
        return EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    if len(digits) in (10, 13) and "10" <= digits[:2] <= "18":
        return datetime(1970, 1, 1) + timedelta(seconds=int(digits[:10]))
    raise ValueError


def _clock(found: re.Match[str]) -> str:
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4]:
        hour = hour % 12 + 12 * (found[4].lower() == "p")
    clock = time(hour, minute, second)
    return "" if clock == time() else f"{clock} {found[5] or ''}".rstrip()


@lru_cache(16_384)
def _readings(day: str) -> Readings:
    numbers = re.findall(r"\d+", day)
    words = [plain_name(word) for word in re.findall(r"[^\W\d_]+", day)]
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    if not all(word in _MONTHS or _FILLERS.fullmatch(word) for word in words):
        return {}
    if months and len(numbers) == 2:
        # The last, because "mar" is also Tuesday in Italian and Spanish.
        number, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        spellings = {"": (year, str(months[-1]), number)}
    elif months or len(numbers) != 3:
        return {}
    else:
        a, b, c = numbers
        spellings = {"": (a, b, c)} if len(a) == 4 else {"dmy": (c, b, a), "mdy": (c, a, b)}
        if len(a) == len(c) == 2 and "-" in day:
            spellings["ymd"] = (a, b, c)
    return {order: found for order, parts in spellings.items() if (found := _day(*parts))}


def _day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 1900 if year >= "69" else 2000
    try:
        return date(century + int(year), int(month), int(day)) if len(year) in (2, 4) else None
    except (ValueError, OverflowError):
        return None
