"""Replays page changes through the crawler's own revisit planner, to compare policies and choose a budget.

It touches neither the network nor the store, and reads only the user's trace file.
"""

from article_crawl.frontier.simulation.oracle import oracle
from article_crawl.frontier.simulation.replay import simulate
from article_crawl.frontier.simulation.scoring import Result
from article_crawl.frontier.simulation.workloads import SimulatedPage, Workload, load_workload

__all__ = ["Result", "SimulatedPage", "Workload", "load_workload", "oracle", "simulate"]
