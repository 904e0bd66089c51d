"""Calendars other than the Gregorian."""

import re
from datetime import date, timedelta

_PERSIAN = ("فروردین", "اردیبهشت", "خرداد", "تیر", "مرداد", "شهریور", "مهر", "آبان", "آذر", "دی", "بهمن", "اسفند")
PERSIAN_MONTHS = {name: number for number, name in enumerate(_PERSIAN, 1)}
BUDDHIST_ERA = 543
_ERAS = {
    "令和": 2018,
    "平成": 1988,
    "昭和": 1925,
    "大正": 1911,
    "明治": 1867,
    "民國": 1911,
    "民国": 1911,
}  # year 0 of each
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(元|\d{{1,3}}) ?年")


def without_eras(text: str) -> str:
    """Rewrite the years of Japanese eras and of the Republic of China as Gregorian years."""
    return _ERA_YEAR.sub(_western_year, text) if "年" in text else text


def _western_year(match: re.Match[str]) -> str:
    return f"{_ERAS[match[1]] + (1 if match[2] == '元' else int(match[2]))}年"


def from_persian(year: int, month: int, day: int) -> date:
    """Convert a Solar Hijri date by the 33-year rule, which holds for the years a newspaper can have."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("not a day of the Persian calendar")

    def days_before(year: int) -> int:
        return 365 * year + (8 * year + 21) // 33

    into_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return date(2024, 3, 20) + timedelta(days_before(year) - days_before(1403) + into_year)  # 1 Farvardin 1403
