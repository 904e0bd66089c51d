"""Sends a notice by webhook or e-mail. Their addresses hold secrets, so no error repeats them."""

import json
import smtplib
import socket
import ssl
import urllib.request
from collections.abc import Callable, Mapping
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from typing import Any, NoReturn
from urllib.parse import SplitResult, unquote, urlsplit

from article_crawl.core.config import Config
from article_crawl.core.errors import InputError
from article_crawl.core.urls import normalize

TIMEOUT_SECONDS = 15
_PORTS = {"smtp": 25, "smtps": 465}

Notice = dict[str, Any]  # JSON, with `subject` and `text`
Channel = Callable[[Notice], None]


def channels_of(settings: Mapping[str, Any]) -> dict[str, Channel]:
    config = Config.from_settings(settings)
    channels: dict[str, Channel] = {}
    if webhook := config.notify_webhook:
        if normalize(webhook) is None or "@" in urlsplit(webhook).netloc:
            raise InputError("NOTIFY_WEBHOOK must be an http or https URL without a user name.")
        channels["webhook"] = partial(_post, webhook)
    if recipients := config.notify_email:
        sender = config.notify_from or f"article_crawl@{socket.gethostname()}"
        if not all("@" in each and each.isprintable() for each in (sender, *recipients.split(","))):
            raise InputError("NOTIFY_EMAIL and NOTIFY_FROM must be e-mail addresses; split several by commas.")
        channels["e-mail"] = partial(_mail, _smtp_address(config.notify_smtp_url), sender, recipients)
    return channels


def _smtp_address(url: str) -> SplitResult:
    try:
        address = urlsplit(url)
        if address.scheme in _PORTS and address.hostname and address.port != 0:
            return address
    except ValueError:
        pass
    raise InputError("NOTIFY_SMTP_URL must be like smtp://USER:PASSWORD@HOST:587, with odd characters %-encoded.")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one with a GET, and so drop the notice."""

    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> NoReturn:
        fp.close()
        raise OSError(f"it answered with a redirect (HTTP {code}); set NOTIFY_WEBHOOK to its present address")


def _post(url: str, notice: Notice) -> None:
    request = urllib.request.Request(url, json.dumps(notice).encode(), {"Content-Type": "application/json"})
    urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()


def _mail(address: SplitResult, sender: str, recipients: str, notice: Notice) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, recipients, " ".join(notice["subject"].split())
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=socket.gethostname())
    message.set_content(notice["text"])
    place = (address.hostname or "", address.port or _PORTS[address.scheme], socket.gethostname())
    context = ssl.create_default_context()
    connect = partial(smtplib.SMTP_SSL, context=context) if address.scheme == "smtps" else smtplib.SMTP
    with connect(*place, timeout=TIMEOUT_SECONDS) as server:
        if address.username:
            if address.scheme == "smtp":
                server.starttls(context=context)  # a password never travels in the clear
            server.login(unquote(address.username), unquote(address.password or ""))
        if refused := server.send_message(message):  # it raises only if all are refused
            raise OSError(f"the server refused {', '.join(refused)}")
