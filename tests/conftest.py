import os
from pathlib import Path

from hypothesis import settings

from tests.support import loopback

loopback.install()
os.environ["PYTHONPATH"] = str(Path(__file__).parent / "support" / "startup")
for name in list(os.environ):
    if name.startswith("ARTICLE_CRAWL_") or name.lower().endswith("_proxy"):
        del os.environ[name]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
