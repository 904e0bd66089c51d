import gzip
import random
import zipfile
import zlib
from datetime import UTC, datetime

import brotli
import pytest

from article_crawl.core.errors import InputError
from article_crawl.download.codings import zstd
from article_crawl.sources.ingest.bodies import CUT_SHORT, TOO_LARGE
from article_crawl.sources.ingest.files import Input, find_inputs, unpacked
from article_crawl.sources.ingest.unpacking import Damage
from article_crawl.sources.ingest.warc_files import Passed, read_captures
from article_crawl.store.warc import Capture
from tests.support.sites import article
from tests.support.warcs import gzipped, record, response

URL = "https://news.example/story"
BODY = article(0).body
LIMIT = 100_000


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        """The items, and the damage that ended them."""
        (tmp_path / "file").write_bytes(data)
        items = []
        with unpacked(Input(tmp_path / "file")) as file:
            try:
                for item in read_captures(file, LIMIT, **options):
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
    assert [each.kind for each in inputs] == ["warc", "json", "json"]
    assert [each.path.name for each in others] == ["d.cdx", "e.warc"]
    (tmp_path / "folder").mkdir()
    for name, cause in {"d.cdx": "holds no", "e.warc": "empty", "f": "No such file", "folder": "holds no"}.items():
        with pytest.raises(InputError, match=cause):
            find_inputs([str(tmp_path / name)])


def arc_record(url, body, more=""):
    block = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + body
    return f"{url} 192.0.2.1 20040506070809 text/html {more}{len(block)}\n".encode() + block + b"\n"


def arc(*records):
    description = b"1 0 Alexa\nURL IP-address Archive-date Content-type Archive-length\n\n"
    return [b"filedesc://a.arc 0.0.0.0 20040506070809 text/plain 60\n" + description, *records]


def test_arc_files_of_both_versions_are_read(read):
    records = arc(
        arc_record(URL, BODY), arc_record(f"{URL} two", BODY, "200 abc - 77 a.arc "), arc_record("dns:x", b"")
    )
    for data in b"".join(records), gzipped(records):
        (first, second, other), damage = read(data, is_arc=True)
        assert (first.response.body, second.response.url, other, damage) == (
            BODY,
            f"{URL}%20two",
            Passed("dns:x"),
            None,
        )
        assert first.response.fetched_at == datetime(2004, 5, 6, 7, 8, 9, tzinfo=UTC).timestamp()
    items, damage = read(b"".join(records[:3])[:-50], is_arc=True)
    assert (len(items), damage) == (1, "record 2: the file ends too soon")


def zstd_warc(records, *, packs_dictionary=True):
    dictionary = zstd.train_dict([response(URL, article(number).body) for number in range(30)], 4000)
    content = zstd.compress(dictionary.dict_content) if packs_dictionary else dictionary.dict_content
    frames = (zstd.compress(each, zstd_dict=dictionary) for each in records)
    return b"\x5d\x2a\x4d\x18" + len(content).to_bytes(4, "little") + content + b"".join(frames)


def test_zstandard_is_read_with_any_dictionary_and_up_to_damage(read):
    records = [response(URL, BODY + b" " * 70_000), response(URL, BODY)]
    skippable = b"\x50\x2a\x4d\x18\x02\0\0\0hi"
    plain = skippable.join(map(zstd.compress, records))
    items, damage = read(plain + zstd_warc(records) + zstd_warc(records, packs_dictionary=False))
    assert ([each.response.body.strip() for each in items], damage) == ([BODY.strip()] * 6, None)
    items, damage = read(zstd_warc([*records, records[1]])[:-20])
    assert (len(items), damage) == (2, "record 3: the file ends too soon")


def test_a_compression_bomb_is_not_unpacked(read, tmp_path):
    head = b"WARC/1.0\r\nContent-Length: 999999999999\r\n\r\n"
    assert "compression bomb" in read(zstd.compress(head) + zstd.compress(bytes(2**24)) * 10_000)[1]
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.warc", head)
        archive.getinfo("a.warc").file_size = 2**40
    (tmp_path / "cut.wacz").write_bytes((tmp_path / "bomb.zip").read_bytes()[:60])
    for name, cause in {"bomb.zip": "compression bomb", "cut.wacz": "damaged or cut short"}.items():
        with pytest.raises(InputError, match=cause):
            find_inputs([str(tmp_path / name)])
