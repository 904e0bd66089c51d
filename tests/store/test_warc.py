import asyncio
import errno
import gzip
import io
import os
import random
import resource
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from article_crawl.core.errors import StorageError
from article_crawl.core.responses import Response
from article_crawl.store.warc import Capture, Location, Revisit, WarcWriter, members, read_capture, repair
from article_crawl.store.warc.records import capture_records, parse_capture
from tests.support import warcs


def capture(body=b"<p>News</p>", revisit_of=None, **fields):
    headers = [(b"Content-Type", b"text/html"), (b"Content-Length", b"%d" % len(body))]
    request_headers = [(b"Host", b"news.test"), (b"User-Agent", b"test")]
    moment = datetime(2025, 6, 2, 9, 30, 1, 250, tzinfo=UTC).timestamp()
    response = Response("https://news.test/a?b=c", moment, 200, headers, body, request_headers)
    return Capture(replace(response, **fields), revisit_of=revisit_of)


def write_all(folder, captures, together=False, **options):
    async def write():
        writer = WarcWriter(folder, **options)
        try:
            if together:
                return await asyncio.gather(*map(writer.write, captures), return_exceptions=True)
            return [await writer.write(each) for each in captures]
        finally:
            await writer.close()

    return asyncio.run(write())


def records(data):
    """(type, payload) of each record as warcio reads it, checking digests."""
    return [
        (record.rec_type, record.content_stream().read())
        for record in ArchiveIterator(io.BytesIO(data), check_digests="raise")
    ]


