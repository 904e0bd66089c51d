"""A small threaded HTTP/1.1 server that logs what its clients did."""

import socket
import socketserver
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from article_crawl.demo import Reply, Request


@dataclass(slots=True)
class LogEntry:
    """One request. `status` and `end` are None until they are known."""

    start: float
    path: str
    headers: Message
    status: int | None = None
    end: float | None = None


App = Callable[[Request], Reply]


class Server:
    """Serves `app` inside a `with` block. An app that raises ConnectionError hangs up without an answer.

    A reply's headers may be a list of pairs. Its body may be an iterator, which is sent piece by piece: chunked, unless
    the headers state a Content-Length.
    """

    def __init__(
        self, app: App, host: str = "127.0.0.1", port: int = 0, ssl_context: ssl.SSLContext | None = None
    ) -> None:
        self.app = app
        self.log: list[LogEntry] = []
        self.scheme = "https" if ssl_context else "http"
        self._listener = _Listener(self, host, port, ssl_context)
        self.port: int = self._listener.server_address[1]
        self.url = f"{self.scheme}://{f'[{host}]' if ':' in host else host}:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()
        for connection in list(self._listener.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, owner: Server, host: str, port: int, ssl_context: ssl.SSLContext | None) -> None:
        self.owner = owner
        self.ssl_context = ssl_context
        self.connections: set[socket.socket] = set()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        if self.ssl_context:
            # The first read shakes hands in the connection's own thread, so a silent client holds up no other.
            connection = self.ssl_context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self.connections.add(connection)
        return connection, address

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with suppress(ConnectionError, ssl.SSLError):
                super().finish_request(request, client_address)
        finally:
            self.connections.discard(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def do_GET(self) -> None:
        owner = self.server.owner
        path = self.requestline.split()[1]  # self.path has lost any doubled slash at its start
        entry = LogEntry(time.time(), path, self.headers)
        owner.log.append(entry)
        try:
            host = self.headers["Host"]
            reply = owner.app(Request(path, self.headers, f"{owner.scheme}://{host}" if host else owner.url))
            entry.status = reply.status
            last_piece = self._send_all_but_the_end(reply)
        finally:
            # Stamped before the last write, so a client that has its answer finds the entry complete.
            entry.end = time.time()
        self.wfile.write(last_piece)

    do_HEAD = do_GET

    def _send_all_but_the_end(self, reply: Reply) -> bytes:
        headers = list(reply.headers.items() if isinstance(reply.headers, Mapping) else reply.headers)
        stated = {name.lower(): value for name, value in headers}
        bodiless = self.command == "HEAD" or reply.status in (204, 304)
        chunked = False
        if "content-length" in stated or stated.get("connection") == "close":
            self.close_connection = True  # the stated length may be wrong on purpose
            if "connection" not in stated:
                headers.append(("Connection", "close"))
        elif isinstance(reply.body, bytes):
            headers.append(("Content-Length", str(len(reply.body))))
        else:
            chunked = True
            headers.append(("Transfer-Encoding", "chunked"))
        reason = self.responses.get(reply.status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {reply.status} {reason}", *(f"{name}: {value}" for name, value in headers), "", ""]
        head = "\r\n".join(lines).encode("latin-1")
        if bodiless:
            return head
        if isinstance(reply.body, bytes):
            return head + reply.body
        self.wfile.write(head)
        for piece in filter(None, reply.body):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece) if chunked else piece)
        return b"0\r\n\r\n" if chunked else b""

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: `Server.log` is the record."""
