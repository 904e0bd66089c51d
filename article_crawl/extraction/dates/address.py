"""What a page's URL says of its date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from article_crawl.extraction.dates import languages
from article_crawl.extraction.dates.candidate import Candidate, Event
from article_crawl.extraction.dates.scan import Scan

_DAY = re.compile(
    r"[/_-]((?:18|19|20)\d\d)(?:[/_-](\d\d?|[a-z]{3})[/_-](\d\d?)|/?(\d\d)/?(\d\d))(?=[/_.-]|$)"
    r"|[/_-](\d\d)[/_-](\d\d)[/_-](20\d\d)(?=[/_.-]|$)"
)
_MONTH = re.compile(r"/((?:19|20)\d\d)[/-](0[1-9]|1[0-2])/.")
_NO_STORY = re.compile(r"/?(?:index\.\w+|\.\w+|page/\d+/?)?")
_INDEX = re.compile(r"/(?:calendar|kalender|agenda|events?|archives?|archiv|day|date)/?$")
_WEB_ARCHIVE = re.compile(r"^.*?/\d{14}\w{0,3}/https?:/")
_MAX_URL = 2000


def in_url(scan: Scan) -> Iterator[Candidate]:
    """The day in the page's address or, failing that, in the one it gives itself."""
    for url in scan.url, scan.meta.get("og:url", ""):
        path = _path(url)
        if (found := _day_in(path)) and not is_day_index(url):
            yield Candidate(Event.PUBLISHED, found[0], "url", found[1][0][1:], ["url"])
            return


def in_image_url(scan: Scan) -> Iterator[Candidate]:
    if found := _day_in(_path(scan.meta.get("og:image", ""))):
        yield Candidate(Event.PUBLISHED, found[0], "image", found[1][0], can_lead=False)


def month_in(url: str) -> tuple[int, int] | None:
    match = _MONTH.search(_path(url))
    return (int(match[1]), int(match[2])) if match else None


def is_day_index(url: str) -> bool:
    """Whether the address names a day and no story, as a calendar's or an archive's page does."""
    path = _path(url)
    if not (found := _day_in(path)):
        return False
    match = found[1]
    is_whole_segment = match[0].startswith("/") or bool(_INDEX.search(path[: match.start()]))
    return is_whole_segment and bool(_NO_STORY.fullmatch(path, match.end()))


def _path(url: str) -> str:
    return _WEB_ARCHIVE.sub("", url[:_MAX_URL].partition("#")[0].partition("?")[0]).lower()


def _day_in(path: str) -> tuple[date, re.Match[str]] | None:
    for match in _DAY.finditer(path):
        year, month, day = match[1] or match[8], match[2] or match[4] or match[7], match[3] or match[5] or match[6]
        with suppress(ValueError):
            number = int(month) if month.isdigit() else languages.month_number(month, None) or 0
            return date(int(year), number, int(day)), match
    return None
