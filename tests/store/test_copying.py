import json
import threading
from contextlib import closing

import pytest

from article_crawl.core.errors import CrawlError
from article_crawl.demo import NewsSite
from article_crawl.store import DATABASE_NAME, connect, copy_to_postgres, open_for_writing
from tests.support.sites import paths
from tests.support.user import User, site_command

pytestmark = pytest.mark.databases("postgresql")


def copy(user, tell=lambda table, rows: None):
    copy_to_postgres(user.crawl_dir, user.place, tell)


def tables(place):
    with closing(connect(place)) as database:
        return database.table_names()


@pytest.fixture
def source(user):
    """The same folder, without the database's URL."""
    with User(user.folder) as source:
        yield source


def test_a_killed_crawl_with_edits_is_copied_whole_and_goes_on(user, source, serve):
    site, asked, gate = NewsSite(25), threading.Event(), threading.Event()
    edited, held = site.stories[-1], site.stories[3]

    def hold_one_page(request):
        if request.path == held.path and not asked.is_set():
            asked.set()
            gate.wait(60)
        return site(request)

    finished, unfinished = serve(site), serve(hold_one_page, host="127.0.0.2")
    source.crawl(finished.url)
    site.edit(edited.path, text=f"{edited.text}\n\nCorrection: it was a zeppelin.")
    source.recrawl(rules=f".*{edited.path} 0.001\n")
    source.write_rules("")
    crawl = source.start(*site_command(unfinished.url))
    assert asked.wait(60)
    assert "Another crawler is using" in user.run("migrate", code=1)
    crawl.kill()
    crawl.communicate()
    gate.set()
    assert source.sql("SELECT * FROM leases")
    stored = set(source.article_urls())
    original = (source.crawl_dir / DATABASE_NAME).read_bytes()

    output = source.run("migrate", user.place.secret)

    assert (source.crawl_dir / DATABASE_NAME).read_bytes() == original
    for table in (name for name in tables(source.place) if not name.startswith(("search", "sqlite_"))):
        columns = ", ".join(name for (name,) in source.sql("SELECT name FROM pragma_table_info(?)", table))
        rows, copied = (each.sql(f"SELECT {columns} FROM {table}") for each in (source, user))
        assert set(copied) == set(rows), table
        assert f" {len(rows):,}  {table}\n" in output or table == "format"
    for words in (
        ["search", "the", "--sort", "oldest", "--limit", 100],
        ["history", finished.url + edited.path],
        ["coverage", "--json"],
    ):
        assert user.run(*words) == source.run(*words)
    assert json.loads(user.run("status", "--json"))["sites"] == json.loads(source.run("status", "--json"))["sites"]
    user.run("export", "copy.jsonl")
    assert user.read_lines("copy.jsonl") == source.articles()

    unfinished.log.clear()
    user.crawl(unfinished.url)
    assert held.path in paths(unfinished)
    assert not stored & {unfinished.url + path for path in paths(unfinished)}
    assert len(user.article_urls()) == 2 * len(site.stories)
    user.assert_every_url_is_accounted_for()

    site.edit(edited.path, text=f"{edited.text}\n\nCorrection: it was a balloon.")
    finished.log.clear()
    user.recrawl(rules=f".*{edited.path} 0.001\n")
    assert {story.path for story in site.stories} & set(paths(finished)) == {edited.path}
    assert {each["url"]: each["version"] for each in user.articles()}[finished.url + edited.path] == 3
    assert "Found 2 articles" in user.run("search", '"was a balloon" -zeppelin')
    assert "holds a crawl already" in user.run("migrate", code=2)


def test_loose_values_are_mended_and_a_failure_leaves_nothing(user, source):
    with open_for_writing(source.place):
        pass
    source.sql("INSERT INTO fetches (page, status, detail, etag, fetched_at) VALUES (1, 200.2, ?, x'41', 5)", "a\0\t\\")
    source.sql("INSERT INTO robots VALUES (1, 'text')")
    source.sql("INSERT INTO versions VALUES (1, 1, 'never', NULL, NULL, '{}', '', NULL, NULL)")
    with pytest.raises(CrawlError, match="Nothing was copied, as a row of versions does not fit"):
        copy(user)
    source.sql("DELETE FROM versions")
    with pytest.raises(CrawlError, match=r"terminating connection|closed the connection"):
        copy(user, lambda table, rows: table == "robots" and end_other_sessions(user))
    assert tables(user.place) == set()
    copy(user)
    assert user.sql("SELECT status, detail, etag, fetched_at FROM fetches") == [(200, "a\ufffd\t\\", "A", 5)]
    assert user.sql("SELECT body FROM robots") == [(b"text",)]


def end_other_sessions(user):
    others = "datname = current_database() AND pid != pg_backend_pid()"
    user.sql(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")


def test_mistakes_are_named(user, source):
    assert "Name one PostgreSQL URL" in source.run("migrate", code=2)
    with pytest.raises(CrawlError, match="There is no crawl in"):
        copy(user)
    assert not user.crawl_dir.exists()
    with open_for_writing(source.place):
        pass
    for owner, sentence in ((source, "has the table recipes"), (user, "has other tables, such as recipes")):
        owner.sql("CREATE TABLE recipes (name TEXT)")
        with pytest.raises(CrawlError, match=sentence):
            copy(user)
    assert tables(user.place) == {"recipes"}
