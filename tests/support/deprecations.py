"""Makes a process fail where our code uses something deprecated. Python would hide that, as would a worker's stderr."""

import warnings

_OURS = r"(?:article_crawl|frontier_settings)\b"


def install():
    for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
        warnings.filterwarnings("error", category=category, module=_OURS)
    # Scrapy's and cryptography's are no DeprecationWarning, and Scrapy blames itself for a component's old signature.
    warnings.filterwarnings("error", message=r"(?s).*deprecat", module=_OURS)
    warnings.filterwarnings("error", message=rf"(?s)(?=.*deprecat).*\b{_OURS}\.")