def bodies(path):
    data = path.read_bytes()
    gzip.decompress(data)  # stricter than warcio about the tail
    found = records(data)
    assert [kind for kind, _ in found] == ["warcinfo"] + ["response", "request"] * (len(found) // 2)
    return [payload for kind, payload in found if kind == "response"]


def reopen(path, data):
    """What a writer that died after writing `data` leaves behind."""
    path.unlink(missing_ok=True)
    Path(f"{path}.open").write_bytes(data)


def test_captures_come_back_and_pass_warcio_check(tmp_path):
    captures = [
        capture(),
        capture(b"", status=304),
        capture(b"\r\n\r\n" * 3, status=999, ip_address="::1", is_truncated=True),
        capture(os.urandom(300_000)),
    ]
    locations = write_all(tmp_path / "new" / "warc", captures)
    assert [read_capture(tmp_path / "new" / "warc", location) for location in locations] == captures
    (path,) = (tmp_path / "new" / "warc").iterdir()
    assert bodies(path) == [each.response.body for each in captures]
    assert records(path.read_bytes()[locations[2].offset :])[0] == ("response", captures[2].response.body)
    check = subprocess.run([sys.executable, "-m", "warcio.cli", "check", "-v", path], capture_output=True, check=True)
    assert check.stdout.count(b"digest pass") == 9


def revisits():
    first = capture()
    same, similar = (
        Revisit(first.response.url, first.response.fetched_at, is_identical) for is_identical in (True, False)
    )
    return [
        first,
        capture(b"", status=304, revisit_of=same),
        capture(revisit_of=same),
        capture(b"<p>News</p><p>Advert</p>", revisit_of=similar),
    ]


def test_a_revisit_names_the_earlier_response_and_holds_no_body(tmp_path):
    captures = revisits()
    locations = write_all(tmp_path, captures)
    assert [read_capture(tmp_path, at) for at in locations[1:]] == [
        replace(each, response=replace(each.response, body=b"")) for each in captures[1:]
    ]
    (path,) = tmp_path.iterdir()
    assert records(path.read_bytes())[3:] == [("revisit", b""), ("request", b"")] * 3
    first, *later = [record.rec_headers for record in ArchiveIterator(io.BytesIO(path.read_bytes()))][1::2]
    assert [(fields["WARC-Profile"], fields["WARC-Payload-Digest"]) for fields in later] == [
        ("http://netpreserve.org/warc/1.1/revisit/server-not-modified", None),
        ("http://netpreserve.org/warc/1.1/revisit/identical-payload-digest", first["WARC-Payload-Digest"]),
        ("urn:article-crawl:revisit:same-content", None),
    ]
    assert [fields["WARC-Truncated"] for fields in later] == [None, "length", None]
    assert {(fields["WARC-Refers-To-Target-URI"], fields["WARC-Refers-To-Date"]) for fields in later} == {
        (first["WARC-Target-URI"], first["WARC-Date"])
    }
    subprocess.run([sys.executable, "-m", "warcio.cli", "check", path], check=True)


def test_only_a_revisit_whose_head_fits_the_earlier_body_has_a_block():
    heads = [next(ArchiveIterator(io.BytesIO(capture_records(each)[0]))).http_headers for each in revisits()[1:]]
    assert [head and head.get_statuscode() for head in heads] == [None, "200", None]
    assert heads[1]["Content-Length"] == str(len(revisits()[0].response.body))


def test_a_revisit_with_a_304_in_its_block_is_still_read():
    fields = {
        "WARC-Profile": "http://netpreserve.org/warc/1.1/revisit/server-not-modified",
        "WARC-Refers-To-Target-URI": "http://news.test/",
        "WARC-Refers-To-Date": "1970-01-01T00:00:07Z",
    }
    old = warcs.record("revisit", "http://news.test/", b"HTTP/1.1 304 Not Modified\r\nETag: 1\r\n\r\n", fields=fields)
    read = parse_capture(old, capture_records(capture())[1])
    assert (read.response.status, read.response.headers) == (304, [(b"ETag", b"1")])
    assert read.revisit_of == Revisit("http://news.test/", 7, is_identical=True)


def test_a_revisit_keeps_only_the_status_of_a_huge_head():
    huge = capture(b"", status=304, headers=[(b"Link", b"\xff" * 200_000)], revisit_of=revisits()[1].revisit_of)
    pair = capture_records(huge)
    assert len(pair[0]) < 1000
    assert parse_capture(*pair).response.status == 304


@pytest.mark.parametrize("revisit_of", [None, *(each.revisit_of for each in revisits()[2:])])
def test_no_cookie_has_its_value_in_the_archive(revisit_of):
    received = [
        (b"Set-Cookie", b"id=secret; Path=/"),
        (b"set-cookie", b"secret; Path=/"),
        (b"Set-Cookie2", b"a=secret"),
    ]
    pair = capture_records(
        capture(headers=received, request_headers=[(b"Cookie", b"id=secret")], revisit_of=revisit_of)
    )
    assert b"secret" not in b"".join(pair)
    assert parse_capture(*pair).response.headers[0] == (b"X-Crawler-Set-Cookie", b"id")


def test_repair_drops_a_revisit_whose_request_is_torn(tmp_path):
    locations = write_all(tmp_path, revisits())
    (path,) = tmp_path.iterdir()
    data = path.read_bytes()
    reopen(path, data[:-5])
    repair(tmp_path)
    assert path.read_bytes() == data[: locations[-1].offset]


def test_no_capture_makes_no_file(tmp_path):
    write_all(tmp_path / "warc", [])
    repair(tmp_path / "warc")
    assert list(tmp_path.iterdir()) == []


def test_headers_agree_with_the_decoded_body_and_hold_no_password():
    sent = [(b"content-encoding", b"gzip"), (b"Transfer-Encoding", b"chunked"), (b"Content-Length", b"3")]
    secrets = [(b"Proxy-Authorization", b"Basic abc"), (b"authorization", b"Basic abc")]
    stored = parse_capture(*capture_records(capture(b"plain", headers=sent, request_headers=secrets))).response
    assert stored.headers == [*((b"X-Crawler-" + name, value) for name, value in sent), (b"Content-Length", b"5")]
    assert stored.request_headers == [(b"Host", b"news.test")]


def test_header_values_outside_ascii_keep_their_bytes():
    sent = [(b"Location", "/voilà".encode()), (b"Link", "/voilà\xa0".encode("latin-1")), (b"X-Empty", b"")]
    response, request = capture_records(capture(headers=sent, request_headers=sent))
    assert all(b"\r\n%b: %b\r\n" % header in response for header in sent)
    stored = parse_capture(response, request).response
    assert stored.headers[:-1] == stored.request_headers[1:] == sent


awkward = st.lists(st.sampled_from([b"\r", b"\n", b"\r\n\r\n", b" ", b":", b"WARC/1.1"]) | st.binary()).map(b"".join)


@given(st.lists(st.tuples(awkward, awkward), max_size=4), awkward, st.text("\r\n /?#é\udc80a"))
def test_crawled_text_cannot_break_a_record(headers, body, path):
    pair = capture_records(capture(body, url=f"http://news.test/{path}", headers=headers, request_headers=headers))
    assert records(b"".join(pair)) == [("response", body), ("request", b"")]
    stored = parse_capture(*pair).response
    assert (stored.body, len(stored.headers)) == (body, len(headers) + 1)


def test_files_rotate(tmp_path):
    captures = [capture(os.urandom(10_000)) for _ in range(10)]
    locations = write_all(tmp_path, captures, together=True, max_size=30_000)
    assert [read_capture(tmp_path, location) for location in locations] == captures
    assert [len(bodies(path)) for path in sorted(tmp_path.iterdir())] == [3, 3, 3, 1]


def test_a_write_returns_after_its_sync_and_waiting_writes_share_one(tmp_path, monkeypatch):
    synced_sizes, fsync = [], os.fsync

    def slow_fsync(descriptor):
        time.sleep(0.05)
        fsync(descriptor)
        synced_sizes.extend(path.stat().st_size for path in tmp_path.iterdir())

    async def write_one(writer):
        location = await writer.write(capture())
        assert synced_sizes[-1] > location.offset

    async def write():
        writer = WarcWriter(tmp_path)
        await asyncio.gather(*(write_one(writer) for _ in range(50)))
        await writer.close()

    monkeypatch.setattr(os, "fsync", slow_fsync)
    asyncio.run(write())
    assert len(synced_sizes) < 25


def test_closing_finishes_the_waiting_writes_but_not_a_cancelled_one(tmp_path):
    async def write():
        writer = WarcWriter(tmp_path)
        writes = [asyncio.create_task(writer.write(capture(body))) for body in (b"one", b"two", b"three")]
        await asyncio.sleep(0)
        writes[1].cancel()
        await writer.close()

    asyncio.run(write())
    assert [bodies(path) for path in tmp_path.glob("*.gz")] == [[b"one", b"three"]]


def test_a_bad_capture_fails_alone(tmp_path):
    first, error, last = write_all(tmp_path, [capture(), capture(url="http://["), capture()], together=True)
    assert isinstance(error, ValueError)
    assert read_capture(tmp_path, first) == read_capture(tmp_path, last) == capture()


def test_a_live_file_can_be_read_and_is_not_repaired(tmp_path):
    async def write():
        writer = WarcWriter(tmp_path)
        location = await writer.write(capture())
        repair(tmp_path)
        assert [path.name for path in tmp_path.iterdir()] == [location.file + ".open"]
        assert read_capture(tmp_path, location) == capture()
        await writer.close()
        with pytest.raises(StorageError, match="closed"):
            await writer.write(capture())

    asyncio.run(write())


def test_a_write_that_runs_out_of_room_leaves_a_valid_file(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(StorageError, match="Cannot write the archive"):
            write_all(tmp_path, [capture(b"kept"), capture(os.urandom(2**21))])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [bodies(path) for path in tmp_path.glob("*.gz")] == [[b"kept"]]


def test_a_full_disk_is_named_and_writing_resumes_once_there_is_room(tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async def write():
        writer = WarcWriter(tmp_path)
        await writer.write(capture(b"before"))
        with monkeypatch.context() as patch, pytest.raises(StorageError, match="the disk is full"):
            patch.setattr(os, "fsync", no_space)
            await writer.write(capture(b"refused"))
        await writer.write(capture(b"after"))
        await writer.close()

    asyncio.run(write())
    repair(tmp_path)
    assert [bodies(path) for path in sorted(tmp_path.iterdir())] == [[b"before"], [b"after"]]


@pytest.mark.parametrize(("offset", "cause"), [(0, "not a response"), (5, "damaged"), (10**6, "ends too soon")])
def test_a_wrong_location_is_a_storage_error(tmp_path, offset, cause):
    (location,) = write_all(tmp_path, [capture()])
    with pytest.raises(StorageError, match=cause):
        read_capture(tmp_path, replace(location, offset=offset))


def test_a_missing_file_is_a_storage_error(tmp_path):
    with pytest.raises(StorageError, match=r"gone\.warc\.gz: No such file"):
        read_capture(tmp_path, Location("gone.warc.gz", 0))


@pytest.mark.parametrize("filler", [b"", bytes(64)], ids=["cut", "zero-filled"])
def test_repair_of_a_file_torn_at_every_offset(tmp_path, monkeypatch, filler):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    locations = write_all(tmp_path, [capture(b"one"), capture(b"two")])
    path = tmp_path / locations[0].file
    data = path.read_bytes()
    ends = [0, *(location.offset for location in locations), len(data)]
    for length in range(len(data) + 1):
        torn = data[:length] + filler
        reopen(path, torn)
        repair(tmp_path)
        whole = max(end for end in ends if torn.startswith(data[:end]))
        assert {each: each.read_bytes() for each in tmp_path.iterdir()} == ({path: data[:whole]} if whole else {})


def test_repair_is_not_misled_by_an_archive_inside_a_body(tmp_path):
    (inner,) = write_all(tmp_path / "inner", [capture()])
    first, second = write_all(tmp_path, [capture(), capture(os.urandom(5000))])
    path = tmp_path / first.file
    reopen(path, path.read_bytes()[: second.offset + 1000] + (tmp_path / "inner" / inner.file).read_bytes())
    repair(tmp_path)
    assert path.stat().st_size == second.offset


def test_repair_reads_only_the_tail_of_a_huge_file(tmp_path):
    path, hole = tmp_path / "huge.warc.gz", 2**30 - 5  # the checkpoint straddles two search windows
    entry = members.as_checkpoint(b"".join(map(members.compress, capture_records(capture()))), path.name, hole)
    with Path(f"{path}.open").open("wb") as file:
        file.seek(hole)
        file.write(entry + entry[:100])
    repair(tmp_path)
    assert path.stat().st_size == hole + len(entry)


WRITER = """
import asyncio, itertools, os, random, sys, time
from pathlib import Path
from article_crawl.core.responses import Response
from article_crawl.store.warc import Capture, WarcWriter, repair

async def keep_writing(writer, numbers):
    for number in numbers:
        body = random.Random(number).randbytes(50_000)
        location = await writer.write(Capture(Response("http://news.test/", time.time(), 200, [], body)))
        os.write(1, f"{number} {location.file} {location.offset}\\n".encode())

async def main(folder):
    repair(folder)
    writer, numbers = WarcWriter(folder, max_size=500_000), itertools.count()
    await asyncio.gather(*(keep_writing(writer, numbers) for _ in range(4)))

asyncio.run(main(Path(sys.argv[1])))
"""


def test_every_acknowledged_capture_survives_sigkill(tmp_path):
    moments, acknowledged = random.Random(1), []
    for _ in range(8):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE, text=True) as writer:
            try:
                acknowledged.append(writer.stdout.readline())
                repair(tmp_path)  # must not disturb the live writer
                time.sleep(moments.uniform(0, 0.03))
                assert writer.poll() is None
            finally:
                writer.kill()
            acknowledged += writer.stdout
    repair(tmp_path)
    for path in tmp_path.iterdir():
        assert path.name.endswith(".warc.gz")
        bodies(path)
    for number, file, offset in map(str.split, acknowledged):
        assert read_capture(tmp_path, Location(file, int(offset))).response.body == random.Random(
            int(number)
        ).randbytes(50_000)
