"""Times of day and lengths of time, in hours."""

import re
from typing import Any

from selector.model.columns.units import HOURS_MINUTES, HOURS_MINUTES_SECONDS, SECONDS

_MORNING, _AFTERNOON = "上午|早上|早晨|清晨|凌晨|午前|오전", "下午|傍晚|午後|오후"
_NOON, _NIGHT = "中午", "晚上|夜里|夜间|深夜|半夜"
PART_OF_DAY = "|".join([_MORNING, _AFTERNOON, _NOON, _NIGHT])
_EARLIEST_NOON, _EARLIEST_EVENING = 10, 5  # on a clock of twelve hours
_HALF_DAY, _HOURS_A_DAY = 12, 24

_TIME_OF_DAY = re.compile(
    rf"({PART_OF_DAY})? ?([0-9]{{1,2}})(?:[:.点时時](?:([0-5]?[0-9])分?)?(?::?([0-5][0-9])秒?)?)? ?([ap]\.? ?m\.?)?"
)
_CLOCK = re.compile(
    r"(?:(-?[0-9]{1,6}) days?,? \+?|(-))?([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9](?:[.,][0-9]+)?)|([.,][0-9]+))?"
)
_AMOUNT = re.compile(rf"([0-9]+(?:\.[0-9]+)?) ?({'|'.join(sorted(SECONDS, key=len, reverse=True))}),? ?")
_ISO_DURATION = re.compile(r"p([0-9]+[dw])?(?:t([0-9.hms]+))?")


def on_24_hours(hour: Any, part_of_day: str) -> Any:
    """Takes one hour or an array of them. 中午11 is before noon, and 晚上12 is the midnight that ends the day."""
    if not part_of_day:
        return hour
    hour = hour % _HALF_DAY
    if re.match(f"a|{_MORNING}", part_of_day):
        return hour
    if part_of_day.startswith(_NOON):
        return hour + _HALF_DAY * (hour < _EARLIEST_NOON)
    return hour + _HALF_DAY + _HALF_DAY * (hour < _EARLIEST_EVENING) * bool(re.match(_NIGHT, part_of_day))


def _hours(*parts: Any) -> float:
    return sum(float(str(part or 0).replace(",", ".")) / SECONDS["min"] ** i for i, part in enumerate(parts))


def _sum_of_amounts(text: str) -> float | None:
    """1h 30m, 2小时30分 or PT1H30M. One amount alone is a number with a unit."""
    if iso := _ISO_DURATION.fullmatch(text):
        text = (iso[1] or "") + (iso[2] or "")
    amounts = _AMOUNT.findall(text)
    if len(amounts) < (1 if iso else 2) or _AMOUNT.sub("", text):
        return None
    return sum(float(amount) * SECONDS[unit] for amount, unit in amounts) / SECONDS["h"]


def read_hours(text: str) -> tuple[float, str] | None:
    """A folded cell's hours, and the way it writes them."""
    if found := _CLOCK.fullmatch(text):
        days, minus, hour, minute, second, fraction = found.groups()
        hours = int(days or 0) * _HOURS_A_DAY + _hours(hour, minute + (fraction or ""), second)
        return -hours if minus else hours, HOURS_MINUTES if second is None else HOURS_MINUTES_SECONDS
    if (found := _TIME_OF_DAY.fullmatch(text)) and (part := found[1] or found[5]) and int(found[2]) <= _HOURS_A_DAY:
        return _hours(on_24_hours(int(found[2]), part) % _HOURS_A_DAY, found[3], found[4]), HOURS_MINUTES
    total = _sum_of_amounts(text)
    return None if total is None else (total, HOURS_MINUTES_SECONDS)
