"""The day of one search result."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from selectolax.lexbor import LexborNode

from article_crawl.extraction.dates.address import in_url
from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.dates.scan import Scan

_DATE_ELEMENTS = "time, [class*=date i], [class*=time i], [data-testid*=date i], [itemprop=datePublished]"
_YEARLESS = re.compile(r"(?:\w+,? )?([^\W\d]{3,}\.? \d\d?(?:st|nd|rd|th)?|\d\d?\.? (?:de )?[^\W\d]{3,}\.?)(?:,.*:.*)?")
_LONGEST_LINE = 60  # a longer one is a summary, whose dates are those of its story
_DISORDER = timedelta(31)  # how much newer than its neighbours a result may be


class ResultDates:
    def __init__(self, selector: str | None, language: str | None, now: datetime) -> None:
        self._selector = selector
        self._reader = DateReader(language, now)
        self._tomorrow = now.date() + timedelta(1)

    def of(self, result: LexborNode, url: str, near: date | None) -> date | None:
        """`near` is the day that the list has reached. It supplies a missing year."""
        for value in self._candidates(result, url, near):
            day = value.date() if isinstance(value, datetime) else value
            if day and date(1600, 1, 1) < day <= self._tomorrow:
                return day
        return None

    def _candidates(self, result: LexborNode, url: str, near: date | None) -> Iterator[date | None]:
        """The dates that a result may have, the most reliable first."""
        marked = result.css(self._selector or _DATE_ELEMENTS)[:5]
        for node in marked:
            if stamp := node.attributes.get("datetime") or node.attributes.get("content"):
                yield self._reader.read(stamp)
        lines = [" ".join(node.text(separator=" ").split()) for node in marked]
        if self._selector:
            yield from (mention.value for line in lines for mention in self._reader.search(line))
        yield from (candidate.value for candidate in in_url(Scan("", url)))
        if not self._selector:
            lines = [line for line in lines + list(_short_lines(result)) if len(line) <= _LONGEST_LINE]
        yield from (mention.value for line in lines for mention in self._reader.search(line))
        for line in lines:
            yield self._without_year(line, near) or self._reader.relative(line)

    def _without_year(self, line: str, near: date | None) -> date | None:
        if not (match := _YEARLESS.fullmatch(line)):
            return None
        latest = min(near + _DISORDER, self._tomorrow) if near and near < self._tomorrow else self._tomorrow
        for year in range(latest.year, latest.year - 5, -1):  # far enough for 29 February
            day = self._reader.read(f"{match[1]} {year}")
            if day and not isinstance(day, datetime) and day <= latest:
                return day
        return None


def _short_lines(result: LexborNode) -> Iterator[str]:
    for node in result.css("span, small, div, p, td, em, li")[:30]:
        if node.parent and node.parent.tag not in ("h1", "h2", "h3", "h4") and (text := node.text(deep=False).strip()):
            yield " ".join(text.split())
