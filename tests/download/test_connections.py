import json
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from article_crawl.download.connections import HEADER_BYTES
from tests.crawls.test_url_lists import answers, command, reasons, write_list
from tests.support.many_hosts import ManyHosts
from tests.support.sites import HTML, page, routes


def limit_files(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


def assert_whole(user, urls, open_files, **settings):
    write_list(user, urls)
    settings["DOWNLOAD_VERIFY_CERTIFICATES"] = 0
    user.run(*command(term="ferry"), settings=settings, preexec_fn=limit_files(open_files))
    assert answers(user) == [1] * len(urls)


def test_a_list_of_more_hosts_than_open_files_is_whole(user):
    with ManyHosts(192) as hosts:
        assert_whole(user, [hosts.url(number) for number in range(192)], open_files=128)


def test_a_list_whose_urls_each_redirect_to_another_host_is_whole(user):
    with ManyHosts(160) as hosts:
        assert_whole(user, [hosts.url(number, f"/to/{number + 80}") for number in range(80)], open_files=128)


def test_http_and_https_share_the_limit_even_if_more_requests_may_be_open_than_files(user):
    with ManyHosts(200, schemes=("http", "https")) as hosts:
        urls = [hosts.url(number, "/slow") for number in range(200)]
        assert_whole(user, urls, open_files=160, CONCURRENT_REQUESTS=500, RETRY_TIMES=0)


def test_idle_tunnels_through_a_proxy_are_closed(user):
    with ManyHosts(1) as proxy:
        user.environment["https_proxy"] = proxy.url(0)
        assert_whole(user, [f"https://site-{number}.test/" for number in range(130)], open_files=128)


def test_the_connection_that_has_been_idle_longest_is_closed_first():
    def fetch_in_order(urls):
        arguments = [json.dumps([(url, {"trust": "typed"}) for url in urls]), json.dumps(settings)]
        script = Path(__file__).with_name("guarded_crawl.py")
        subprocess.run([sys.executable, script, *arguments], preexec_fn=limit_files(128), check=True)

    settings = {"DOWNLOAD_HANDLERS": {"http": "article_crawl.download.connections.BoundedHandler"}}
    with ManyHosts(30) as hosts:
        in_turn_with_the_first = [number for other in range(1, 30) for number in (0, other)]
        fetch_in_order(hosts.url(number) for number in (*in_turn_with_the_first, 28, 1))
    assert hosts.connections == dict.fromkeys(range(30), 1) | {1: 2}


@pytest.mark.parametrize("size", [1000, 100_000], ids=["many headers", "long headers"])
def test_headers_are_limited_for_each_response_as_a_whole(user, serve, size):
    def with_headers(total):
        padding = [(f"X-Padding-{number}", "a" * size) for number in range(total // size)]
        return replace(page(text="ferry"), headers=[*HTML.items(), *padding])

    large = with_headers(200_000)
    table = {"/1": large, "/2": large, "/3": large, "/too-large": with_headers(2 * HEADER_BYTES)}
    server = serve(routes(table))
    write_list(user, [server.url + path for path in table])
    user.run(*command(term="ferry"))
    assert answers(user) == [1, 1, 1, 0]
    assert "more than 262,144 bytes of headers" in reasons(user)[server.url + "/too-large"]
