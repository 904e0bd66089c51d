"""Replays page changes through the crawler's own revisit planner, to compare policies and choose a budget."""

from article_crawl.frontier.simulation.ledger import Result
from article_crawl.frontier.simulation.oracle import oracle
from article_crawl.frontier.simulation.replay import simulate
from article_crawl.frontier.simulation.traces import load_workload
from article_crawl.frontier.simulation.workloads import SimulatedPage, Workload

__all__ = ["Result", "SimulatedPage", "Workload", "load_workload", "oracle", "simulate"]
