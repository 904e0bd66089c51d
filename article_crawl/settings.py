"""Scrapy settings. Those meant for users are declared in core/config.py, and explained in docs/settings.md."""

import os

from scrapy.settings import default_settings as _scrapy

from article_crawl.core import config as _config

globals().update(_config.DEFAULTS)

BOT_NAME = "article_crawl"
SPIDER_MODULES = ["article_crawl.spiders"]
COMMANDS_MODULE = "article_crawl.commands"
SCHEDULER = "article_crawl.frontier.scheduler.FrontierScheduler"
FRONTERA_SETTINGS = "frontier_settings.default"
# Ours are in the _BASE settings, so that a user's own components come on top of them and not in their place.
ITEM_PIPELINES_BASE = {
    "article_crawl.pipelines.extract.ExtractPipeline": 10,
    "article_crawl.pipelines.archive.ArchivePipeline": 30,
    "article_crawl.pipelines.commit.CommitPipeline": 40,
}
DOWNLOADER_MIDDLEWARES_BASE = _scrapy.DOWNLOADER_MIDDLEWARES_BASE | {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "article_crawl.download.limits.DownloadLimits": 580,
    "article_crawl.download.bodies.WholeBodies": 595,  # sees a response before Scrapy's own decompression does
    "article_crawl.download.cookies.RedirectCookies": 700,
    "article_crawl.download.guard.AddressGuard": 760,  # after the proxy middleware
    "article_crawl.frontier.stale.StaleLeases": 990,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}  # Scrapy's own act on a spider's requests, and ours yield only items
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "article_crawl.download.connections.BoundedHandler")
# The last two open ports. They are left out, not just switched off, or each start would still import them.
_UNWANTED = ("FeedExporter", "LogStats", "RemoteControl", "TelnetConsole")
EXTENSIONS_BASE = {path: order for path, order in _scrapy.EXTENSIONS_BASE.items() if not path.endswith(_UNWANTED)} | {
    "article_crawl.extensions.feeds.Feeds": 0,
    "article_crawl.extensions.summary.RunSummary": 0,
    "article_crawl.extensions.progress.Progress": 0,
    "article_crawl.extensions.figures.Figures": 0,
    "article_crawl.extensions.notices.Notices": 0,
}
FEED_EXPORTERS = {
    "csv": "article_crawl.pipelines.exporters.CsvExporter",
    **dict.fromkeys(("jsonl", "jsonlines", "jl"), "article_crawl.pipelines.exporters.JsonLinesExporter"),
}
FEED_EXPORT_ENCODING = "utf-8"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# The frontier makes these decisions, and Scrapy's own components would go behind its back.
ROBOTSTXT_OBEY = False
REDIRECT_ENABLED = False
METAREFRESH_ENABLED = False
RETRY_ENABLED = False
DOWNLOAD_DELAY_JITTER = 0

COOKIES_ENABLED = False  # a jar grows with the crawl, and makes a page depend on what was fetched before it
CONCURRENT_ITEMS = 1  # a response gives one item, and Scrapy starts this many tasks for each
WARN_ON_GENERATOR_RETURN_VALUE = False
DOWNLOAD_WARNSIZE = 0

_PREFIX = "ARTICLE_CRAWL_"
globals().update({name.removeprefix(_PREFIX): value for name, value in os.environ.items() if name.startswith(_PREFIX)})
