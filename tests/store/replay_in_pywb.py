"""Real pywb replays a recrawled folder, and serves `web_archive`. `make replay` installs pywb and runs this."""

import gzip
import itertools
import os
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from warcio.archiveiterator import ArchiveIterator
from warcio.timeutils import iso_date_to_timestamp

from article_crawl.demo import Reply
from tests.sources.web_archive.test_web_archive import SITE, by_path, captured, history, split_story
from tests.sources.web_archive.test_web_archive import path as story_path
from tests.support import split
from tests.support.shells import script_site, story_data
from tests.support.sites import HTML, article, page, routes, stories
from tests.support.user import wait_until
from tests.support.warcs import gzipped, response
from tests.support.web_archives import Wayback, command

EDITIONS = (0, 0, 1, 1, 0, 0)  # of the edited stories, in each run
ADDED = ("", "The mayor has since denied all of this, and the council has withdrawn the figures that it first gave.")


@contextmanager
def pywb(folder, files, name="news"):
    programs = Path(os.environ["PYWB_BIN"]).absolute()
    for words in (["init", name], ["add", name, *files]):
        subprocess.run([programs / "wb-manager", *words], cwd=folder, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([programs / "wayback", "-b", "127.0.0.1", "-p", str(port)], cwd=folder) as process:
        try:
            wait_until(is_listening, pause=0.1)
            yield f"http://127.0.0.1:{port}/{name}"
        finally:
            process.kill()


def captures(files):
    """The URL, time and kind of each."""
    for path in files:
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                if record.rec_type in ("response", "revisit"):
                    fields = record.rec_headers
                    kind = (fields["WARC-Profile"] or "response").replace(":", "/").rpartition("/")[2]
                    yield fields["WARC-Target-URI"], iso_date_to_timestamp(fields["WARC-Date"]), kind


def site(edition, adverts):
    def story(number, advert=""):
        return Reply(200, HTML, article(number, extra=f"<p>{ADDED[edition]}</p>").body + advert.encode())

    def tagged(request):
        tag = f'"{edition}"'
        return (
            Reply(304) if request.headers["If-None-Match"] == tag else Reply(200, HTML | {"ETag": tag}, story(1).body)
        )

    table = {
        "/tagged": tagged,
        "/identical": story(2),
        "/restless": lambda request: story(3, f"<footer>{'Buy now. ' * next(adverts)}</footer>"),
    }
    built = {"/api/story/4": story_data(4, paragraphs=[*stories()[4].paragraphs, ADDED[edition]])}
    return routes({"/": page(*table, "/story/4")} | table | script_site(4) | built)


def test_every_capture_replays_as_the_page_was_at_its_time(user, serve):
    adverts = itertools.cycle([30, 1, 2, 60])  # so that a later body is once shorter and once longer
    server, edition_of = serve(site(0, adverts)), {}
    for run, edition in enumerate(EDITIONS):
        server.app = site(edition, adverts)
        time.sleep(1)  # replay tells captures apart by the second
        user.recrawl(rules=".*\t1\n") if run else user.crawl(server.url)
        edition_of = dict.fromkeys((user.crawl_dir / "warc").iterdir(), edition) | edition_of
    assert [record["version"] for record in user.articles()] == [3] * 4

    numbers, kinds, wrong = {"/tagged": 1, "/identical": 2, "/restless": 3, "/story/4": 4}, Counter(), []
    with pywb(user.folder, list(edition_of)) as archive:
        for file, edition in edition_of.items():
            for url, moment, kind in captures([file]):
                if not (number := numbers.get(path := url.removeprefix(server.url))):
                    continue
                kinds[path, kind] += 1
                for mode in ("id_", "mp_"):  # as stored, and rewritten for a browser
                    replayed = requests.get(f"{archive}/{moment}{mode}/{url}", timeout=30)
                    text = replayed.text.replace("&#x27;", "'")
                    is_whole = all(paragraph in text for paragraph in stories()[number].paragraphs)
                    has_end = mode != "id_" or text.endswith(("</article>", "</footer>", "</html>"))
                    is_page = replayed.status_code == 200 and "text/html" in replayed.headers["Content-Type"]
                    if not (is_page and is_whole and has_end and (ADDED[1] in text) == edition):
                        wrong.append((path, kind, mode, replayed.status_code))
    assert wrong == []
    assert kinds == {(path, "response"): 3 for path in numbers} | {
        ("/tagged", "server-not-modified"): 3,
        ("/identical", "identical-payload-digest"): 3,
        ("/restless", "same-content"): 3,
        ("/story/4", "same-content"): 3,
    }


@pytest.mark.parametrize("redirects", [False, True])
def test_web_archive_collects_from_a_real_replay(user, serve, redirects):
    """pywb has no index like the Wayback Machine's, so an imitation answers that, and passes the rest on."""
    whole = [captured(0, f"{year}0601", edited=year == 2022) for year in (2021, 2022, 2023)]
    whole += split_story(20, "20250101")[:1] + split_story(20, "20250301")[1:]
    packed, error, absent = captured(1), captured(2), captured(3)
    date = {"date": "2021-01-01T12:00:00Z"}
    odd = [
        response(packed.url, gzip.compress(packed.body), headers={"Content-Encoding": "gzip"}, **date),
        response(error.url, error.body, "503 Service Unavailable", **date),
    ]
    (file := user.folder / "site.warc.gz").write_bytes(gzipped([each.record for each in whole] + odd))
    (user.folder / "config.yaml").write_text(f"redirect_to_exact: {str(redirects).lower()}\n")
    with pywb(user.folder, [file], "web") as address:
        archive = Wayback([*whole, packed, error, absent])

        def pass_on(request):
            reply = requests.get(address + request.path[4:], allow_redirects=False, stream=True, timeout=30)
            own = ("transfer-encoding", "content-length", "connection")
            headers = {name: value for name, value in reply.headers.items() if name.lower() not in own}
            return Reply(reply.status_code, headers, reply.raw.read())

        archive.replay = pass_on
        output = user.run(*command(serve(archive), SITE, versions=1))
    found = by_path(user.articles())
    assert sorted(found) == [story_path(number) for number in (0, 1, 20)]
    assert history(user, SITE + story_path(0)) == [(2021, False), (2022, True), (2023, False)]
    assert found[story_path(1)]["fetched_at"] == "2021-01-01T12:00:00+00:00"
    assert all(text in found[story_path(20)]["text"] for text in split.paragraphs(20))
    assert "3 with an article, 2 with other pages, 2 with no usable capture" in output
