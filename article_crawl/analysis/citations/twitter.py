"""Twitter's handles and addresses. A handle is kept as "@name", in lower case."""

import re

from article_crawl.core.urls import split_url

# Twitter allows 15 characters now, but some old accounts have more.
NAME = r"[A-Za-z0-9_]{1,20}"
HOSTS = frozenset(start + host for start in ("", "www.", "mobile.", "m.") for host in ("twitter.com", "x.com"))
_OWN_PAGES = frozenset(
    "about account compose download explore hashtag help home i intent jobs login logout messages "  # noqa: SIM905
    "notifications oauth privacy rules search settings share signup statuses tos who_to_follow widgets".split()
)
_ACCOUNT = re.compile(rf"/intent/(?:user|follow)\?(?:.*&)?screen_name=({NAME})(?:&|$)|/@?({NAME})(?:[/?]|$)")
TWEET_PATH = re.compile(r"/(?:\w+|i/web)/status(?:es)?/\d")


def account_at(path: str) -> str | None:
    """The account whose profile or tweet has this path."""
    match = _ACCOUNT.match(path)
    name = match and (match[1] or match[2]).lower()
    return f"@{name}" if name and name not in _OWN_PAGES else None


def account_of(url: str) -> str | None:
    _, host, path = split_url(url)
    return account_at(path) if host in HOSTS else None
