import gzip

import pytest
from scrapy import Request
from scrapy.http import HtmlResponse, Response

from article_crawl.download.gunzip import QuickGunzip

PAGE = "<p>The ferry returns on Monday, says Chloé.</p>".encode() * 100
PACKED = gzip.compress(PAGE)


def passed_through(body, encoding="gzip", largest=0):
    request = Request("http://127.0.0.1/", meta={"download_maxsize": largest})
    response = Response(request.url, headers={"Content-Type": "text/html", "Content-Encoding": encoding}, body=body)
    return response, QuickGunzip().process_response(request, response)


@pytest.mark.parametrize("largest", [0, len(PAGE) + 1])
def test_a_whole_body_is_unpacked(largest):
    _, response = passed_through(PACKED, largest=largest)
    assert response.body == PAGE
    assert isinstance(response, HtmlResponse)
    assert "Content-Encoding" not in response.headers


@pytest.mark.parametrize(
    "case",
    [
        {"body": PACKED, "largest": len(PAGE) - 1},
        {"body": PACKED[:-12]},
        {"body": PACKED[:-8] + bytes(8)},
        {"body": PACKED + PACKED},
        {"body": PAGE},
        {"body": b""},
        {"body": gzip.compress(PACKED), "encoding": "gzip, gzip"},
    ],
)
def test_the_rest_is_left_to_scrapy(case):
    given, returned = passed_through(**case)
    assert returned is given
