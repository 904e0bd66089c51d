"""Runs functions in processes that can be killed, so that one bad page costs only itself."""

from article_crawl.workers.pool import WorkerPool
from article_crawl.workers.worker import WorkerFailure

__all__ = ["WorkerFailure", "WorkerPool"]
