"""Runs the web server and Scrapy's engine on one event loop."""

import asyncio
import ipaddress
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError, InputError
from article_crawl.download.direct import run_with_crawler
from article_crawl.sources.checker import Checker
from article_crawl.web.app import make_app
from article_crawl.web.safety import Access, access_for

_IS_TOKEN = re.compile(r"[\w-]{12,}", re.ASCII).fullmatch
CLOSING_SECONDS = 1


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Scrapy has them


def serve(settings: Settings, config: Config, host: str, port: int, *, is_verbose: bool) -> None:
    token = config.serve_token
    if token and not _IS_TOKEN(token):
        raise InputError("SERVE_TOKEN must be at least 12 letters, digits, dashes or underscores.")
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        access = access_for(host, address, token)
        shown = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/"
        greeting = _greeting(config, url, access, is_made_up=access.token != token)

        async def work(crawler: Crawler) -> None:
            checker = Checker(crawler, config, _tick if is_verbose else lambda _: None)
            options = uvicorn.Config(
                make_app(config, checker, access),
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                server_header=False,
                proxy_headers=False,
            )
            server = _Server(options)
            running = asyncio.ensure_future(_run(server, listener, checker, greeting))

            async def stop() -> None:
                server.should_exit = True
                for connection in list(server.server_state.connections):  # a check may have hours to go
                    connection.transport.abort()
                await asyncio.wait([running], timeout=CLOSING_SECONDS)
                await checker.close()

            crawler.signals.connect(stop, signals.spider_closed, weak=False)
            await asyncio.shield(running)

        try:
            run_with_crawler(settings, work)
        except KeyboardInterrupt:
            print("Stopped.", flush=True)


async def _run(server: uvicorn.Server, listener: socket.socket, checker: Checker, greeting: str) -> None:
    await checker.warm_up()
    print(greeting, flush=True)
    await server.serve([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo("127.0.0.1" if host == "localhost" else host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((str(found[4][0]), port), family=found[0])
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer waits 40 ms for an ACK
        return listener
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].lower()
        raise CrawlError(f"Cannot listen on {host}, port {port}: {cause}; try another --port or --host.") from None


def _greeting(config: Config, url: str, access: Access, *, is_made_up: bool) -> str:
    limits = config.host_limits
    rows = {
        "Collection": config.database,
        "Connections": f"{limits.concurrency} to one host, and after those one request every {limits.delay:g} s",
        "Downloaders": config.concurrency,
        "Parsers": config.workers,
        "Timeout": f"{config.download_timeout:g} s",
        "DNS timeout": f"{config.dns_timeout:g} s",
        "Access": "with the token" if access.token else "from this machine only",
    }
    link = f"{url}?token={access.token}" if is_made_up else url
    return "\n".join([*(f"  {name:<12} {value}" for name, value in rows.items()), f"Open {link} (Ctrl-C stops)"])


def _tick(mark: str) -> None:
    sys.stdout.write(mark)
    sys.stdout.flush()
