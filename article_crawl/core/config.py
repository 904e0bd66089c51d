"""The settings that the crawler reads, checked once and typed."""

import ipaddress
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from article_crawl.core.database_url import Place, parse_database_url
from article_crawl.core.errors import InputError
from article_crawl.core.records import timestamp_of
from article_crawl.core.urls import hostname, site_name

USUAL_RULES = "recrawl_rules.tsv"  # unlike a file that the user names, it may be missing
MEGABYTE = 1024 * 1024
LARGEST_NUMBER = 10**10  # far more would overflow a date or a column
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


@dataclass(frozen=True, slots=True)
class HostLimits:
    delay: float
    concurrency: int
    bandwidth: float  # bytes a second; 0 is no cap


@dataclass(frozen=True, slots=True)
class Config:
    crawl_dir: Path
    database: Place
    lease_seconds: float
    user_agent: str
    concurrency: int
    host_limits: HostLimits
    slots: Mapping[str, HostLimits]
    download_timeout: float
    retries: int
    host_backoff: float
    host_pause: float
    longest_wait: float
    trap_budget: int
    workers: int
    extraction_timeout: float
    extraction_memory: int
    overrides_file: Path | None
    recrawl_rules: Path | None
    recrawl_policy: str
    recrawl_budget: float  # fetches a day; 0 follows the collection's size
    render: str
    render_always: str
    render_never: str
    render_timeout: float
    render_concurrency: int
    browser_path: str
    browser_memory: int
    search_restart_results: int
    search_patience: float
    largest_response: int  # 0 is no limit
    warc_enabled: bool
    progress_interval: float

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        def number(name: str, least: float = 0) -> float:
            return parse_number(name, settings[name], least)

        def count(name: str, least: int = 0) -> int:
            return parse_count(name, settings[name], least)

        # Scrapy reads these itself, but would fail late and obscurely.
        number("DNS_TIMEOUT", 0.001)
        parse_networks(settings["ALLOWED_NETWORKS"])
        limits = HostLimits(
            number("DOWNLOAD_DELAY"), count("CONCURRENT_REQUESTS_PER_DOMAIN", 1), number("HOST_BANDWIDTH")
        )
        folder = Path(_text("CRAWL_DIR", settings["CRAWL_DIR"])).expanduser().absolute()
        url = settings["CRAWL_DATABASE_URL"]
        return cls(
            crawl_dir=folder,
            database=parse_database_url("CRAWL_DATABASE_URL", url) if url else folder,
            lease_seconds=number("LEASE_SECONDS", 1),
            user_agent=_text("USER_AGENT", settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]),
            concurrency=count("CONCURRENT_REQUESTS", 1),
            host_limits=limits,
            slots=_slots(settings["DOWNLOAD_SLOTS"], limits),
            download_timeout=number("DOWNLOAD_TIMEOUT", 0.001),
            retries=count("RETRY_TIMES"),
            host_backoff=number("HOST_BACKOFF"),
            host_pause=number("HOST_PAUSE", 0.1),
            longest_wait=number("LONGEST_WAIT"),
            trap_budget=count("TRAP_BUDGET", 1),
            workers=count("EXTRACTION_WORKERS") or min(os.cpu_count() or 1, 8),
            extraction_timeout=number("EXTRACTION_TIMEOUT", 0.001),
            extraction_memory=count("EXTRACTION_MEMORY_MB", 100) * MEGABYTE,
            overrides_file=Path(settings["EXTRACTION_OVERRIDES"]) if settings["EXTRACTION_OVERRIDES"] else None,
            recrawl_rules=None if (rules := settings["RECRAWL_RULES"]) in ("", USUAL_RULES) else Path(rules),
            recrawl_policy=_text("RECRAWL_POLICY", settings["RECRAWL_POLICY"]),
            recrawl_budget=number("RECRAWL_BUDGET", 0.01) if settings["RECRAWL_BUDGET"] not in (None, "") else 0,
            render=parse_choice("RENDER", settings["RENDER"], ("auto", "always", "never")),
            render_always=str(settings["RENDER_ALWAYS"] or ""),
            render_never=str(settings["RENDER_NEVER"] or ""),
            render_timeout=number("RENDER_TIMEOUT", 1),
            render_concurrency=count("RENDER_CONCURRENCY", 1),
            browser_path=str(settings["BROWSER_PATH"] or ""),
            browser_memory=count("BROWSER_MEMORY_MB", 100) * MEGABYTE,
            search_restart_results=count("SEARCH_RESTART_RESULTS", 1),
            search_patience=number("SEARCH_PATIENCE", 0.1),
            largest_response=count("DOWNLOAD_MAXSIZE"),
            warc_enabled=parse_switch("WARC_ENABLED", settings["WARC_ENABLED"]),
            progress_interval=number("PROGRESS_INTERVAL"),
        )

    @property
    def warc_dir(self) -> Path:
        return self.crawl_dir / "warc"

    def slot_of(self, host: str) -> str:
        """The key of DOWNLOAD_SLOTS that covers a host, or else the host itself."""
        if not self.slots:
            return host
        names = (host, site_name(host), hostname(host), site_name(hostname(host)))
        return next((name for name in names if name in self.slots), host)

    def limits_of(self, host: str) -> HostLimits:
        return self.slots.get(self.slot_of(host), self.host_limits)


