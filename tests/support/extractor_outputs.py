"""What the extractor makes of the sample pages. To record it: python -m tests.support.extractor_outputs"""

import json
import sys
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b
from pathlib import Path

from article_crawl.demo import NewsSite, Request, pages
from article_crawl.extraction.reading import Download, read_html
from article_crawl.extraction.version import EXTRACTOR_VERSION
from tests.support.sites import html_paths

FOLDER = Path(__file__).parent.parent / "extraction"
RECORDED = FOLDER / "outputs.json"
ORIGIN, FETCHED_AT = "http://gazette.example", 1_800_000_000
CHURN = b"<p>Updated 3 minutes ago</p><p>1,234 views</p><p>It rained. Ref: 9f86d081884c7d659a2f17</p>"


def samples():
    for line in (FOLDER / "pages.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        body, fetched_at = (
            case["html"].encode(case.get("encoding", "utf-8")),
            datetime.fromisoformat(case["fetched_at"]),
        )
        yield case["id"], Download(body, case["url"], case.get("content_type"), fetched_at.timestamp())
    site = NewsSite(12)
    for path in sorted(html_paths(site) | {pages.print_path(site.stories[0])}):
        body = site(Request(path, origin=ORIGIN)).body
        yield path, Download(body, ORIGIN + path, None, FETCHED_AT)
    story = site.stories[0]
    churned = site(Request(story.path, origin=ORIGIN)).body.replace(b"</p>", b"</p>" + CHURN, 3)
    yield "clocks and counters", Download(churned, ORIGIN + story.path, None, FETCHED_AT)


def outputs():
    """A digest of each page's output, by its name and a digest of the page, so that an altered sample is a new one."""
    found = {}
    for name, download in samples():
        reading = read_html(download)
        output = replace(reading.document, extractor=0), reading.signature
        found[f"{name} {_digest(download.body)}"] = _digest(repr(output).encode())
    return found


def changed(recorded, present):
    return sorted(name for name, digest in present.items() if recorded.get(name, digest) != digest)


def _digest(data):
    return blake2b(data, digest_size=6).hexdigest()


if __name__ == "__main__":
    before, now = json.loads(RECORDED.read_bytes()), outputs()
    if before["version"] == EXTRACTOR_VERSION and (names := changed(before["outputs"], now)):
        sys.exit(f"Raise EXTRACTOR_VERSION first: the output has changed for {', '.join(names)}.")
    RECORDED.write_text(json.dumps({"version": EXTRACTOR_VERSION, "outputs": now}, indent=1) + "\n")
