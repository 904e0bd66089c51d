"""Makes the sample of a new stored format, once, before its release: python -m tests.support.format_sample FOLDER

The work is done in FOLDER, which must be new. Its path ends up in the sample, as the name of a URL list.
"""

import gzip
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

from article_crawl import open_collection
from article_crawl.demo import NewsSite
from article_crawl.store import migrations
from tests.support.postgres import Postgres, programs
from tests.support.server import Server
from tests.support.sites import article, page, routes
from tests.support.user import User, site_command

SAMPLES = Path(__file__).parent.parent / "formats"
GAZETTE, HERALD, ELSEWHERE = "http://gazette.example", "http://herald.example", "http://elsewhere.example"
TWEET = {"id": "1400000000000000000", "text": "The sea wall held, café too", "author": {"username": "harbour_office"}}


def as_proxy(apps):
    """Lets the sample name its hosts without the port of a server."""

    def app(request):
        origin = next(origin for origin in apps if request.path.startswith(f"{origin}/"))
        return apps[origin](replace(request, path=request.path.removeprefix(origin), origin=origin))

    return app


def contents(user):
    """What a user can get out of a collection."""
    url = user.environment.get("ARTICLE_CRAWL_CRAWL_DATABASE_URL")
    with open_collection(user.crawl_dir, database_url=url) as collection:
        records = list(collection.records(all_pages=True))
        versions = {each["url"]: collection.versions(each["url"]) for each in records if each["version"] > 1}
        words = {word: [each["url"] for each in collection.records(word)] for word in ("zeppelin", "cafe", "council")}
    with user.store() as store:
        pages = [store.pages.get(number) for (number,) in user.sql("SELECT id FROM pages ORDER BY id")]
        outcomes = {each.url: each.outcome.label for each in pages}
    return {"records": records, "versions": versions, "searches": words, "outcomes": outcomes}


def _fill(user):
    """A site with each kind of change, a URL list, a tweet, and a site whose crawl is killed."""
    site, asked, gate = NewsSite(12), threading.Event(), threading.Event()

    def never_answer(request):
        asked.set()
        gate.wait(60)
        return article(2)

    herald = routes({"/": page("/1", "/2", "/3"), "/1": article(1), "/2": never_answer})
    apps = {GAZETTE: site, HERALD: herald, ELSEWHERE: routes({"/%E6%BD%AE": article(4, extra="<p>潮 Tide</p>")})}
    with Server(as_proxy(apps)) as proxy:
        user.environment["http_proxy"] = proxy.url
        user.crawl(GAZETTE)
        gone, moved, edited = site.stories[0], site.stories[5], site.stories[-1]
        site.remove(gone.path)
        site.edit(moved.path, path="/news/moved-here")
        site.edit(edited.path, text=f"{edited.text}\n\nCorrection: it was a zeppelin.")
        user.recrawl(rules="http://.* 0.001\n")
        user.write_rules("")
        (user.folder / "list.txt").write_text(f"{ELSEWHERE}/潮\n{ELSEWHERE}/lost\n")
        user.run("crawl", "urls", "-a", "file=list.txt", "-a", "term=tide")
        (user.folder / "tweets.jsonl").write_text(json.dumps(TWEET))
        user.run("ingest", "tweets.jsonl")
        crawl = user.start(*site_command(HERALD), settings={"DOWNLOAD_DELAY": 1})
        assert asked.wait(60)
        crawl.kill()
        crawl.wait()
        gate.set()


def _dump(user):
    with Postgres() as server, server.database() as url:
        user.run("migrate", url)
        dump = subprocess.check_output([programs() / "pg_dump", "--no-owner", "--inserts", url])
    return b"\n".join(line for line in dump.split(b"\n") if not line.startswith((b"\\restrict", b"\\unrestrict")))


def main(folder):
    sample = SAMPLES / str(len(migrations.STEPS))
    sample.mkdir()
    with User(folder) as user:
        _fill(user)
        shutil.make_archive(str(sample / "crawl-data"), "zip", user.crawl_dir)
        (sample / "contents.json").write_text(json.dumps(contents(user), indent=1, ensure_ascii=False) + "\n")
        (sample / "postgresql.sql.gz").write_bytes(gzip.compress(_dump(user), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
