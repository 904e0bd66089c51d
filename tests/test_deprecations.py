"""The guard in tests/support/deprecations.py holds in the processes that tests start."""

import subprocess
import sys

SCRIPT = """
import warnings

class LikeScrapys(Warning):
    pass

for message, category, module in [
    ("gone soon", DeprecationWarning, "article_crawl.extraction.reading"),
    ("It is deprecated.", LikeScrapys, "article_crawl.settings"),
    ("article_crawl.spiders.site.Site has a deprecated attribute.", LikeScrapys, "scrapy.crawler"),
    ("It is deprecated.", DeprecationWarning, "frontera.utils"),
]:
    try:
        warnings.warn_explicit(message, category, "file.py", 1, module)
        print("passed")
    except Warning:
        print("raised")
"""


def test_a_child_process_fails_on_our_own_deprecated_calls_only():
    output = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["raised", "raised", "raised", "passed"]
