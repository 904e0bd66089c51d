"""Reads dates out of short strings. Only a full day counts: a bare year or month is never completed by guessing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from article_crawl.extraction.dates import calendars

_MONTH = r"[^\W\d_][^\s\d,/-]{1,14}"
_DATE = re.compile(
    rf"""(?<!\d)(?:
        (?P<y1>\d{{4}})\s?[-/.年년]\s?(?P<m1>\d\d?)\s?[-/.月월]\s?(?P<d1>\d\d?)[日일]?
      | (?<![.])(?P<first>\d\d?)(?P<mark>[-/.])\ ?(?P<second>\d\d?)(?P=mark)\ ?(?P<y2>\d{{4}}|\d\d)
      | (?P<d3>\d\d?)(?:st|nd|rd|th|er|º|\.)?[\s-]?(?:de\ |of\ )?(?P<m3>{_MONTH})
        ,?[\s-](?:del?\ |พ\.ศ\.\ )?(?P<y3>\d{{4}})
      | \b(?P<m4>{_MONTH})\ (?P<d4>\d\d?)(?:st|nd|rd|th)?(?:\ ?,\ ?|\ )(?P<y4>\d{{4}})
    )(?!\d)""",
    re.X | re.I,
)
_TIME = re.compile(
    r"[^\d]{1,8}?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s?(?:([ap])\.?m\b\.?)?\s?(?:(Z|UTC|GMT|[ECMP][SD]T|CES?T)\b)?"
    r"(?:([+-])([01]\d):?([0-5]\d)?)?",
    re.I,
)
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "CDT": -5}
_ZONE_HOURS |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # not CST, which is also China's
_ERA_YEAR = re.compile(rf"({'|'.join(calendars.JAPANESE_ERAS)})(元|\d\d?)年")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})[a-z]*\W+$", re.I)
_RELATIVE = re.compile(
    r"\d{1,3} ?\w+ (?:ago|fa|geleden|назад|temu|önce)\b|\b(?:vor|il y a|hace|há) \d{1,3} \w+|\d{1,3} ?\w{1,2}[前전]",
    re.I,
)
_RELATIVE_LANGUAGES = ["en", "de", "fr", "es", "pt", "it", "nl", "ru", "pl", "tr", "zh", "ja", "ko"]
_MAX_LENGTH = 300


class DateReader:
    """Knows what dates leave unsaid: the page's language, and when "now" was."""

    def __init__(self, language: str | None, fetched_at: datetime | None) -> None:
        self._language = language.partition("-")[0] if language else None
        self._month_first = language in (None, "en", "en-US", "en-PH")
        self._fetched_at = fetched_at

    def read(self, value: str) -> datetime | date | None:
        """Read a value that is meant to be one date, as in metadata."""
        value = value.strip()[:_MAX_LENGTH]
        if value.isascii() and value.isdigit():
            return _from_digits(value)
        if value[:2] in ("19", "20"):
            with suppress(ValueError):
                return date.fromisoformat(value) if len(value) == 10 else datetime.fromisoformat(value)
        return next((found for _, found in self.search(value)), None)

    def search(self, text: str) -> Iterator[tuple[str, datetime | date]]:
        """Yield each date in a line, with the words that lead up to it."""
        text = _ERA_YEAR.sub(_western_year, text[:_MAX_LENGTH])
        position = 0
        for match in _DATE.finditer(text):
            lead = text[position : match.start()]
            try:
                day = self._day(match, lead)
            except ValueError:
                continue
            position = match.end()
            yield lead, _with_time(day, _TIME.match(text, position))

    def relative(self, text: str) -> date | None:
        """The day that "3 hours ago" meant when the page was fetched."""
        if self._fetched_at is None or not (match := _RELATIVE.search(text)):
            return None
        import dateparser

        settings = {"RELATIVE_BASE": self._fetched_at.replace(tzinfo=None), "PARSERS": ["relative-time"]}
        found: datetime | None = dateparser.parse(match[0], languages=_RELATIVE_LANGUAGES, settings=settings)
        return found.date() if found else None

    def _day(self, match: re.Match[str], lead: str) -> date:
        if match["y1"]:
            return self._in_calendar(int(match["y1"]), int(match["m1"]), int(match["d1"]))
        if match["y2"]:
            return self._numeric_day(match, lead)
        year, name, day = match.group("y3", "m3", "d3") if match["y3"] else match.group("y4", "m4", "d4")
        if persian_month := calendars.PERSIAN_MONTHS.get(name.replace("ي", "ی")):
            return calendars.from_persian(int(year), persian_month, int(day))
        return self._in_calendar(int(year), calendars.month_number(name, self._language) or 0, int(day))

    def _numeric_day(self, match: re.Match[str], lead: str) -> date:
        year, first, second = int(match["y2"]), int(match["first"]), int(match["second"])
        if year < 100:
            year += 2000 if year < 70 else 1900
        orders = [(first, second), (second, first)]
        if match["mark"] == "." or not self._month_first:
            orders.reverse()
        days = []
        for month, day in orders:
            with suppress(ValueError):
                days.append(self._in_calendar(year, month, day))
        if not days:
            raise ValueError("no such day")
        weekday = _WEEKDAY.search(lead[-16:])
        return next((day for day in days if weekday and _WEEKDAYS[day.weekday()] == weekday[1].lower()), days[0])

    def _in_calendar(self, year: int, month: int, day: int) -> date:
        if self._language == "fa" and 1300 <= year < 1500:
            return calendars.from_persian(year, month, day)
        return date(year - calendars.BUDDHIST_ERA if 2450 < year < 2650 else year, month, day)


def _western_year(match: re.Match[str]) -> str:
    return f"{calendars.JAPANESE_ERAS[match[1]] + (1 if match[2] == '元' else int(match[2]))}年"


def _from_digits(digits: str) -> datetime | date | None:
    with suppress(ValueError):
        if len(digits) == 8:
            return date.fromisoformat(digits)
        if len(digits) == 14:
            return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
        if len(digits) in (10, 13):  # Unix time in seconds or milliseconds
            return datetime.fromtimestamp(int(digits[:10]), UTC)
    return None


def _with_time(day: date, match: re.Match[str] | None) -> datetime | date:
    if match is None:
        return day
    hours, minutes, seconds, half, zone, sign, offset_hours, offset_minutes = match.groups("")
    hour = int(hours) % 12 + (12 if half.lower() == "p" else 0) if half else int(hours)
    offset = None
    if sign and (seconds or zone):  # not the range "10:00-11:30"
        offset = timedelta(hours=int(sign + offset_hours), minutes=int(sign + (offset_minutes or "0")))
    elif zone.upper() in _ZONE_HOURS:
        offset = timedelta(hours=_ZONE_HOURS[zone.upper()])
    try:
        clock = time(hour, int(minutes), int(seconds or 0), tzinfo=None if offset is None else timezone(offset))
    except ValueError:
        return day
    return datetime.combine(day, clock)
