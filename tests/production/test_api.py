import os
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pytest

import article_crawl
from article_crawl.demo import NewsSite
from tests.support.sites import article, page, routes

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.databases
def test_a_script_crawls_twice_and_reads_the_collection(user, tmp_path, serve):
    table = {
        "/": page("/1", "/2", "/lost"),
        "/1": article(1),
        "/2": article(2, extra="<p>A zeppelin was seen too.</p>"),
    }
    server = serve(routes(table))
    url = getattr(user.place, "secret", None)
    options = {"crawl_dir": tmp_path / "news", "database_url": url, "quiet": True}
    result = article_crawl.crawl(server.url, settings={"DOWNLOAD_DELAY": 0}, subdomains=True, depth=3, **options)
    assert (result.is_finished, result.new_articles, result.failed, result.requests) == (True, 2, 1, 6)

    table["/1"] = article(1, title="The council thinks again about the harbour wall")
    (rules := tmp_path / "rules.tsv").write_text(".*/1$ 0.001")
    result = article_crawl.crawl(spider="recrawl", settings={"DOWNLOAD_DELAY": 0, "RECRAWL_RULES": rules}, **options)
    assert (result.new_articles, result.edited_articles, result.articles) == (0, 1, 2)

    with article_crawl.open_collection(tmp_path / "news", database_url=url) as collection:
        assert len(collection) == 2
        assert [record["url"] for record in collection] == [server.url + "/1", server.url + "/2"]
        (hit,) = collection.search("zeppelin", site=server.url, since=date(2000, 1, 1), until=2100)
        assert (hit["url"], "zeppelin" in hit["snippet"]) == (server.url + "/2", True)
        assert [record["url"] for record in collection.records(regex="zep+elin")] == [hit["url"]]
        assert len(list(collection.records(all_pages=True))) == 3
        assert list(collection.records(changed_since=datetime(2100, 1, 1))) == []
        assert collection.get(server.url + "/1?utm_source=x")["version"] == 2
        assert [version["version"] for version in collection.versions(server.url + "/1")] == [1, 2]
        assert (collection.get(server.url + "/lost"), collection.versions(server.url + "/lost")) == (None, [])
        with pytest.raises(TypeError, match="no filter 'sites'"):
            collection.records(sites="a.example")


def test_mistakes_are_exceptions(tmp_path):
    class Local:
        pass

    with pytest.raises(article_crawl.InputError, match=r"^depth must be a whole number"):
        article_crawl.crawl("127.0.0.1:1", crawl_dir=tmp_path, depth="deep")
    with pytest.raises(article_crawl.InputError, match="cannot import Local"):
        article_crawl.crawl("127.0.0.1:1", settings={"ITEM_PIPELINES": {Local: 300}})
    with pytest.raises(article_crawl.InputError, match="There is no crawl"):
        article_crawl.open_collection(tmp_path)


def test_the_example_pipeline_and_spider(user, serve):
    site = NewsSite(15)
    server = serve(site)
    command = [sys.executable, EXAMPLES / "run_crawl.py", server.url]
    done = subprocess.run(command, cwd=user.folder, env=os.environ | user.environment, capture_output=True, text=True)
    wanted = sorted(server.url + story.path for story in site.stories if "/sport/" not in story.path)
    assert done.stdout.startswith(f"{len(wanted)} new articles\n20"), done
    assert user.article_urls() == wanted
    long_reads = [record["url"] for record in user.articles() if record["word_count"] >= 150]
    assert sorted((user.folder / "long-reads.txt").read_text().split()) == sorted(long_reads) != []
    assert {entry.headers["Accept-Language"] for entry in server.log} == {"en-GB"}
