"""What a page costs before it reads anything."""

import pytest
from scrapy.settings import Settings

from article_crawl import store as stores
from article_crawl.core.config import Config
from article_crawl.frontier.planning import StoredPlanner, load_planner
from article_crawl.store import NoCrawl, open_for_reading, open_for_writing
from article_crawl.store.plans import Plans


@pytest.mark.databases
def test_reading_takes_one_connection(user, monkeypatch):
    with pytest.raises(NoCrawl), open_for_reading(user.place):
        pass
    assert not user.crawl_dir.exists()
    with open_for_writing(user.place):
        pass
    connect, opened = stores.connect, []
    monkeypatch.setattr(stores, "connect", lambda place: opened.append(place) or connect(place))
    with open_for_reading(user.place) as store:
        assert store.plans.count() == 0
    assert opened == [user.place]


def test_the_planner_is_loaded_without_counting_the_plans(user, monkeypatch):
    settings = Settings()
    settings.setmodule("article_crawl.settings")
    config = Config.from_settings(settings)
    with open_for_writing(user.place) as store, store.transaction():
        running = StoredPlanner(store, config, 0)
        for page in range(3):
            running.start(page, 0, None)
        running.save(0, at_once=True)
        monkeypatch.delattr(Plans, "count")
        loaded = load_planner(store, config, 0)
    assert (loaded.pages, loaded.budget) == (3, running.budget)
