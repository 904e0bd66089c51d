"""The command-line options that choose a part of the collection."""

import argparse

from article_crawl.analysis.selection import Selection, select
from article_crawl.core.errors import InputError


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    """Site, author and dates."""
    parser.add_argument("--site", action="append", metavar="SITE", help="only this site, with subdomains; repeatable")
    parser.add_argument("--author", metavar="NAME", help="only articles with this name, or words of one, as author")
    parser.add_argument("--since", metavar="DATE", help="only those published in 2024, 2024-03 or 2024-03-01, or later")
    parser.add_argument("--until", metavar="DATE", help="only those published in that year, month or day, or earlier")


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    """The filters, a query and a regular expression."""
    parser.add_argument("--query", metavar="QUERY", help="only the articles that article-crawl search finds for it")
    add_regex_option(parser)
    add_filter_options(parser)


def add_regex_option(parser: argparse.ArgumentParser) -> None:
    text = "scan for a regular expression, in any letter case; without PATTERN, the query is one"
    parser.add_argument("--regex", nargs="?", const=True, metavar="PATTERN", help=text)


def selection_of(opts: argparse.Namespace) -> Selection:
    query, regex = getattr(opts, "query", None), getattr(opts, "regex", None)
    if regex is True:
        if query is None:
            raise InputError("--regex needs a pattern.")
        query, regex = None, query
    filters = {"sites": opts.site or (), "author": opts.author, "since": opts.since, "until": opts.until}
    return select(query=query, regex=regex, **filters)
