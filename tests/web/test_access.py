import pytest

from article_crawl.web.safety import access_for


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_any_address_but_loopback_gets_a_token(address):
    first, second = (access_for("host", address, "").token for _ in range(2))
    assert len(first) >= 32
    assert first != second
    assert access_for("host", address, "a-token-of-my-own").token == "a-token-of-my-own"


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_loopback_needs_none(address):
    assert access_for("localhost", address, "").token == ""
