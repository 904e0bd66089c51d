"""Sites of many years that hint at their articles' dates in different ways, truly or not."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from article_crawl.demo import Reply
from tests.support.sites import HTML, NOT_FOUND, article, page, stories

START = datetime(2021, 1, 3, 12, tzinfo=UTC)
XML = {"Content-Type": "application/xml"}


def slug(number):
    name = "".join(chr(ord("a") + digit) for digit in divmod(number * 37 % 400, 20))
    return f"news-from-the-{name}-harbour"


@dataclass
class DatedSite:
    """An article every six days. Its number is its place in the sitemap; the lists go by date."""

    count: int = 200
    path: Callable = lambda number, day: f"/{slug(number)}"
    dates: dict = field(default_factory=dict)  # those that are out of order
    beside: Callable | None = None  # the markup after a link
    pager: Callable | None = None  # the address of a later page of the front list
    pinned: tuple = ()
    sitemap: str = ""  # whole or monthly
    lastmod: Callable | None = None
    is_chained: bool = False  # each article links to the one before
    second_section: range = range(0)  # the front list has these after all the others
    topics: tuple = ()  # the articles of each list under /topics/
    unlisted: range = range(0)  # in the front list
    has_calendar: bool = False  # each month links to the one before

    def day(self, number):
        return self.dates.get(number, START + timedelta(6 * number))

    def path_of(self, number):
        return self.path(number, self.day(number))

    def paths(self, window):
        return {self.path_of(n) for n in range(self.count) if window.holds(self.day(n).isoformat())}

    def __post_init__(self):
        self._newest_first = newest = sorted(range(self.count), key=self.day, reverse=True)
        self._articles = {self.path_of(number): number for number in newest}
        self._months = months = {}
        for number in newest:
            months.setdefault(f"{self.day(number):%Y/%m}", []).append(number)
        self._pages = {f"/topics/{chr(ord('a') + at)}/": (numbers, None) for at, numbers in enumerate(self.topics)}
        listed = sorted((n for n in newest if n not in self.unlisted), key=self.second_section.__contains__)
        for at in range(0, len(listed) if self.pager else 1, 10):
            following = self.pager(at // 10 + 2) if self.pager and at + 10 < len(listed) else None
            numbers = [*(() if at else self.pinned), *listed[at : at + 10]]
            self._pages[self.pager(at // 10 + 1) if at else "/"] = (numbers, following)
        if self.has_calendar:
            names = [f"/{month}/" for month in months]
            self._pages["/"] = (newest[:10], names[0])
            self._pages |= dict(zip(names, zip(months.values(), [*names[1:], None], strict=True), strict=True))

    def __call__(self, request):
        path = request.path
        if path in self._articles:
            number = self._articles[path]
            links = [self._link(number - 1)] if self.is_chained and number else []
            return article(number, *links, published=self.day(number))
        if path in self._pages:
            return self._list(*self._pages[path])
        if path == "/topics/":
            return page(*(name for name in self._pages if name.startswith(path)), title="Tematy")
        if path == "/sitemap.xml" and self.sitemap == "monthly":
            names = (f"{request.origin}/sitemap-{month.replace('/', '-')}.xml" for month in self._months)
            return _xml("sitemapindex", (f"<sitemap><loc>{name}</loc></sitemap>" for name in names))
        if path.startswith("/sitemap") and self.sitemap:
            numbers = self._months.get(path[9:16].replace("-", "/"), range(self.count))
            return _xml("urlset", (self._entry(request.origin, number) for number in numbers))
        return NOT_FOUND

    def _link(self, number):
        return self.path_of(number), stories()[number].title

    def _list(self, numbers, following):
        items = "".join(
            '<li><h2><a href="{}">{}</a></h2>'.format(*self._link(number))
            + (self.beside(number, self.day(number)) if self.beside else "")
            for number in numbers
        )
        rel = ' rel="next"' if following and "cursor" in following else ""
        onward = f'<p><a href="{following}"{rel}>Starsze wpisy</a>' if following else ""
        onward += '<p><a href="/topics/">Tematy</a>' * bool(self.topics)
        return Reply(200, HTML, page(title=f"Lista {numbers[-1]}").body + f"<main><ol>{items}</ol>{onward}".encode())

    def _entry(self, origin, number):
        lastmod = f"<lastmod>{self.lastmod(number, self.day(number)):%Y-%m-%d}</lastmod>" if self.lastmod else ""
        return f"<url><loc>{origin}{self.path_of(number)}</loc>{lastmod}</url>"


def _xml(root, entries):
    body = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</{root}>'
    return Reply(200, XML, body.encode())
