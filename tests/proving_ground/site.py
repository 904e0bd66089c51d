"""What every site of the proving ground has: known articles, a log of requests, and ways to change or break it."""

import mimetypes
import subprocess
import tempfile
import zlib
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from article_crawl.demo import Reply
from tests.proving_ground.content import Writer
from tests.support.server import Server

HERE = Path(__file__).parent
NOT_FOUND = Reply(404, {"Content-Type": "text/html"}, b"<title>Not Found</title><h1>Not Found</h1>")


class Site:
    """Built and served on 127.0.0.1 inside a `with` block. `articles` is always what is live, oldest first.

    A subclass starts its software in `_start`, publishes in `_save` and `_remove`, and answers in `_answer`.
    """

    main_page = None  # one that may count as an article, and changes with the others

    def __init__(self, count, port=0):
        self._writer = Writer()
        self._port = port
        self._faults = {}
        self.articles = self._writer.archive(count)

    def __enter__(self):
        with ExitStack() as self._running:
            self.folder = Path(self._running.enter_context(tempfile.TemporaryDirectory(prefix="ground-")))
            self.server = self._running.enter_context(Server(self._front, port=self._port))
            self.url, self.log = self.server.url, self.server.log
            self._start()
            self._save(self.articles)
            self._running = self._running.pop_all()
        return self

    def __exit__(self, *exception):
        self._running.close()

    def add(self, published=None):
        article = self._writer.article(published or datetime.now(UTC).replace(microsecond=0))
        self.articles = sorted([*self.articles, article], key=lambda article: article.published)
        self._save([article])
        return article

    def edit(self, article, paragraph=-1):
        """Rewrites one paragraph."""
        article.paragraphs[paragraph] = self._writer.paragraph()
        self._save([article])

    def delete(self, article):
        self.articles.remove(article)
        self._remove(article)

    @contextmanager
    def failing(self, *urls, status=500):
        """Inside the block these URLs or paths, each with its query, get an error page."""
        reply = Reply(status, {"Content-Type": "text/html"}, f"<title>Error</title><h1>Error {status}</h1>".encode())
        before = self._faults
        self._faults = before | {unquote(url.removeprefix(self.url)): reply for url in urls}
        try:
            yield
        finally:
            self._faults = before

    def _front(self, request):
        return self._faults.get(unquote(request.path)) or self._answer(request)

    def _start(self):
        raise NotImplementedError

    def _save(self, articles):
        """Publishes new or edited articles, and sets their `url`."""
        raise NotImplementedError

    def _remove(self, article):
        raise NotImplementedError

    def _answer(self, request):
        raise NotImplementedError


def installed(path):
    """A file or folder of the software that make has unpacked."""
    found = HERE.parent.parent / "build" / "proving-ground" / path
    assert found.exists(), f"{found} is missing: run `make proving-ground-programs`."
    return found.resolve()


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def static_file(root, request):
    """The answer of a plain web server, or None where it has no such file."""
    file = (root / unquote(urlsplit(request.path).path).lstrip("/")).resolve()
    if file.is_dir():
        file /= "index.html"
    if not (file.is_relative_to(root.resolve()) and file.is_file()):
        return None
    body = file.read_bytes()
    headers = {"ETag": f'"{zlib.crc32(body):x}"'}
    if request.headers["If-None-Match"] == headers["ETag"]:
        return Reply(304, headers)
    return Reply(200, headers | {"Content-Type": mimetypes.guess_type(file)[0] or "application/octet-stream"}, body)
