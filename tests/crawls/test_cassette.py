import json

from article_crawl.demo import NewsSite
from tests.support.cassettes import ORIGIN, STORIES


def test_a_recorded_site_replays_through_the_real_spider_and_pipelines(user):
    handlers = json.dumps({"http": "tests.support.cassettes.ReplayHandler"})
    user.crawl(ORIGIN, "-O", "run.jsonl", settings={"DOWNLOAD_HANDLERS": handlers})
    assert {record["url"]: (record["title"], record["authors"]) for record in user.read_lines("run.jsonl")} == {
        ORIGIN + story.path: (story.title, list(story.authors)) for story in NewsSite(STORIES).stories
    }
    assert "network_error" not in user.run("status")
