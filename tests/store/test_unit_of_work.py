"""Memory follows the database: a transaction that is rolled back leaves no trace in it."""

from contextlib import contextmanager, suppress

import pytest

from article_crawl.core.records import Outcome
from article_crawl.core.scope import Scope
from article_crawl.store import open_for_writing
from article_crawl.store.unit_of_work import Cache, Staged

pytestmark = pytest.mark.databases


@pytest.fixture
def store(user):
    with open_for_writing(user.place) as store:
        yield store


@contextmanager
def rolled_back(store):
    with suppress(ZeroDivisionError), store.transaction():
        yield
        raise ZeroDivisionError


def test_a_staged_value_changes_when_its_transaction_commits(store):
    hosts, effects = Staged(store.database, {"a"}), []
    with rolled_back(store):
        hosts.edit().add("b")
        store.database.unit.after_commit.append(lambda: effects.append("lost"))
        assert hosts.value == {"a", "b"}
    assert (hosts.value, effects) == ({"a"}, [])
    with store.transaction():
        hosts.set({"c"})
        hosts.edit().add("d")
        store.database.unit.after_commit.append(lambda: effects.append("kept"))
        assert effects == []
    assert (hosts.value, effects) == ({"c", "d"}, ["kept"])


def test_a_cache_keeps_only_what_was_committed_and_is_bounded(store):
    cache = Cache(store.database, 3)
    with store.transaction():
        cache.put("kept", 1)
        cache.put("wrong", 2)
        cache.discard("wrong")
    with rolled_back(store):
        cache.put("lost", 3)
        assert cache.get("lost") == 3
    assert [cache.get(key) for key in ("kept", "wrong", "lost")] == [1, None, None]
    with store.transaction():
        for number in range(50):
            cache.put(number, number)
    assert cache.get(49) == 49
    assert sum(cache.get(number) is not None for number in range(50)) <= 3


def test_a_rolled_back_host_site_and_tally_are_forgotten(store):
    with rolled_back(store):
        site = store.sites.save("a.example", Scope())
        assert store.sites.locate("www.a.example")[1] == site
        store.tallies.add(site.id, Outcome.ARTICLE, 5)
    with store.transaction():
        host, site = store.sites.locate("www.a.example")
        assert (store.hosts.get(host).name, site) == ("www.a.example", None)
    assert store.tallies.articles() == 0
