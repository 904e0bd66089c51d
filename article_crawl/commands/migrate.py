import argparse

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, show
from article_crawl.core.errors import InputError


class Command(PlainErrors, ScrapyCommand):
    usage = "[postgresql://USER@HOST/DATABASE]"
    description = "Copy the crawl in CRAWL_DIR to an empty PostgreSQL database"

    def long_desc(self) -> str:
        return f"{self.description}. With no URL, that is the one in CRAWL_DATABASE_URL."

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.core.database_url import DatabaseUrl, parse_database_url
        from article_crawl.store import copy_to_postgres

        config = self.config
        url = parse_database_url("The URL", args[0]) if args else config.database
        if len(args) > 1 or not isinstance(url, DatabaseUrl):
            raise InputError("Name one PostgreSQL URL, or set CRAWL_DATABASE_URL; see --help.")
        copy_to_postgres(config.crawl_dir, url, lambda table, rows: show([f"{rows:>13,}  {table}"]))
        show([f"Copied the crawl in {config.crawl_dir} to {url}, with these rows."])
        show(["The WARC files stay where they are.", "Commands use the copy whenever CRAWL_DATABASE_URL names it."])
