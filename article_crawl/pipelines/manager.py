"""Scrapy's item processor, with one more step at the end of a run."""

import math

from scrapy.pipelines import ItemPipelineManager

from article_crawl.frontier.scheduler import scheduler_of


class Pipelines(ItemPipelineManager):
    async def close_spider_async(self) -> None:
        """A run that is stopped early still gives its held articles to the pipelines, before those close."""
        assert self.crawler is not None
        if hasattr(self.crawler.engine.scheduler, "backend"):  # the checker and `extract` run without a frontier
            scheduler = scheduler_of(self.crawler)
            outbox = scheduler.backend.outcomes.outbox
            with scheduler.stopping_on_error():
                while not scheduler.error and (outbox.held_until is not None or not outbox.is_empty):
                    scheduler.backend.transact(lambda _: outbox.release(math.inf))
                    for item in scheduler.take_items():
                        await self.crawler.engine.scraper.start_itemproc_async(item, response=None)
        await super().close_spider_async()
