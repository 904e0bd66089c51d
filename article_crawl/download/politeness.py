"""How long to leave a host alone, and when to try a URL again."""

from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from article_crawl.core.config import Config, HostLimits
from article_crawl.core.records import Outcome
from article_crawl.core.responses import Answer, Failure

FAILURES_BEFORE_PAUSE = 8
LONGEST_BACKOFF = 60.0
LONGEST_PAUSE = 86400.0
LONGEST_RETRY_AFTER = 7 * 86400.0


@dataclass(frozen=True, slots=True)
class Rest:
    seconds: float
    reason: str | None = None  # given when the rest is a pause that the user should hear of


def is_refusal(status: int) -> bool:
    """Whether an answer says that the host wants less of us, or cannot cope."""
    return status in (403, 429) or status >= 500


def is_temporary(status: int) -> bool:
    return status in (408, 425, 429) or status >= 500


def is_retryable(answer: Answer) -> bool:
    """Whether the same request may do better later."""
    return (
        answer.problem.outcome is Outcome.NETWORK_ERROR if isinstance(answer, Failure) else is_temporary(answer.status)
    )


def retry_wait(attempts: int, config: Config) -> float:
    return min(2 * config.host_backoff * 3.0 ** min(attempts - 1, 10), LONGEST_BACKOFF)


def bandwidth_rest(size: int, duration: float, limits: HostLimits) -> Rest:
    return Rest(size / limits.bandwidth - duration if limits.bandwidth else 0.0)


def pause_length(number: int, config: Config) -> float:
    """Of the first, second or a later pause in a row."""
    return min(config.host_pause * 2.0 ** min(number - 1, 20), max(LONGEST_PAUSE, config.host_pause))


def failure_rest(failures: int, cause: str, delay: float, config: Config) -> Rest:
    """The wait doubles with each failure in a row. Every eighth brings a pause, and those double too."""
    pauses, since_pause = divmod(failures, FAILURES_BEFORE_PAUSE)
    if since_pause == 0:
        return Rest(pause_length(pauses, config), f"{failures} failures in a row, the last being {cause}")
    return Rest(min(max(delay, config.host_backoff) * 2.0 ** (since_pause - 1), LONGEST_BACKOFF))


def rest_asked_in(answer: Answer) -> Rest:
    if isinstance(answer, Failure) or answer.is_success:
        return Rest(0.0)
    return requested_rest(answer.header(b"retry-after"), answer.header(b"date"), answer.fetched_at)


def requested_rest(retry_after: str | None, server_date: str | None, now: float) -> Rest:
    """Reads Retry-After, which holds seconds or a date. A date is compared with the server's own clock."""
    text = (retry_after or "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        seconds = float(text)
    elif (until := _timestamp(text)) is not None:
        seconds = until - (_timestamp(server_date) or now)
    else:
        return Rest(0.0)
    return Rest(min(seconds, LONGEST_RETRY_AFTER), "it asked for that with Retry-After")


def _timestamp(http_date: str | None) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date or "")
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
