"""A generated news site, shared by `article-crawl demo` and the tests.

It uses the crawler only as a user does, by running its commands.
"""

from article_crawl.demo.server import Reply, Request, serving
from article_crawl.demo.site import NewsSite
from article_crawl.demo.stories import Route, Story

__all__ = ["NewsSite", "Reply", "Request", "Route", "Story", "serving"]
