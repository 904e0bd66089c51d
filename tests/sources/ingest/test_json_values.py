import gzip
import io
import json

import pytest

from article_crawl.sources.ingest.json_values import JsonValues
from article_crawl.sources.ingest.unpacking import TEXT_GRACE, Damage, unpack

OBJECTS = [{"id": number, "text": "é😀 " * (number % 50), "more": [{"a": None}]} for number in range(700)]


def read(data, limit=10_000):
    """The objects, and the complaints with their lines."""
    objects, bad = [], []
    try:
        for line, value in JsonValues(unpack(io.BytesIO(data), len(data), TEXT_GRACE), limit).read():
            objects.append(value) if isinstance(value, dict) else bad.append(f"line {line}: {value}")
    except Damage as damage:
        bad.append(str(damage))
    return objects, bad


@pytest.mark.parametrize(
    "text",
    [
        "\r\n".join(map(json.dumps, OBJECTS)),
        "".join(json.dumps(each, indent=2, ensure_ascii=False) for each in OBJECTS),
        json.dumps(OBJECTS[:9]) + "\n" + json.dumps(OBJECTS[9:]),
        f"window.YTD.tweets.part0 = {json.dumps(OBJECTS, indent=2)};",
    ],
)
def test_every_layout_gives_the_same_objects(text):
    assert read(text.encode()) == read(gzip.compress(text.encode("utf-16"))) == (OBJECTS, [])


def test_a_bad_object_costs_only_itself():
    indented = json.dumps(OBJECTS, indent=2).replace('"id": 600,', '"id": 600').encode()
    assert read(indented) == (OBJECTS[:600] + OBJECTS[601:], ["line 5402: it is not valid JSON"])
    lines = [b'{"a": [', b'{"b": 1}', b'{"c": "\xff"}', b'{"d": "%s"}' % (b"x" * 200_000), b"Oops", b'{"e": 1}']
    causes = ["not valid JSON", "not UTF-8", "longer than DOWNLOAD_MAXSIZE", "not valid JSON"]
    bad = [f"line {line}: it is {cause}" for line, cause in zip((1, 3, 4, 5), causes, strict=True)]
    assert read(b"\n".join(lines)) == ([{"b": 1}, {"e": 1}], bad)


def test_a_cut_or_senseless_file_says_so():
    assert read(b'[{"a": 1},\n') == ([{"a": 1}], ["line 2: the file ends too soon"])
    objects, bad = read(gzip.compress("".join(f"{json.dumps(each)}\n" for each in OBJECTS).encode())[:-8])
    assert (objects, bad) == (OBJECTS, ["line 701: the file ends too soon"])
    assert "compression bomb" in read(gzip.compress(b"\n" * 2**24) * 300)[1][-1]
    assert "in a row" in read(b"[" * 10**6)[1][-1]
