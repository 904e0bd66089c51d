"""Month names in the page's language, and calendars other than the Gregorian."""

from datetime import date, timedelta
from functools import lru_cache
from importlib import import_module

_ENGLISH = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ENGLISH_MONTHS = {name[:length]: number for number, name in enumerate(_ENGLISH, 1) for length in (3, 4, 9)}
# Tried after the declared language, which is often missing or left at a template's "en".
_COMMON_LANGUAGES = ("de", "fr", "es", "pt", "it", "nl", "ru", "pl", "tr", "ar", "th", "id")

_PERSIAN = ("فروردین", "اردیبهشت", "خرداد", "تیر", "مرداد", "شهریور", "مهر", "آبان", "آذر", "دی", "بهمن", "اسفند")
PERSIAN_MONTHS = {name: number for number, name in enumerate(_PERSIAN, 1)}
JAPANESE_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}  # the year before each began
BUDDHIST_ERA = 543


def month_number(word: str, language: str | None) -> int | None:
    word = word.lower().replace(".", "")
    if word in _ENGLISH_MONTHS:
        return _ENGLISH_MONTHS[word]
    for code in (language or "en", *_COMMON_LANGUAGES):
        if number := _month_names(code).get(word):
            return number
    return None


@lru_cache(maxsize=256)
def _month_names(language: str) -> dict[str, int]:
    try:
        info = import_module(f"dateparser.data.date_translation_data.{language}").info
    except ModuleNotFoundError:
        return {}
    return {name.replace(".", ""): number for number, month in enumerate(_ENGLISH, 1) for name in info[month]}


def from_persian(year: int, month: int, day: int) -> date:
    """Convert a Solar Hijri date by the 33-year rule, which holds for the years a newspaper can have."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("not a day of the Persian calendar")

    def days_before(year: int) -> int:
        return 365 * year + (8 * year + 21) // 33

    into_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return date(2024, 3, 20) + timedelta(days_before(year) - days_before(1403) + into_year)  # 1 Farvardin 1403
