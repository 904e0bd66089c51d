"""Replays page changes through the crawler's own revisit planner, to compare policies and choose a budget."""

from article_crawl.simulation.ledger import Result
from article_crawl.simulation.oracle import oracle
from article_crawl.simulation.replay import simulate
from article_crawl.simulation.traces import load_workload
from article_crawl.simulation.workloads import Page, Workload

__all__ = ["Page", "Result", "Workload", "load_workload", "oracle", "simulate"]
