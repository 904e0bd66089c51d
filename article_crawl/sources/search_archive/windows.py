"""The address of a search, with its date window narrowed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from urllib.parse import parse_qsl, quote, unquote_plus

from article_crawl.core.window import Window
from article_crawl.sources.search_archive.profiles import UNIX_TIME, Profile

_DATE_WORD = "(?:date|day|time|datum|published|pub|pubdate|created|search|filter|range|daterange|d)*"
_END = re.compile(f"{_DATE_WORD}(?:end|to|until|till|before|max|stop|lte?|bis|hasta|fin|au|tot|ate){_DATE_WORD}")
_START = re.compile(f"{_DATE_WORD}(?:start|begin|from|since|after|min|gte?|von|desde|debut|du|van){_DATE_WORD}")
_FORMATS = ("%Y%m%d", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
_CLOCK = re.compile(r"([T ])\d\d:\d\d(:\d\d)?([\d.:+Z-]*)$")
_PAGE_NUMBERS = ("page", "paged", "offset")
_MARGIN = timedelta(2)  # an archive may count days in another time zone, and leave its end dates out
_EARLIEST = date(1000, 1, 9)  # that can be spelt
_ANY_TIME = Window()


class Windows:
    def __init__(self, url: str, profile: Profile, wanted: Window = _ANY_TIME, fields: Sequence[str] = ()) -> None:
        """The search is narrowed to the `wanted` days from the start. `fields` are the date fields of its form."""
        self._url = url
        self._profile = profile
        typed = dict(parse_qsl(url.partition("?")[2]))
        offered = dict.fromkeys(fields, date.max.isoformat())
        self._start_name = profile.start or _date_parameter(typed, _START) or _date_parameter(offered, _START)
        self._end_name = profile.end or _date_parameter(typed, _END) or _date_parameter(offered, _END)
        start, end = typed.get(self._start_name or "", ""), typed.get(self._end_name or "", "")
        self._lacks_start = not start
        self._format = _format_of([value for value in (end, start) if value], profile.date_format)
        self.start = _read(start, self._format) or _read(start, _format_of([start], None))
        self.end = _read(end, self._format)
        self._own_start: date | None = None  # this and the next take the place of the typed ones
        self._own_end: date | None = None
        first, last = wanted.first_day, wanted.last_day
        if self._format and self._start_name and first and first - (self.start or _EARLIEST) > _MARGIN:
            self.start = self._own_start = first - _MARGIN
        if self.can_narrow and last and (self.end or date.max) - last > _MARGIN:
            self.end = self._own_end = last + _MARGIN

    @property
    def can_narrow(self) -> bool:
        return bool(self._end_name and self._format)

    def url(self, end: date | None) -> str:
        """The search's URL up to the day `end`, or the whole search without one."""
        changes: dict[str, str | None] = dict(parse_qsl(self._profile.sort or ""))
        if self._own_start and self._start_name and self._format:
            changes |= dict.fromkeys(_PAGE_NUMBERS) | {self._start_name: _write(self._own_start, self._format)}
        if (end := end or self._own_end) and self._end_name and self._format:
            changes |= dict.fromkeys(_PAGE_NUMBERS)
            if self._start_name and self._lacks_start and self._profile.first_day and not self._own_start:
                changes[self._start_name] = _write(date.fromisoformat(self._profile.first_day), self._format)
            changes[self._end_name] = _write(end, self._format)
        return _with_parameters(self._url, changes)


def _date_parameter(typed: dict[str, str], names: re.Pattern[str]) -> str | None:
    for name, value in typed.items():
        if names.fullmatch(re.sub("[^a-z]", "", name.lower())) and _formats_of(value):
            return name
    return None


def _format_of(values: list[str], stated: str | None) -> str | None:
    """The date format of the values, or None if it is ambiguous, as for 01/02/2024."""
    if stated and (not values or _read(values[0], stated)):
        return stated
    if not values:
        return "%Y-%m-%d"
    forms = _formats_of(values[0])
    if len(forms) > 1:
        forms = [form for form in forms if _read(values[-1], form)]
    return forms[0] if len(forms) == 1 else stated


def _formats_of(value: str) -> list[str]:
    clock = _CLOCK.search(value)
    last_moment = f"{clock[1]}23:59{':59' if clock[2] else ''}{clock[3]}" if clock else ""
    return [form for form in (*(day + last_moment for day in _FORMATS), UNIX_TIME) if _read(value, form)]


def _read(value: str, form: str | None) -> date | None:
    if form == UNIX_TIME:
        return datetime.fromtimestamp(int(value), UTC).date() if re.fullmatch("[0-9]{9,10}", value) else None
    if form and len(value) >= 6:
        if "%H" not in form:
            value, form = _CLOCK.sub("", value), _CLOCK.sub("", form)
        with suppress(ValueError):
            day = datetime.strptime(value, form).date()
            return day if day.year > 1000 and (not value.isdigit() or day.strftime(form) == value) else None
    return None


def _write(day: date, form: str) -> str:
    if form == UNIX_TIME:
        return str(int(datetime.combine(day, time(23, 59, 59), UTC).timestamp()))
    return day.strftime(form)


def _with_parameters(url: str, changes: dict[str, str | None]) -> str:
    """Sets parameters, or removes those given as None. The others keep their bytes, which need not be UTF-8."""
    start, _, query = url.partition("?")
    pairs, added = [], dict(changes)
    for pair in filter(None, query.split("&")):
        spelling = pair.partition("=")[0]
        name = unquote_plus(spelling)
        if name not in changes:
            pairs.append(pair)
        elif (value := added.pop(name, None)) is not None:
            pairs.append(f"{spelling}={quote(value, safe='')}")
    pairs += [f"{quote(name)}={quote(value, safe='')}" for name, value in added.items() if value is not None]
    return f"{start}?{'&'.join(pairs)}" if pairs else start
