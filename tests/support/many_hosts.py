"""Thousands of servers on loopback addresses, which count their connections and never close one first."""

import resource
import selectors
import socket
import ssl
import threading
import time
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

import trustme

_PAGE = b"<html><title>News</title><p>The ferry returns on Monday.</p></html>"


class ManyHosts:
    """`/to/N` redirects to host N, and `/slow` takes a while. Each host is also a proxy that plays any site itself."""

    def __init__(self, count, schemes=("http",)):
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
        self.connections = Counter()  # by the host's number
        self._schemes = schemes
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        trustme.CA().issue_cert("news.test").configure_cert(self._tls)
        self._listeners = [socket.create_server((f"127.1.{n // 250}.{n % 250 + 1}", 0)) for n in range(count)]
        self._ended = threading.Event()
        self._accepting = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self):
        self._accepting.start()
        return self

    def __exit__(self, *exception):
        self._ended.set()
        self._accepting.join()
        for listener in self._listeners:
            listener.close()

    def url(self, number, path="/"):
        address, port = self._listeners[number].getsockname()
        return f"{self._schemes[number % len(self._schemes)]}://{address}:{port}{path}"

    def _accept(self):
        with selectors.DefaultSelector() as selector:
            for number, listener in enumerate(self._listeners):
                selector.register(listener, selectors.EVENT_READ, number)
            while not self._ended.is_set():
                for key, _ in selector.select(0.05):
                    self.connections[key.data] += 1
                    arguments = (key.fileobj.accept()[0], self.url(key.data).startswith("https"))
                    threading.Thread(target=self._serve, args=arguments, daemon=True).start()

    def _serve(self, connection, is_secure):
        with suppress(OSError), self._tls.wrap_socket(connection, True) if is_secure else connection as connection:
            while request := connection.recv(2**16):
                method, target, _ = request.decode().split(maxsplit=2)
                if method == "CONNECT":
                    connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                    self._serve(connection, is_secure=True)
                    return
                connection.sendall(self._answer(urlsplit(target).path))
            if is_secure:
                self._ended.wait()  # like a server that has lost the connection, it ignores the end of TLS

    def _answer(self, path):
        if path == "/slow":
            time.sleep(0.5)
        status = "404 Not Found" if path == "/robots.txt" else "200 OK"
        if path.startswith("/to/"):
            status = f"301 Moved\r\nLocation: {self.url(int(path[4:]))}"
        return f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: {len(_PAGE)}\r\n\r\n".encode() + _PAGE
