import http.client
import itertools
import socket
import ssl
import threading
from contextlib import closing

import pytest
import requests
import trustme

from article_crawl.demo import Reply
from tests.support.server import Server


def echo(request):
    return Reply(200, {"X-Agent": request.headers["user-agent"] or ""}, (request.origin + request.path).encode())


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port))


def test_one_connection_serves_many_requests_and_each_is_logged():
    with Server(echo) as server, connect(server) as client:
        for path in ("/a?b=c", "//d"):
            client.request("GET", path, headers={"User-Agent": "test"})
            response = client.getresponse()
            assert response.read().decode() == server.url + path
            assert response.headers["X-Agent"] == "test"
            assert not response.will_close
        first, second = server.log
    assert (first.path, first.status, first.headers["User-Agent"]) == ("/a?b=c", 200, "test")
    assert first.start <= first.end <= second.start <= second.end


def test_a_request_is_logged_before_it_is_answered():
    arrived, release = threading.Event(), threading.Event()

    def slow(request):
        arrived.set()
        release.wait()
        return Reply(204)

    with Server(slow) as server, connect(server) as client:
        client.request("GET", "/slow")
        arrived.wait()
        assert [(entry.path, entry.status, entry.end) for entry in server.log] == [("/slow", None, None)]
        release.set()
        assert client.getresponse().status == 204


def test_an_iterator_is_sent_in_chunks():
    with Server(lambda request: Reply(body=iter([b"one", b"", b"two"]))) as server:
        response = requests.get(server.url)
    assert (response.content, response.headers["Transfer-Encoding"]) == (b"onetwo", "chunked")


def test_a_body_shorter_than_its_stated_length_ends_the_connection():
    with Server(lambda request: Reply(200, {"Content-Length": "99"}, b"short")) as server, connect(server) as client:
        client.request("GET", "/")
        with pytest.raises(http.client.IncompleteRead):
            client.getresponse().read()


def test_a_client_may_walk_away_from_an_endless_body(capfd):
    before = set(threading.enumerate())
    with Server(lambda request: Reply(body=itertools.repeat(b"x" * 4096))) as server, connect(server) as client:
        client.request("GET", "/")
        assert client.getresponse().read(10) == b"x" * 10
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert server.log[0].end is not None
    assert capfd.readouterr().err == ""


def test_leaving_the_block_closes_kept_connections():
    with Server(echo) as server:
        client = http.client.HTTPConnection("127.0.0.1", server.port)
        client.request("GET", "/")
        client.getresponse().read()
    with closing(client):
        assert client.sock.recv(1) == b""


def test_https_is_served_while_another_client_stays_silent():
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with (
        Server(echo, ssl_context=context) as server,
        socket.create_connection(("127.0.0.1", server.port)),
        authority.cert_pem.tempfile() as trusted,
    ):
        assert requests.get(server.url + "/a", verify=trusted).text == f"https://127.0.0.1:{server.port}/a"
