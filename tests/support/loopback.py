"""Keeps a Python process on loopback: saved pages name real hosts, and no test may reach them."""

import ipaddress
import json
import os
import socket
import sys

STUB_DNS = "TEST_STUB_DNS"  # JSON: host name -> the addresses of its successive lookups; the last one repeats


def _is_address(host):
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _refuse_other_addresses(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
        if host != "localhost" and not (_is_address(host) and ipaddress.ip_address(host).is_loopback):
            raise ConnectionRefusedError(f"tests stay on loopback, and {host} is not")


def install():
    answers = json.loads(os.environ.get(STUB_DNS, "{}"))
    system_lookup = socket.getaddrinfo

    def lookup(host, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name in answers:
            name = answers[name].pop(0) if len(answers[name]) > 1 else answers[name][0]
        elif name and name != "localhost" and not _is_address(name):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return system_lookup(name, *arguments, **options)

    socket.getaddrinfo = lookup
    socket.gethostbyname = lambda host: lookup(host, None, socket.AF_INET)[0][4][0]
    sys.addaudithook(_refuse_other_addresses)
