"""Units and suffixes after a number, and how those of one family convert."""

from collections import Counter

# Units that no cell spells: they stand for a way of writing.
HOURS_MINUTES, HOURS_MINUTES_SECONDS, MINUTES_SECONDS = "h:mm", "h:mm:ss", "m:ss"
MULTIPLES = "K, M or B"
CLOCKS = (HOURS_MINUTES, HOURS_MINUTES_SECONDS, MINUTES_SECONDS)

_AGREEMENT = 0.8


def _family(sizes: dict[str, float]) -> dict[str, float]:
    return {unit: size for units, size in sizes.items() for unit in units.split()}


SECONDS = _family(
    {
        "ms 毫秒": 1e-3,
        "s sec secs second seconds 秒": 1,
        "m min mins minute minutes 分 分钟 分鐘": 60,
        "h hr hrs hour hours 时 小时 小時 時間": 3_600,
        "d day days 天": 86_400,
        "w wk week weeks 周": 604_800,
    }
)
_MULTIPLES = _family(
    {
        "k thousand tsd 千 千元": 1e3,
        "w": 1e4,  # 万, as Chinese sites shorten it
        "m mm mn mln mio million 百万 百万元": 1e6,
        "千万 千万元": 1e7,
        "b bn mrd billion": 1e9,
        "t tn trillion": 1e12,
    }
)
_AMBIGUOUS_MULTIPLES = {"w", "m", "mm", "b", "t"}  # also watts, metres, bytes and tonnes
_LEDGER = {"cr": 1.0, "dr": -1.0}
_FAMILIES = [
    _MULTIPLES | {MULTIPLES: 1.0},
    SECONDS | dict.fromkeys(CLOCKS, SECONDS["h"]),
    _LEDGER,
    _family({"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3}),
    _family({"mg": 1e-3, "g 克": 1, "kg 千克 公斤": 1e3, "t 吨": 1e6}),
    _family({"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12}),
]


def conversion(own: str, wanted: str) -> float | None:
    """What takes a cell's number from its `own` unit to its column's. A bare number is in the column's already."""
    if own in ("", "%", wanted) or (own in CLOCKS and not wanted):
        return 1.0
    if (own, wanted) == (HOURS_MINUTES, MINUTES_SECONDS):
        return 1 / SECONDS["min"]
    families = _FAMILIES if wanted == MULTIPLES or not {own, wanted} <= _AMBIGUOUS_MULTIPLES else _FAMILIES[1:]
    return next((family[own] / family[wanted] for family in families if own in family and wanted in family), None)


def column_unit(units: Counter[str], has_currency: bool) -> str:
    """The unit for a column whose cells have these; empty if they do not agree."""
    named = [unit for unit, _ in units.most_common() if unit]
    if not named:
        return ""
    if set(named) <= _MULTIPLES.keys():
        is_plain = has_currency or not set(named) <= _AMBIGUOUS_MULTIPLES or set(named) == {"m", "b"}
        if is_plain and (len(units) > 1 or has_currency):
            return MULTIPLES
    if set(named) <= _LEDGER.keys():  # the marked side is the negative one
        return "dr" if units.keys() == {"", "cr"} else "cr" if len(units) > 1 else named[0]
    convertible = sum(units[unit] for unit in named if unit == named[0] or (unit != "%" and conversion(unit, named[0])))
    return named[0] if convertible >= _AGREEMENT * units.total() else ""
