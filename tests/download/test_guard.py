import json
import os
import subprocess
import sys
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Spider
from scrapy.crawler import Crawler

from article_crawl.core.errors import InputError
from article_crawl.demo import Reply
from article_crawl.download.addresses import AddressKind, classify
from article_crawl.download.guard import AddressGuard
from tests.support.loopback import STUB_DNS
from tests.support.server import Server

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"  # the first is in ALLOWED_NETWORKS

KINDS = {
    AddressKind.PUBLIC: "1.2.3.4 172.32.0.1 100.128.0.1 2a00::1 ::ffff:1.2.3.4 64:ff9b::102:304 2002:102:304::1",
    AddressKind.PRIVATE: """127.0.0.1 127.9.9.9 10.0.0.1 172.31.0.1 192.168.1.1 100.64.0.1 0.0.0.0 :: ::1 fd12::1
        ::ffff:127.0.0.1 64:ff9b::a00:1 2002:c0a8:101::1""",
    AddressKind.RESERVED: """169.254.169.254 100.100.100.200 168.63.129.16 fd00:ec2::254 192.0.0.192 0.1.2.3 224.0.0.1
        240.0.0.1 255.255.255.255 192.0.2.1 fe80::1 fe80::1%eth0 fec0::1 ff0e::1 2001:db8::1 2001::1 ::7f00:1
        64:ff9b:1::a00:1 ::ffff:0:a00:1 ::ffff:169.254.169.254""",
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_address(kind):
    assert [text for text in KINDS[kind].split() if classify(ip_address(text)) != kind] == []


@given(st.ip_addresses(v=4))
def test_an_embedded_address_counts_as_itself(address):
    six_to_four = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    for form in (IPv6Address(f"::ffff:{address}"), IPv6Address(f"64:ff9b::{address}"), six_to_four):
        assert classify(form) == classify(address)
        assert classify(form, [ip_network(address)]) == AddressKind.PUBLIC


def test_a_bad_allowed_network_is_named():
    with pytest.raises(InputError, match=r"ALLOWED_NETWORKS .*'office'"):
        AddressGuard.from_crawler(Crawler(Spider, {"ALLOWED_NETWORKS": "10.0.0.0/8, office"}))


def answering(text):
    """Only /keep leaves its connection open, so every other request connects anew."""
    return lambda request: Reply(200, {"Connection": "keep-alive" if request.path == "/keep" else "close"}, text)


@pytest.fixture
def private():
    with Server(answering(b"private"), PRIVATE) as server:
        yield server


@pytest.fixture
def port(private):
    with Server(answering(b"public"), PUBLIC, private.port):
        yield private.port


def crawl(requests, dns, **settings):
    script = Path(__file__).with_name("guarded_crawl.py")
    command = [sys.executable, script, json.dumps(requests), json.dumps(settings)]
    result = subprocess.run(command, env=os.environ | {STUB_DNS: json.dumps(dns)}, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return [tuple(json.loads(line)) for line in result.stdout.splitlines()]


def refused(host):
    return f"PrivateAddress: {host} has the private address {PRIVATE}; add it to ALLOWED_NETWORKS to fetch from it"


def test_trust_decides_what_is_fetched(port, private):
    cases = [
        ("news.test", {}, ("public", False)),
        ("news.test", {"trust": "typed"}, ("public", False)),
        ("mixed.test", {}, ("public", False)),
        ("mixed.test", {"trust": "typed"}, ("public", False)),
        ("intranet.test", {"trust": "typed"}, ("private", True)),
        ("intranet.test", {"trust": "private"}, ("private", True)),
        ("intranet.test", {}, (refused("intranet.test"), True)),
        (PRIVATE, {"trust": "public"}, (refused(PRIVATE), True)),
        ("missing.test", {}, ("CannotResolveHostError: cannot resolve missing.test: Name or service not known", None)),
    ]
    requests = [(f"http://{host}:{port}/", meta) for host, meta, _ in cases]
    assert crawl(requests, {"news.test": [PUBLIC], "intranet.test": [PRIVATE]}) == [outcome for *_, outcome in cases]
    assert len(private.log) == 2


def test_a_name_that_changes_its_answer_is_fetched_from_the_checked_address(port, private):
    hosts = ["rebind.test", "xn--bcher-kva.test", "xn--fa-hia.test", "dot.test."]
    dns = {host: [PUBLIC, PRIVATE] for host in hosts}
    outcomes = crawl([(f"http://{host}:{port}/", {}) for host in hosts * 2], dns, DNSCACHE_ENABLED=False)
    assert outcomes == [("public", False)] * len(hosts) + [(refused(host), True) for host in hosts]
    assert private.log == []


def test_the_cache_keeps_only_its_newest_answers(port):
    requests = [(f"http://{host}.test:{port}/", {}) for host in "aaba"]
    outcomes = crawl(requests, {"a.test": [PUBLIC, PRIVATE], "b.test": [PUBLIC]}, DNSCACHE_SIZE=1)
    assert outcomes == [("public", False)] * 3 + [(refused("a.test"), True)]


def test_an_answer_over_a_kept_private_connection_is_refused(port):
    url = f"http://moved.test:{port}/keep"
    outcomes = crawl([(url, {"trust": "typed"}), (url, {})], {"moved.test": [PRIVATE, PUBLIC]}, DNSCACHE_ENABLED=False)
    assert [text for text, _ in outcomes] == ["private", refused("moved.test")]


def test_a_stuck_lookup_times_out_and_holds_up_nothing(port):
    outcomes = crawl([("http://stuck.test/", {}), (f"http://{PUBLIC}:{port}/", {})], {}, DNS_TIMEOUT=0.1)
    assert outcomes == [
        ("CannotResolveHostError: cannot resolve stuck.test: no answer in 0.1 s", None),
        ("public", False),
    ]


def test_a_proxy_gets_unknown_names_but_no_private_ones(private):
    meta = {"proxy": f"http://proxy.test:{private.port}"}
    requests = [(f"http://{host}/", meta) for host in ("outside.test", "intranet.test")]
    outcomes = crawl(requests, {"proxy.test": [PRIVATE], "intranet.test": [PRIVATE]})
    assert outcomes == [("private", False), (refused("intranet.test"), True)]
    assert [entry.path for entry in private.log] == ["http://outside.test/"]
