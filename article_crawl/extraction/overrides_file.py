"""Reads the file in which users give CSS selectors for their sites."""

import re
from dataclasses import fields, replace
from pathlib import Path

from article_crawl.core.deployed import usual_file
from article_crawl.core.errors import InputError
from article_crawl.core.scope import enclosing_names
from article_crawl.core.tables import read_lines
from article_crawl.core.tables.ini import unquoted, without_comment
from article_crawl.core.urls import hostname, site_name, split_url, typed_url
from article_crawl.extraction.overrides import Selectors, is_valid

DEFAULT_NAME = "overrides.ini"
_FIELDS = [field.name for field in fields(Selectors)]
_SYNONYMS = {"authors": "author", "byline": "author", "published": "date", "text": "body", "headline": "title"}
_SECTION = re.compile(r"\[(.+)\]")
_ENTRY = re.compile(r"(\w+)\s*[=:]\s*(.*)")


class Overrides:
    def __init__(self, path: Path | None) -> None:
        """Without a path, overrides.ini is read if it is there."""
        self._sites: dict[str, Selectors] = {}
        if path is None:
            path = usual_file(DEFAULT_NAME)
            if not path.exists():
                return
        site = None
        for number, line in enumerate(read_lines(path), 1):
            try:
                site = self._take(without_comment(line), site)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None

    def __repr__(self) -> str:
        return repr(self._sites)

    def of(self, url: str) -> Selectors | None:
        """A site's selectors also serve its subdomains, unless those have their own."""
        if not self._sites or not url.startswith("http"):
            return None
        host = site_name(split_url(url)[1])
        names = (host, hostname(host), *enclosing_names(hostname(host)))
        return next((self._sites[name] for name in names if name in self._sites), None)

    def _take(self, line: str, site: str | None) -> str | None:
        """Returns the site that the next line belongs to."""
        if not line:
            return site
        if section := _SECTION.fullmatch(line):
            return site_name(split_url(typed_url(section[1]))[1])
        if not (entry := _ENTRY.fullmatch(line)) or site is None:
            raise InputError("write a site as [example.com], and under it lines such as date = time.published.")
        field, selector = _SYNONYMS.get(entry[1].lower(), entry[1].lower()), unquoted(entry[2])
        if field not in _FIELDS:
            raise InputError(f"there is no field {entry[1]!r}; choose from {', '.join(_FIELDS)}.")
        if selector and not is_valid(selector):
            raise InputError(f"{selector[:100]!r} is not a valid CSS selector.")
        selectors = self._sites.get(site, Selectors())
        if getattr(selectors, field) not in (None, selector):
            raise InputError(f"{site} has two selectors for {field}; join them with a comma.")
        self._sites[site] = replace(selectors, **{field: selector or None})
        return site
