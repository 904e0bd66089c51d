import os
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import deprecations, loopback
from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.user import User

loopback.install()
TESTS = Path(__file__).parent
os.environ["PYTHONPATH"] = os.pathsep.join([str(TESTS / "support" / "startup"), str(TESTS.parent)])
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # hundreds of processes would each compile the package
for name in list(os.environ):
    if name.startswith("ARTICLE_CRAWL_") or name.lower().endswith("_proxy"):
        del os.environ[name]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Gzip and zip bytes hold the time, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 100) else None


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run every test that has a crawl on PostgreSQL")


def pytest_generate_tests(metafunc):
    """Any test with a crawl can run on either database. To save time, only the marked ones run on both."""
    if "database_kind" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("databases")
        kinds = marker.args or ("sqlite", "postgresql") if marker else ("sqlite",)
        if metafunc.config.getoption("postgresql"):
            kinds = ("postgresql",) if not marker or "postgresql" in kinds else kinds
        metafunc.parametrize("database_kind", kinds, indirect=True, scope="module")


@pytest.fixture(autouse=True)
def no_deprecated_calls():
    deprecations.install()  # pytest resets the filters for each test


@pytest.fixture(scope="module")
def database_kind(request):
    return request.param


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def new_user(request, database_kind):
    """Makes users in folders, each with an empty database of the kind under test."""
    server = request.getfixturevalue("postgres") if database_kind == "postgresql" else None

    @contextmanager
    def new_user(folder):
        with server.database() if server else nullcontext() as url, User(folder, url) as user:
            yield user

    return new_user


@pytest.fixture
def user(new_user, tmp_path):
    with new_user(tmp_path) as user:
        yield user


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda app, **options: servers.enter_context(Server(app, **options))
