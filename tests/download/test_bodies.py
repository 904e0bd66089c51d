import gzip
import zlib

import brotli
import pytest
from scrapy import Request
from scrapy.http import HtmlResponse, Response

from article_crawl.download.bodies import WholeBodies
from article_crawl.download.codings import CutShort, Damaged, TooLarge, zstd

PAGE = "".join(f"<p>Ferry {number} returns on Monday, says Chloé.</p>" for number in range(300)).encode()
PACKED = gzip.compress(PAGE)
PACKERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}


def received(body, coding=None, largest=0, status=200, headers=None, asked=None):
    request = Request("http://127.0.0.1/", headers=asked, meta={"download_maxsize": largest})
    headers = {"Content-Type": "text/html"} | ({"Content-Encoding": coding} if coding else {}) | (headers or {})
    return WholeBodies().process_response(request, Response(request.url, status=status, headers=headers, body=body))


@pytest.mark.parametrize("largest", [0, len(PAGE)])
@pytest.mark.parametrize(
    ("coding", "body"),
    [
        *((coding, pack(PAGE)) for coding, pack in PACKERS.items()),
        *((coding, PAGE) for coding in (*PACKERS, "identity", "utf-8")),
        *((coding, PACKERS[coding](PAGE[:99]) + PACKERS[coding](PAGE[99:])) for coding in ("gzip", "zstd")),
        ("deflate", zlib.compress(PAGE)[2:-4]),
        ("X-GZIP", PACKED + b"<!-- cached -->"),
        ("gzip", PACKED[:-8] + bytes(8)),
        ("gzip, br", brotli.compress(PACKED)),
    ],
)
def test_a_whole_body_is_unpacked(coding, body, largest):
    response = received(body, coding, largest)
    assert response.body == PAGE
    assert isinstance(response, HtmlResponse)
    assert "Content-Encoding" not in response.headers
    assert response.headers["X-Crawler-Content-Encoding"] == coding.encode()


@pytest.mark.parametrize("coding", PACKERS)
def test_a_cut_or_large_body_fails_its_download(coding):
    packed = PACKERS[coding](PAGE)
    with pytest.raises(CutShort):
        received(packed[:-40], coding)
    with pytest.raises(TooLarge):
        received(packed, coding, largest=len(PAGE) - 1)
    assert received(b"", coding, status=304).body == b""


def test_a_page_that_lacks_only_the_gzip_trailer_is_whole():
    assert received(gzip.compress(PAGE + b"</html>")[:-8], "gzip").body == PAGE + b"</html>"


def test_a_damaged_body_matters_only_in_a_success():
    with pytest.raises(Damaged):
        received(PACKED[:3] + bytes(50), "gzip")
    assert received(PACKED[:3] + bytes(50), "gzip", status=301).status == 301


def test_a_range_that_was_not_asked_for_must_be_the_whole():
    part = {"status": 206, "headers": {"Content-Range": "bytes 0-2/9"}}
    with pytest.raises(CutShort):
        received(b"<p>", **part)
    assert received(b"<p>", **part, asked={"Range": "bytes=0-2"}).body == b"<p>"
    assert received(b"<p>", status=206, headers={"Content-Range": "bytes 0-2/3"}).body == b"<p>"
