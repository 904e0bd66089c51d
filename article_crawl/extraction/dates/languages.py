"""Month names and phrases such as "3 hours ago", from dateparser's tables for some 200 languages."""

import re
from datetime import timedelta
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

_ENGLISH = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ENGLISH_MONTHS = {name[:length]: number for number, name in enumerate(_ENGLISH, 1) for length in (3, 4, 9)}
# Tried after the declared language, which is often missing or left at a template's "en".
_COMMON = ("de", "fr", "es", "pt", "it", "nl", "ru", "pl", "tr", "ar", "th", "id", "ro", "sv", "uk", "el", "hi", "hu")
_COMMON_FOR_AGES = ("en", "de", "fr", "es", "pt", "it", "ru", "zh", "ja", "ko")
_TABLE_NAMES = {"no": "nb", "iw": "he", "in": "id"}
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}  # months are too vague for a day
_DIGIT = re.compile(r"\d")
_LATIN_EDGE = r"(?<![a-zà-ž\d]){}(?![a-zà-ž])"


def month_number(word: str, language: str | None) -> int | None:
    word = word.lower().replace(".", "")
    if word in _ENGLISH_MONTHS:
        return _ENGLISH_MONTHS[word]
    return _month_names(language or "en").get(word) or _common_month_names().get(word)


def age(text: str, language: str | None) -> tuple[int, timedelta] | None:
    """Where a phrase like "3 hours ago" starts in a line, and how long ago that is."""
    if not _DIGIT.search(text):
        return None
    text = text.lower()
    for code in _COMMON_FOR_AGES if language is None else (language, "en"):
        for pattern, seconds in _age_patterns(code):
            if match := pattern.search(text):
                return match.start(), timedelta(seconds=seconds * int(match[match.lastindex or 0]))
    return None


def named_day(text: str, language: str | None) -> tuple[re.Match[str], timedelta] | None:
    """A word for today or yesterday, and how long ago that is."""
    text = text.lower()
    for code in (language or "en", "en"):
        for days in 1, 0:
            words = _table(code).get("relative-type", {}).get(f"{days} day ago", [])
            has_one = any(map(text.__contains__, words))
            if has_one and (match := re.search(_LATIN_EDGE.format(_any_of(words)), text)):
                return match, timedelta(days)
    return None


@lru_cache(maxsize=256)
def _table(language: str) -> dict[str, Any]:
    """Load one table alone: importing dateparser itself costs as much as reading hundreds of pages."""
    package = find_spec("dateparser")
    assert package and package.submodule_search_locations
    folders = [f"{folder}/data/date_translation_data" for folder in package.submodule_search_locations]
    spec = PathFinder.find_spec(_TABLE_NAMES.get(language, language), folders) if language.isalpha() else None
    if spec is None or spec.loader is None:
        return {}
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return dict(module.info)


@lru_cache(maxsize=256)
def _month_names(language: str) -> dict[str, int]:
    table = _table(language)
    tables = [*table.get("locale_specific", {}).values(), table]
    return {
        name.replace(".", ""): number
        for names in tables
        for number, month in enumerate(_ENGLISH, 1)
        for name in names.get(month, ())
    }


@lru_cache(maxsize=1)
def _common_month_names() -> dict[str, int]:
    names = (item for code in reversed(_COMMON) for item in _month_names(code).items())
    return {name: number for name, number in names if len(name) > 2 or not name.isascii()}


@lru_cache(maxsize=64)
def _age_patterns(language: str) -> list[tuple[re.Pattern[str], int]]:
    table = _table(language)
    patterns = []
    for unit, seconds in _UNITS.items():
        phrases = table.get("relative-type-regex", {}).get(rf"\1 {unit} ago", [])
        forms = [re.sub(r" ?\(\\d[^)]*\) ?", r" ?(\\d{1,3}) ?", phrase).removeprefix(" ?") for phrase in phrases]
        if table.get("ago") and table.get(unit):
            ago, amount = _any_of(table["ago"]), rf"(\d{{1,3}}) ?{_any_of(table[unit])}\.?"
            forms += [f"{amount} ?{ago}", f"{ago} {amount}"]
        if forms := [form for form in forms if form.count("(\\d") == 1]:
            patterns.append((re.compile(_LATIN_EDGE.format(f"(?:{'|'.join(forms)})")), seconds))
    return patterns


def _any_of(words: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, words))})"
