import pytest

from article_crawl.download.politeness import LONGEST_RETRY_AFTER, requested_rest

NOON = 1_715_688_000  # 14 May 2024


@pytest.mark.parametrize(
    ("value", "server_date", "seconds"),
    [
        (" 120 ", None, 120),
        ("1.5", None, 1.5),
        ("Tue, 14 May 2024 12:01:00 GMT", None, 60),
        ("Tuesday, 14-May-24 12:01:00 GMT", None, 60),
        ("Tue May 14 12:01:00 2024", None, 60),
        ("Tue, 14 May 2024 09:01:00 GMT", "Tue, 14 May 2024 09:00:00 GMT", 60),
        ("9" * 400, None, LONGEST_RETRY_AFTER),
        *((nonsense, None, 0) for nonsense in (None, "", "-5", "soon", "nan", "²")),
    ],
)
def test_retry_after(value, server_date, seconds):
    assert requested_rest(value, server_date, NOON).seconds == seconds
