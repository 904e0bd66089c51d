import sqlite3
from contextlib import closing

import pytest

from article_crawl.core.errors import StorageError
from article_crawl.core.scope import Scope
from article_crawl.store import DATABASE_NAME, migrations, open_for_reading, open_for_writing


@pytest.fixture
def place(user):
    with open_for_writing(user.place) as store, store.transaction():
        store.sites.save("example.com", Scope(depth=2))
    return user.place


def add_note(database):
    database.run("ALTER TABLE sites ADD COLUMN note TEXT DEFAULT 'added'")


@pytest.mark.databases
@pytest.mark.parametrize("opener", [open_for_reading, open_for_writing])
def test_an_older_format_is_brought_up_to_date_once(place, monkeypatch, opener):
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, add_note])
    for _ in range(2):
        with opener(place) as store:
            assert store.sites.named("example.com").scope == Scope(depth=2)
            assert store.database.value("SELECT note FROM sites") == "added"


@pytest.mark.databases
def test_a_migration_that_fails_changes_nothing(place, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", [*migrations.STEPS, add_note, lambda database: 1 / 0])
        with pytest.raises(ZeroDivisionError), open_for_writing(place):
            pass
    with open_for_reading(place) as store:
        assert "added" not in store.database.row("SELECT * FROM sites")


def test_other_files_are_not_taken_for_a_crawl(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as database:
        database.execute("CREATE TABLE recipes (name)")
    for content in ((tmp_path / DATABASE_NAME).read_bytes(), b"some notes\n" * 100):
        (tmp_path / DATABASE_NAME).write_bytes(content)
        with pytest.raises(StorageError, match="is not an article_crawl database"), open_for_writing(tmp_path):
            pass
        assert (tmp_path / DATABASE_NAME).read_bytes() == content


@pytest.mark.databases("sqlite")
def test_a_full_database_is_named_as_a_full_disk(place):
    with open_for_writing(place) as store:
        store.database.run("PRAGMA max_page_count = 1")
        with pytest.raises(StorageError, match="the disk is full"), store.transaction():
            store.fetches.save_robots_body(1, bytes(100_000))
        assert store.sites.named("example.com")
