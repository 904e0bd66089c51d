"""The templates, which escape everything, and the filters that they share."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from article_crawl.analysis import wording
from article_crawl.core.records import timestamp_of
from article_crawl.core.urls import normalize
from article_crawl.frontier.policy.rules import Rule


def _link(path: str, **parameters: Any) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def _moment(value: str | float) -> str:
    timestamp = timestamp_of(value) if isinstance(value, str) else value
    return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"


def _seconds(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:,.2f} s"


def _rule_in_words(rule: Rule, policy: str) -> str:
    if rule.interval is not None:
        return f"every {rule.interval:g} s" if rule.interval < 90 else f"every {wording.duration(rule.interval)}"
    if rule.factor is not None:
        return f"{rule.factor:g} times as often as the page changes"
    return "not fetched again" if rule.is_never else f"as the {policy} policy decides"


TEMPLATES = Environment(
    loader=PackageLoader("article_crawl.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: "" if value is None else value,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["link"] = _link
TEMPLATES.filters |= {
    "counted": wording.counted,
    "in_words": _rule_in_words,
    "moment": _moment,
    "number": "{:,}".format,
    "seconds": _seconds,
    "web_address": lambda text: normalize(text or ""),  # None for javascript: and the like
}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, **values).encode(errors="replace"), status)
