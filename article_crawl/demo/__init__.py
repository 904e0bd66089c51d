"""A generated news site and a loopback server for it, shared by `article-crawl demo` and the tests.

It uses the crawler only as a user does, by running its commands.
"""

from article_crawl.demo.server import App, LogEntry, Reply, Request, Server
from article_crawl.demo.site import NewsSite
from article_crawl.demo.stories import Route, Story

__all__ = ["App", "LogEntry", "NewsSite", "Reply", "Request", "Route", "Server", "Story"]
