"""The crawl's database. All SQL lives in this package."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from article_crawl.errors import FolderInUse, InputError, StorageError
from article_crawl.store import migrations
from article_crawl.store.database import Database
from article_crawl.store.documents import Documents
from article_crawl.store.families import Families
from article_crawl.store.fetches import Fetches
from article_crawl.store.hosts import Hosts
from article_crawl.store.jobs import Jobs
from article_crawl.store.links import Links
from article_crawl.store.notes import Notes
from article_crawl.store.pages import Pages
from article_crawl.store.plans import Plans
from article_crawl.store.queue import Queue
from article_crawl.store.search import Search
from article_crawl.store.search_index import SearchIndex
from article_crawl.store.sites import Sites
from article_crawl.store.tallies import Tallies
from article_crawl.store.trials import RenderTrials
from article_crawl.store.versions import Versions
from article_crawl.store.yields import Yields

DATABASE_NAME = "crawl.sqlite3"
LOCK_NAME = "crawl.lock"


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.transaction = database.transaction
        self.tallies = Tallies(database)
        self.sites = Sites(database)
        self.hosts = Hosts(database)
        self.pages = Pages(database, self.tallies)
        self.queue = Queue(database)
        self.fetches = Fetches(database)
        self.yields = Yields(database)
        index = SearchIndex(database)
        self.documents = Documents(database, self.yields, index)
        self.search = Search(database, index)
        self.versions = Versions(database)
        self.links = Links(database)
        self.notes = Notes(database)
        self.plans = Plans(database, self.notes)
        self.families = Families(database)
        self.trials = RenderTrials(database)
        self.jobs = Jobs(database)


@contextmanager
def open_for_writing(folder: Path) -> Iterator[Store]:
    """Creates the crawl if need be. There is one writer at a time; the system frees a dead one's lock."""
    with ExitStack() as cleanup:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(FileLock(folder / LOCK_NAME, timeout=0))
        except Timeout:
            raise FolderInUse(
                f"Another crawler is using {folder}; wait for it, or choose another folder with -s CRAWL_DIR=FOLDER."
            ) from None
        except OSError as error:
            cause = "it is a file" if folder.is_file() else error.strerror
            raise StorageError(f"{folder} cannot be used as the crawl folder: {cause}.") from None
        database = Database(folder / DATABASE_NAME)
        cleanup.callback(database.close)
        is_current = migrations.is_current(database)
        database.prepare_for_writing()
        if not is_current:
            migrations.migrate(database)
        with database.explained_errors():
            yield Store(database)


@contextmanager
def open_for_reading(folder: Path) -> Iterator[Store]:
    """Works while a crawl is running."""
    require_crawl(folder)
    database = Database(folder / DATABASE_NAME)
    try:
        if not migrations.is_current(database):
            migrations.migrate(database)
        with database.explained_errors():
            yield Store(database)
    finally:
        database.close()


def has_crawl(folder: Path) -> bool:
    return (folder / DATABASE_NAME).is_file()


def require_crawl(folder: Path) -> None:
    if not has_crawl(folder):
        raise InputError(
            f"There is no crawl in {folder}; run a crawl first, or name its folder with -s CRAWL_DIR=FOLDER."
        )
