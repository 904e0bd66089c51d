import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from article_crawl.demo import Server
from tests.support import loopback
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


@pytest.fixture
def user(tmp_path):
    with User(tmp_path) as user:
        yield user


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda app, **options: servers.enter_context(Server(app, **options))
