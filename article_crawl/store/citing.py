"""Reads articles for their citations, and counts who cites whom."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from article_crawl.core.urls import join_url
from article_crawl.store.database import Database, Row
from article_crawl.store.search_index import Condition
from article_crawl.store.sqlite import Sqlite
from article_crawl.store.url_codec import decode_path

_ARTICLES = "FROM documents d CROSS JOIN pages p ON p.id = d.page"


class ArticleHeader(NamedTuple):
    url: str
    site: str
    title: str | None
    published: str | None


class ArticleReader:
    """The selected articles. Their details, which are JSON, and their texts come as UTF-8."""

    def __init__(self, database: Database, condition: Condition) -> None:
        self._database = database
        self._condition = condition

    def ranges(self, size: int) -> list[range]:
        """Runs of page ids that hold `size` documents on average."""
        count = self._database.value("SELECT count(*) FROM documents")
        if not count:
            return []
        first, last = (self._database.value(f"SELECT {end}(page) FROM documents") for end in ("min", "max"))
        step = (last + 1 - first) * size // count
        return [range(start, min(start + step, last + 1)) for start in range(first, last + 1, step)]

    def within(self, pages: range) -> Iterator[tuple[int, bytes, bytes]]:
        return self._select(f"d.page, {self._utf8('details')}, {self._utf8('text')}", pages)

    def details_within(self, pages: range) -> Iterator[bytes]:
        return (details for (details,) in self._select(self._utf8("details"), pages))

    def header(self, page: int) -> ArticleHeader:
        is_secure, host, path, site, title, published = self._database.rows(
            f"SELECT p.is_secure, h.name, path, s.name, title, published {_ARTICLES}"
            " JOIN hosts h ON h.id = p.host JOIN sites s ON s.id = p.site WHERE d.page = ?",
            page,
        )[0]
        return ArticleHeader(join_url(is_secure, host, decode_path(path)), site, title, published)

    def _utf8(self, column: str) -> str:
        return f"convert_to({column}, 'UTF8')" if self._database.is_shared else f"CAST({column} AS BLOB)"

    def _select(self, columns: str, pages: range) -> Iterator[Row]:
        sql, values = self._condition
        query = f"SELECT {columns} {_ARTICLES} WHERE d.page >= ? AND d.page < ? AND {sql} ORDER BY d.page"
        return self._database.stream(query, pages.start, pages.stop, *values)


class CitationCount(NamedTuple):
    site: str
    source: str
    citations: int
    articles: int
    by_link: int
    by_alias: int
    by_handle: int


class CitationCounts:
    """One run's counts. They are in a temporary file, as tweets can bring millions of accounts."""

    def __init__(self) -> None:
        self._database = Sqlite()
        columns = ", ".join(CitationCount._fields)
        self._database.run(f"CREATE TABLE citation_pairs ({columns}, PRIMARY KEY (site, source)) WITHOUT ROWID")

    def add(self, pairs: Iterable[tuple[str | int, ...]]) -> None:
        sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in CitationCount._fields[2:])
        with self._database.transaction():
            self._database.insert("citation_pairs", list(pairs), f"ON CONFLICT (site, source) DO UPDATE SET {sums}")

    def close(self) -> None:
        self._database.close()

    def __iter__(self) -> Iterator[CitationCount]:
        """By site, and then the most cited first."""
        query = "SELECT * FROM citation_pairs ORDER BY site, citations DESC, source"
        return map(CitationCount._make, self._database.stream(query))

    def names(self) -> Iterator[str]:
        """The names of all sites and sources, each once."""
        query = "SELECT site FROM citation_pairs UNION SELECT source FROM citation_pairs ORDER BY 1"
        return (name for (name,) in self._database.stream(query))
