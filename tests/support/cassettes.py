"""Replays a betamax cassette through Scrapy. `python -m tests.support.cassettes` records it again."""

from pathlib import Path

import requests
from betamax import Betamax
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

CASSETTE = Path(__file__).parent.parent / "crawls" / "cassettes" / "news_site.json"
ORIGIN = "http://127.0.0.1:8471"
STORIES = 8


def session_with_cassette(record):
    session = requests.Session()
    recorder = Betamax(session, cassette_library_dir=CASSETTE.parent)
    recorder.use_cassette(CASSETTE.stem, record=record, preserve_exact_body_bytes=True)
    return session, recorder


class ReplayHandler(BaseDownloadHandler):
    def __init__(self, crawler):
        super().__init__(crawler)
        self.session, recorder = session_with_cassette("none")
        recorder.start()

    async def download_request(self, request):
        answer = self.session.get(request.url, allow_redirects=False)
        headers = {name: value for name, value in answer.headers.items() if name.lower() != "content-encoding"}
        return Response(request.url, answer.status_code, headers, answer.content)


def record():
    from tempfile import TemporaryDirectory

    from article_crawl.demo import NewsSite
    from tests.support.server import Server
    from tests.support.user import User

    CASSETTE.unlink(missing_ok=True)
    with Server(NewsSite(STORIES), port=int(ORIGIN.rpartition(":")[2])) as server:
        with TemporaryDirectory() as folder, User(Path(folder)) as user:
            user.crawl(ORIGIN)
        session, recorder = session_with_cassette("all")
        with recorder:
            for path in sorted({entry.path for entry in server.log}):
                session.get(ORIGIN + path, allow_redirects=False)


if __name__ == "__main__":
    record()
