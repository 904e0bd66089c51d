"""When to look at a stored page again. The crawler and the simulator both drive this Planner."""

from article_crawl.frontier.policy.revisit.budget import default_budget
from article_crawl.frontier.policy.revisit.planner import Planner
from article_crawl.frontier.policy.revisit.plans import Plan, Schedule
from article_crawl.frontier.policy.revisit.policies import POLICY_NAMES, Heritrix, Nutch, Policy, Uniform, Visit

__all__ = [
    "POLICY_NAMES",
    "Heritrix",
    "Nutch",
    "Plan",
    "Planner",
    "Policy",
    "Schedule",
    "Uniform",
    "Visit",
    "default_budget",
]
