"""The date that one item of a list shows, such as a search result."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from selectolax.lexbor import LexborNode

from article_crawl.extraction.dates import wording
from article_crawl.extraction.dates.address import in_url
from article_crawl.extraction.dates.candidate import Event
from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.dates.scan import Scan
from article_crawl.extraction.lists.detection import names_of

_DATE_ELEMENTS = (
    "time, [class*=date i], [class*=time i], [class~=published i], [data-testid*=date i], [itemprop=datePublished]"
)
_YEARLESS = re.compile(r"(?:\w+,? )?([^\W\d]{3,}\.? \d\d?(?:st|nd|rd|th)?|\d\d?\.? (?:de )?[^\W\d]{3,}\.?)(?:,.*:.*)?")
_LONGEST_LINE = 60  # a longer one is a summary, whose dates are those of its story
_DISORDER = timedelta(31)  # how much newer than its neighbours a result may be


class ItemDates:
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

    def bounds(self, item: LexborNode) -> tuple[date | None, date | None]:
        """The first and last day on which its article can have been published. Only whole dates count."""
        shown = [
            (value.date() if isinstance(value, datetime) else value, is_update)
            for value, is_update in self._shown(item)
        ]
        shown = [each for each in shown if date(1600, 1, 1) < each[0] <= self._tomorrow]
        if days := [day for day, is_update in shown if not is_update]:
            return min(days), max(days)
        return None, max((day for day, _ in shown), default=None)

    def _shown(self, item: LexborNode) -> list[tuple[date, bool]]:
        """Each date, and whether it is that of an update. Machine-readable ones make the others needless."""
        marked = item.css(self._selector or _DATE_ELEMENTS)[:5]
        stamps = ((node, node.attributes.get("datetime") or node.attributes.get("content") or "") for node in marked)
        if found := [(value, _is_update(node, "")) for node, stamp in stamps if (value := self._reader.read(stamp))]:
            return found
        lines = [(node, " ".join(node.text(separator=" ").split())) for node in marked]
        if not self._selector:
            lines = [each for each in (*lines, *_own_lines(item)) if len(each[1]) <= _LONGEST_LINE]
        return [
            (mention.value, _is_update(node, mention.lead, mention.rest))
            for node, line in lines
            for mention in self._reader.search(line)
        ]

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
            lines = [line for line in lines + [text for _, text in _own_lines(result)] if len(line) <= _LONGEST_LINE]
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


def _is_update(node: LexborNode, lead: str, rest: str = "") -> bool:
    """By the nearest label: within the node, in its names, before it, or in the names of its parent."""
    own = node.text(separator=" ") if not (lead or rest) else lead
    before = "".join(each.text() for each in (node.prev and node.prev.prev, node.prev) if each is not None)
    events = (
        wording.labelled_event(own, rest),
        wording.named_event(f"{names_of(node)} {node.attributes.get('itemprop') or ''}"),
        wording.labelled_event(before),
        wording.named_event(names_of(node.parent)) if node.parent and node.parent.tag in ("span", "p") else None,
    )
    return next((event for event in events if event is not None), None) is Event.MODIFIED


def _own_lines(result: LexborNode) -> Iterator[tuple[LexborNode, str]]:
    for node in result.css("span, small, div, p, td, em, li")[:30]:
        if node.parent and node.parent.tag not in ("h1", "h2", "h3", "h4") and (text := node.text(deep=False).strip()):
            yield node, " ".join(text.split())
