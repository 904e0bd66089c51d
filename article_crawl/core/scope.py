"""Which pages of a site are wanted."""

from dataclasses import dataclass
from urllib.parse import unquote

from article_crawl.core.patterns import UrlPattern, url_pattern
from article_crawl.core.records import Outcome
from article_crawl.core.url_shapes import is_endless
from article_crawl.core.urls import hostname, site_name
from article_crawl.core.window import Window

_FILE_ENDINGS = frozenset(
    {"jpg", "jpeg", "png", "gif", "webp", "avif", "svg", "ico", "bmp", "tif", "tiff", "woff", "woff2", "ttf"}
    | {"mp3", "mp4", "m4a", "m4v", "ogg", "ogv", "wav", "flac", "webm", "mov", "avi", "wmv", "mkv"}
    | {"pdf", "epub", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp", "ics"}
    | {"zip", "rar", "7z", "tar", "tgz", "bz2", "xz", "exe", "dmg", "apk", "iso"}
)


@dataclass(frozen=True, slots=True)
class Scope:
    include: str | None = None
    exclude: str | None = None
    depth: int | None = None
    max_pages: int | None = None
    subdomains: bool = False
    is_picked_only: bool = False  # the user listed single pages of the site, and asked for no crawl of it
    since: str | None = None
    until: str | None = None
    via: str | None = None  # "api" or "pages"; by default an API is the list, and the pages give the texts

    def __post_init__(self) -> None:
        for name in ("include", "exclude"):
            if source := getattr(self, name):
                _pattern(source, name)

    @property
    def window(self) -> Window:
        return Window(self.since, self.until)

    def refusal(self, url: str, path: str, depth: int) -> Outcome | None:
        """Why a page on one of the site's hosts is not wanted, if it is not."""
        if self.is_picked_only:
            return Outcome.OFF_SITE
        if "." in path and path.partition("?")[0].rpartition(".")[2].lower() in _FILE_ENDINGS:
            return Outcome.FILE
        if is_endless(path):
            return Outcome.TRAP
        if self.exclude and _matches(_pattern(self.exclude, "exclude"), url):
            return Outcome.EXCLUDED
        if self.include and not _matches(_pattern(self.include, "include"), url):
            return Outcome.EXCLUDED
        if self.depth is not None and depth > self.depth:
            return Outcome.TOO_DEEP
        return None


def enclosing_names(host: str) -> list[str]:
    """The names of the sites that could take a host as their subdomain, nearest first."""
    labels = site_name(host).split(".")
    return [".".join(labels[start:]) for start in range(1, len(labels))]


def is_same_publisher(site: str, host: str) -> bool:
    """Whether a seed may move its site to this host by a redirect: the same name on any port, or a subdomain."""
    name, target = hostname(site), site_name(hostname(host))
    return target == name or target.endswith("." + name)


def _pattern(source: str, name: str) -> UrlPattern:
    return url_pattern(source, f"The {name} pattern")


def _matches(pattern: UrlPattern, url: str) -> bool:
    # People write a path as the browser shows it, which is without percent escapes.
    return pattern.found_in(url) or ("%" in url and pattern.found_in(unquote(url)))
