import sqlite3
from contextlib import closing

import pytest

from article_crawl.errors import StorageError
from article_crawl.policy.scope import Scope
from article_crawl.store import DATABASE_NAME, migrations, open_for_reading, open_for_writing


@pytest.fixture
def folder(tmp_path):
    with open_for_writing(tmp_path) as store:
        store.sites.save("example.com", Scope(depth=2))
    return tmp_path


def add_note(database):
    database.run("ALTER TABLE sites ADD COLUMN note TEXT DEFAULT 'added'")


@pytest.mark.parametrize("opener", [open_for_reading, open_for_writing])
def test_an_older_format_is_brought_up_to_date_once(folder, monkeypatch, opener):
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, add_note])
    for _ in range(2):
        with opener(folder) as store:
            assert store.sites.named("example.com").scope == Scope(depth=2)
            assert store.database.value("SELECT note FROM sites") == "added"


def test_a_migration_that_fails_changes_nothing(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", [*migrations.STEPS, add_note, lambda database: 1 / 0])
        with pytest.raises(ZeroDivisionError), open_for_writing(folder):
            pass
    with open_for_reading(folder) as store:
        assert "note" not in [column[1] for column in store.database.rows("PRAGMA table_info(sites)")]


def test_other_files_are_not_taken_for_a_crawl(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as database:
        database.execute("CREATE TABLE recipes (name)")
    for content in ((tmp_path / DATABASE_NAME).read_bytes(), b"some notes\n" * 100):
        (tmp_path / DATABASE_NAME).write_bytes(content)
        with pytest.raises(StorageError, match="is not an article_crawl database"), open_for_writing(tmp_path):
            pass
        assert (tmp_path / DATABASE_NAME).read_bytes() == content


def test_a_full_database_is_named_as_a_full_disk(folder):
    with open_for_writing(folder) as store:
        store.database.run("PRAGMA max_page_count = 1")
        with pytest.raises(StorageError, match="the disk is full"), store.transaction():
            store.fetches.save_robots_body(1, bytes(100_000))
        assert store.sites.named("example.com")