def parse_number(name: str, value: Any, least: float = 0) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not least <= number < math.inf:
        raise InputError(f"{name} must be a number of at least {least:g}, not {value!r}.")
    _check_size(name, value, number)
    return number


def parse_count(name: str, value: Any, least: int = 0) -> int:
    try:
        count = int(str(value))
    except ValueError:
        count = least - 1
    if count < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    _check_size(name, value, count)
    return count


def _check_size(name: str, value: Any, number: float) -> None:
    if number > LARGEST_NUMBER:
        raise InputError(f"{name} must be at most {LARGEST_NUMBER:,}, not {value!r}.")


def parse_switch(name: str, value: Any) -> bool:
    spelling = str(value).strip().lower()
    if spelling not in _SWITCHES:
        raise InputError(f"{name} must be 1 or 0, not {value!r}.")
    return _SWITCHES[spelling]


def parse_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    spelling = str(value).strip().lower()
    if spelling not in choices:
        raise InputError(f"{name} must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}.")
    return spelling


def parse_time(name: str, text: str, now: float) -> float:
    """ISO 8601, in UTC unless it says otherwise; seconds since 1970; or a span before now, such as 6h."""
    text = text.strip()
    if span := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])", text):
        return now - float(span[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[span[2]]
    if re.fullmatch(r"\d{9,10}(\.\d+)?", text):
        return float(text)
    try:
        return timestamp_of(text)
    except ValueError:
        raise InputError(
            f"{name} must be a time such as 2025-03-01T12:00Z or a span such as 6h, not {text!r}."
        ) from None


def _text(name: str, value: Any) -> str:
    text = str(value or "")
    if not text.strip() or not text.isprintable():
        raise InputError(f"{name} must be one line of text, not {value!r}.")
    return text


def parse_networks(value: Any) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    networks = []
    for text in (str(each).strip() for each in (value.split(",") if isinstance(value, str) else value or ())):
        try:
            networks += [ipaddress.ip_network(text, strict=False)] if text else []
        except ValueError:
            raise InputError(f"ALLOWED_NETWORKS must list ranges such as 10.1.0.0/16, not {text!r}.") from None
    return networks


def _slots(value: Any, default: HostLimits) -> dict[str, HostLimits]:
    try:
        slots = {name: dict(slot) for name, slot in (json.loads(value) if isinstance(value, str) else value).items()}
    except (AttributeError, TypeError, ValueError):
        example = '{"example.com": {"delay": 5}}'
        raise InputError(f"DOWNLOAD_SLOTS must be JSON such as {example}, not {value!r}.") from None
    return {
        name: HostLimits(
            parse_number(f"The delay of {name} in DOWNLOAD_SLOTS", slot.get("delay", default.delay)),
            parse_count(
                f"The concurrency of {name} in DOWNLOAD_SLOTS", slot.get("concurrency", default.concurrency), 1
            ),
            parse_number(f"The bandwidth of {name} in DOWNLOAD_SLOTS", slot.get("bandwidth", default.bandwidth)),
        )
        for name, slot in slots.items()
    }
