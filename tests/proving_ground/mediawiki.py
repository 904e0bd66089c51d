"""Debian's MediaWiki on SQLite, as it comes: no robots.txt and no sitemap, but short URLs."""

import secrets
from datetime import timedelta
from random import Random

from tests.proving_ground.content import AUTHORS
from tests.proving_ground.php_site import SCRIPTS, PhpSite
from tests.proving_ground.site import installed


class MediaWiki(PhpSite):
    """The main page links to the categories and the five newest articles, and articles link to each other.

    Each article has two revisions. Some have a red link, a redirect or a talk page. Pages show neither the author nor
    the day of creation, which only the history and the API give.
    """

    script = "mediawiki_change.php"

    def __init__(self, count=60, port=0):
        super().__init__(count, port)
        self._links = {}

    @property
    def main_page(self):
        return f"{self.url}/wiki/Main_Page"

    def _start(self):
        root = installed("usr/share/mediawiki")
        self._php(
            root / "maintenance" / "install.php",
            *("--dbtype", "sqlite", "--dbpath", self.folder, "--confpath", self.folder, "--skins", "Vector"),
            *("--server", self.url, "--scriptpath", "", "--pass", secrets.token_hex(), "Valley Wiki", "Admin"),
        )
        settings = self.folder / "LocalSettings.php"
        settings.write_text(f"{settings.read_text()}\nrequire '{SCRIPTS / 'mediawiki_settings.php'}';\n")
        self._environment |= {"MW_INSTALL_PATH": str(root), "MW_CONFIG_FILE": str(settings)}
        self._serve(root, "mediawiki_router.php")

    def _change(self, **change):
        return super()._change(**change, main_page=self._main_page_text())

    def _main_page_text(self):
        sections = sorted({article.section for article in self.articles})
        lines = ["Welcome to the wiki of the valley’s towns.", "== Topics =="]
        lines += [f"* [[:Category:{section}|{section}]]" for section in sections]
        return "\n".join([*lines, "== New pages ==", *(f"* [[{article.title}]]" for article in self.articles[-5:])])

    def _source(self, article):
        paragraphs = self._linked_paragraphs(article)
        category = f"[[Category:{article.section}]]"
        text = "\n\n".join([*paragraphs[:2], "== Background ==", *paragraphs[2:], category])
        if article.url:
            return article.as_json() | {"text": text}
        title, author, created = article.title, article.authors[0], article.published
        later = created + timedelta(hours=2)
        revisions = [(title, f"{paragraphs[0]}\n\n{category}", author, created), (title, text, AUTHORS[0], later)]
        if article.number % 12 == 0:
            revisions.append((f"Report {article.number}", f"#REDIRECT [[{title}]]", author, later))
        if article.number % 20 == 0:
            revisions.append((f"Talk:{title}", f"Is there a source for the figures? [[User:{author}]]", author, later))
        history = [
            {"title": title, "text": text, "user": user, "time": time.isoformat()}
            for title, text, user, time in revisions
        ]
        return article.as_json() | {"text": text, "history": history}

    def _linked_paragraphs(self, article):
        """Two words in each of the first paragraphs become a link, so the text that a reader sees stays the same."""
        if article.number not in self._links:
            others = [other for other in self.articles if other is not article]
            chosen = Random(article.number).sample(others, min(3, len(others)))
            targets = [f"Report {other.number}" if other.number % 12 == 0 else other.title for other in chosen]
            self._links[article.number] = targets + [article.tags[0]] * (article.number % 4 == 0)
        paragraphs = list(article.paragraphs)
        for n, target in enumerate(self._links[article.number]):
            words = paragraphs[n].split()
            paragraphs[n] = " ".join([*words[:3], f"[[{target}|{words[3]} {words[4]}]]", *words[5:]])
        return paragraphs
