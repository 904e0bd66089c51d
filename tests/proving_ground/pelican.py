"""A static site that Pelican builds with its default theme, which has no scripts, and its sitemap plug-in."""

import sys
from datetime import UTC, datetime
from html import escape

from tests.proving_ground.site import NOT_FOUND, Site, run, static_file

_SETTINGS = {
    "SITENAME": "The Valley Post",
    "TIMEZONE": "UTC",
    "DEFAULT_PAGINATION": 10,
    "DELETE_OUTPUT_DIRECTORY": True,
    "PLUGINS": ["sitemap"],
    "SITEMAP": {"format": "xml"},
}


class Pelican(Site):
    """In the sitemap, the lists of tags, categories and authors have the time of the build as their `lastmod`.

    Each list shows its first article in full.
    """

    def __init__(self, count=135, port=0):
        super().__init__(count, port)

    def _start(self):
        (self.folder / "content").mkdir()
        settings = _SETTINGS | {"SITEURL": self.url}
        (self.folder / "pelicanconf.py").write_text(
            "".join(f"{name} = {value!r}\n" for name, value in settings.items())
        )

    def _save(self, articles):
        for article in articles:
            fields = {
                "slug": article.slug,
                "date": article.published.isoformat(),
                "authors": ", ".join(article.authors),
                "category": article.section,
                "tags": ", ".join(article.tags),
            }
            if article.url:
                fields["modified"] = datetime.now(UTC).isoformat(timespec="seconds")
            head = "".join(f'<meta name="{name}" content="{escape(value)}">' for name, value in fields.items())
            body = "\n".join(f"<p>{escape(text)}</p>" for text in article.paragraphs)
            page = f"<html><head><title>{escape(article.title)}</title>{head}</head><body>{body}</body></html>"
            self._file(article).write_text(page, encoding="utf-8")
            article.url = f"{self.url}/{article.slug}.html"
        self._build()

    def _remove(self, article):
        self._file(article).unlink()
        self._build()

    def _file(self, article):
        return self.folder / "content" / f"{article.number}.html"

    def _build(self):
        run(sys.executable, "-m", "pelican", "content", "--fatal", "errors", cwd=self.folder)

    def _answer(self, request):
        return static_file(self.folder / "output", request) or NOT_FOUND
