"""A site that `php -S` serves, behind a page cache."""

import json
import os
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection

from article_crawl.demo import Reply
from tests.proving_ground.site import HERE, Site, run
from tests.support.user import wait_until

SCRIPTS = HERE / "php"
# Whatever an application's settings say, PHP has no way to send mail or to call another host.
PHP = [
    *("php", "-d", "allow_url_fopen=0", "-d"),
    "disable_functions=mail,fsockopen,pfsockopen,stream_socket_client,socket_connect,curl_exec,curl_multi_exec",
]
_OF_ONE_CONNECTION = {"connection", "content-length", "transfer-encoding", "host"}
_PERSONAL = ("Cookie", "If-None-Match", "If-Modified-Since")


class PhpSite(Site):
    """`script` reads a change as JSON, makes it through the application's own functions, and prints the URLs."""

    script: str

    def __init__(self, count, port=0):
        super().__init__(count, port)
        self._cache = {}
        self._environment = dict(os.environ)

    def _serve(self, root, router):
        log = self.folder / "php.log"
        options = ["-d", "opcache.validate_timestamps=0", "-d", f"session.save_path={self.folder}"]
        php = self._launch(log, *PHP, *options, "-S", "127.0.0.1:0", "-t", root, SCRIPTS / router)
        self._php_port = int(self._wait_for(php, log, r"127\.0\.0\.1:(\d+)\) started")[1])

    def _launch(self, log, *command):
        with log.open("w") as file:
            process = subprocess.Popen(command, stdout=file, stderr=file, cwd=self.folder, env=self._environment)
        self._running.callback(process.wait)
        self._running.callback(process.kill)
        return process

    def _wait_for(self, process, log, pattern):
        wait_until(lambda: process.poll() is not None or re.search(pattern, log.read_text()), pause=0.02)
        assert process.poll() is None, log.read_text()
        return re.search(pattern, log.read_text())

    def _php(self, *words, **options):
        return run(*PHP, *words, cwd=self.folder, env=self._environment, **options)

    def _change(self, **change):
        printed = self._php(SCRIPTS / self.script, input=json.dumps(change))
        self._cache.clear()
        return json.loads(printed)

    def _save(self, articles):
        urls = self._change(save=[self._source(article) for article in articles])
        for article, url in zip(articles, urls, strict=True):
            article.url = url

    def _remove(self, article):
        self._change(delete=[article.as_json()])

    def _source(self, article):
        """What `script` needs to publish it."""
        raise NotImplementedError

    def _answer(self, request):
        """The cache makes a second crawl cheap. Every request is in the log all the same."""
        key = (request.path, request.headers["Accept-Encoding"], *(request.headers[name] for name in _PERSONAL))
        reply = self._cache.get(key) or self._ask_php(request)
        if reply.status == 200:
            self._cache[key] = reply
        return reply

    def _ask_php(self, request):
        with closing(HTTPConnection("127.0.0.1", self._php_port)) as connection:
            connection.request("GET", request.path, headers=dict(request.headers))
            answer = connection.getresponse()
            headers = [(name, value) for name, value in answer.getheaders() if name.lower() not in _OF_ONE_CONNECTION]
            return Reply(answer.status, headers, answer.read())
