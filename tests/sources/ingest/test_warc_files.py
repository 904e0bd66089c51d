import gzip
import random
import zlib
from datetime import UTC, datetime

import brotli
import pytest

from article_crawl.core.errors import InputError
from article_crawl.download.codings import zstd
from article_crawl.sources.ingest.bodies import CUT_SHORT, TOO_LARGE
from article_crawl.sources.ingest.files import Damage, find_inputs, unpacked
from article_crawl.sources.ingest.warc_files import Passed, read_captures
from article_crawl.store.warc import Capture
from tests.support.sites import article
from tests.support.warcs import gzipped, record, response

URL = "https://news.example/story"
BODY = article(0).body
LIMIT = 100_000


@pytest.fixture
def read(tmp_path):
    def read(data):
        """The items, and the damage that ended them."""
        (tmp_path / "file").write_bytes(data)
        items = []
        with unpacked(tmp_path / "file") as file:
            try:
                for item in read_captures(file, LIMIT):
                    items.append(item)
            except Damage as damage:
                return items, str(damage)
        return items, None

    return read


def chunked(body):
    return b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in (body[:100], body[100:], b""))


CHUNKED = {"Transfer-Encoding": "Chunked"}
GZIP = {"Content-Encoding": "gzip"}


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (chunked(BODY), CHUNKED),
        (chunked(gzip.compress(BODY)), CHUNKED | GZIP),
        (brotli.compress(BODY), {"Content-Encoding": "br"}),
        (zstd.compress(BODY), {"Content-Encoding": "zstd"}),
        (zlib.compress(BODY), {"Content-Encoding": "deflate"}),
        (zlib.compress(BODY, wbits=-15), {"Content-Encoding": "deflate"}),
        (BODY, CHUNKED | {"Content-Encoding": "br"}),  # decoded by a crawler that kept the headers
        (BODY, {"X-Crawler-Content-Encoding": "gzip", "X-Crawler-Content-Length": "9", "Content-Length": len(BODY)}),
    ],
)
def test_bodies_are_decoded(read, body, headers):
    [capture], damage = read(response(URL, body, headers=headers))
    assert (capture.response.url, capture.response.body, damage) == (URL, BODY, None)
    assert datetime.fromtimestamp(capture.response.fetched_at, UTC).isoformat() == "2025-06-01T12:00:00+00:00"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (response(URL, BODY, fields={"WARC-Truncated": "length"}), CUT_SHORT),
        (response(URL, BODY[:900], headers={"Content-Length": len(BODY)}), CUT_SHORT),
        (response(URL, chunked(BODY)[:900], headers=CHUNKED), CUT_SHORT),
        (response(URL, gzip.compress(BODY)[:300], headers=GZIP), CUT_SHORT),
        (response(URL, b"\x1f\x8b" + bytes(50), headers=GZIP), "its compressed body is damaged"),
        (response(URL, gzip.compress(bytes(10**7)), headers=GZIP), TOO_LARGE),
        (response(URL, brotli.compress(bytes(10**7), quality=1), headers={"Content-Encoding": "br"}), TOO_LARGE),
        (gzip.compress(response(URL, BODY + bytes(10**7)), 1), TOO_LARGE),
        (response(URL, BODY, date="2999-01-01T00:00:00Z"), "its WARC-Date is missing, invalid or in the future"),
        (response(URL, BODY, status="404 Not Found"), None),
        (response(URL, bytes(10**6), headers={"Content-Type": "video/mp4"}), None),
        (record("revisit", URL, b"HTTP/1.1 200 OK\r\n\r\n"), None),
        (record("response", URL, b"\r\n"), None),
    ],
)
def test_a_response_that_gives_no_page_costs_only_itself(read, data, cause):
    following = response(URL + "/2", BODY)
    [passed, capture], damage = read(data + (gzip.compress(following) if data[0] == 0x1F else following))
    assert (passed, capture.response.body, damage) == (Passed(URL, cause), BODY, None)


def test_every_packing_gives_the_same_pages(read):
    records = [
        record("warcinfo", None, b"software: test\r\n"),
        record("request", URL, b"GET /story HTTP/1.1\r\n\r\n"),
        response(f"<{URL}>", BODY),
        record("metadata", URL, b"outlink: none\r\n"),
        record("resource", URL + "/2", BODY, fields={"Content-Type": "text/html"}),
        record("resource", "metadata://gnu.org/software/wget/warc/wget.log", b"log"),
        record("conversion", URL, b"plain text"),
    ]
    plain = b"".join(records)
    for data in (plain, gzipped(records), gzipped(records) + bytes(99), gzip.compress(plain), plain[:-4]):
        items, damage = read(data)
        assert [(item.response.url, item.response.body) for item in items if isinstance(item, Capture)] == [
            (URL, BODY),
            (URL + "/2", BODY),
        ]
        assert damage is None


@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_a_file_that_is_torn_anywhere_keeps_its_whole_records(read, pack):
    first, second = (pack(response(f"{URL}/{number}", BODY)) for number in range(2))
    for length in range(1, len(second) - 20, 13):
        items, damage = read(first + second[:length])
        assert [item.response.url for item in items] == [URL + "/0"]
        assert damage.startswith("record 2: ")


def test_a_corrupt_member_is_never_taken_for_a_page(read):
    body = BODY + random.Random(1).randbytes(40_000).hex().encode()
    first, second = (gzip.compress(response(f"{URL}/{number}", body)) for number in range(2))
    for place in [0, *range(20, len(second), 2000), len(second) - 6]:
        spoiled = second[:place] + bytes([second[place] ^ 0x55]) + second[place + 1 :]
        items, damage = read(first + spoiled + first)
        assert [item.response.url for item in items] == [URL + "/0"]
        assert damage.startswith("record 2: ")


def test_files_are_known_by_their_content(tmp_path):
    tweet = '{"id": "1", "text": "hi"}\n'
    files = {
        "a.txt": gzipped([response(URL, BODY)]),
        "b.warc": gzip.compress(f"a bad first line\n{tweet}".encode()),
        "c": tweet.encode("utf-16"),
        "d.cdx": b"CDX a b",
        "e.warc": b"",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    inputs, others = find_inputs([str(tmp_path)])
    assert [each.kind for each in inputs] == ["warc", "tweets", "tweets"]
    assert [path.name for path in others] == ["d.cdx", "e.warc"]
    (tmp_path / "folder").mkdir()
    for name, cause in {"d.cdx": "neither", "e.warc": "empty", "f": "No such file", "folder": "holds no"}.items():
        with pytest.raises(InputError, match=cause):
            find_inputs([str(tmp_path / name)])
