"""The revisit planner of a stored crawl."""

from article_crawl.core.config import Config
from article_crawl.frontier.policy import priority
from article_crawl.frontier.policy.revisit import Planner, default_budget
from article_crawl.store import Store
from article_crawl.store.plans import PLANNER_MEMORY


def load_planner(store: Store, config: Config, now: float) -> Planner:
    """As the last run left it. Its own count of pages is used, as counting the plans reads them all."""
    memory = store.notes.get(PLANNER_MEMORY)
    pages = memory["pages"] if memory else store.plans.count()
    return Planner(config.recrawl_policy, config.recrawl_budget or default_budget(pages), pages, memory, now)


def count_due(store: Store, now: float) -> int:
    """Revisits whose time has come, those in the queue included."""
    return store.plans.count_due(now) + store.queue.count_within(priority.REVISITS)
