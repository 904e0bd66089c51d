import argparse
import difflib
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from article_crawl.commands import PlainErrors, config_of, only_argument
from article_crawl.errors import CrawlError, InputError

if TYPE_CHECKING:
    from article_crawl.reports.summary import Summary

logger = logging.getLogger(__name__)


class Command(PlainErrors, BaseRunSpiderCommand):
    """Scrapy's own command, except that failures get one sentence and a non-zero exit code."""

    _error: str | None = None

    def syntax(self) -> str:
        return "site -a url=URL | urls -a file=FILE | search_archive -a url=URL | recrawl  [-O articles.jsonl]"

    def short_desc(self) -> str:
        return "Collect the articles of news sites, or keep them fresh"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        self.crawl(only_argument(args, "spider, as in `crawl site -a url=URL`"), opts.spargs)

    def crawl(self, spider: str, arguments: dict[str, Any]) -> None:
        from article_crawl.chromium import find_chromium
        from article_crawl.frontier.scheduler import crawl_ended
        from article_crawl.overrides_file import Overrides
        from article_crawl.policy.patterns import compile_pattern
        from article_crawl.policy.revisit import Planner
        from article_crawl.rules_file import read_rules

        settings = self.settings
        assert settings is not None
        config = config_of(self)
        Overrides(config.overrides_file)  # mistakes are reported before anything is touched
        read_rules(config.recrawl_rules)
        Planner(config.recrawl_policy, budget=1, pages=0, memory=None, now=0)
        find_chromium(config.browser_path)
        compile_pattern(config.render_always, "RENDER_ALWAYS")
        compile_pattern(config.render_never, "RENDER_NEVER")
        _check_feeds(settings)
        try:
            self.crawler_process = process = AsyncCrawlerProcess(settings)
        except (OSError, ValueError) as error:  # such as an unknown log level
            raise InputError(f"The crawl cannot start with these settings: {error}.") from None
        _warn_of_typos(settings)
        if spider not in process.spider_loader.list():
            raise InputError(f"There is no spider {spider!r}; choose from {', '.join(process.spider_loader.list())}.")
        crawler = self._create_crawler(spider)
        crawler.signals.connect(self._on_end, crawl_ended)
        task = process.crawl(crawler, **arguments)
        process.start()
        if task.done():
            task.result()
        if self._error:
            raise CrawlError(self._error)

    def _on_end(self, summary: "Summary") -> None:
        self._error = summary.error


def _check_feeds(settings: Settings) -> None:
    """Scrapy would crawl the whole site before it said that -O cannot be written."""
    for target in map(str, settings.getdict("FEEDS")):
        if ":" in target[2:] or "%" in target:
            continue
        path = Path(target).absolute()
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise InputError(f"{target} cannot be written; choose another output file.")


def _warn_of_typos(settings: Settings) -> None:
    known = Settings()
    known.setmodule("article_crawl.settings")
    names = cast(list[str], list(known))
    for name in map(str, settings):
        is_typed = settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"] and name not in known
        if is_typed and (close := difflib.get_close_matches(name.upper(), names, 1, 0.85)):
            logger.warning("There is no setting %s; did you mean %s?", name, close[0])
