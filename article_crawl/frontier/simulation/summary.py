"""A simulation's result in words."""

from collections.abc import Iterator

from article_crawl.frontier.simulation.ledger import Result


def summary_lines(policy: str, budget: float, result: Result) -> Iterator[str]:
    yield f"Policy          {policy}"
    yield f"Pages           {result.pages:,}"
    yield f"Days            {result.days:,.1f}"
    yield f"Freshness       {result.freshness:.2%}"
    yield f"Fetches a day   {result.fetches_per_day:,.1f} of {budget:,.1f}"
    yield f"Changes caught  {result.changes_caught:,} of {result.changes:,}"
    if result.articles:
        yield f"New articles    {result.articles:,}, of which {result.articles_missed:,} missed"
    if result.minutes_to_find is not None:
        yield f"Time to find    {result.minutes_to_find:,.0f} minutes on average"
