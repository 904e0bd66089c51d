"""Stories that are split over pages, in the ways that publishing systems do it."""

from html import escape

from article_crawl.demo import Reply
from tests.support.sites import HTML, stories


def paragraphs(number):
    """Six or more, and no other number's."""
    return [f"{text} ({number})" for story in stories()[3 * number : 3 * number + 3] for text in story.paragraphs[:2]]


def title(number):
    return stories()[3 * number].title


def shown(number, texts, after="", *, head="", heading=None, day=None, before=""):
    day, heading = day or f"2024-03-{number % 28 + 1:02}", escape(heading or title(number))
    body = "".join(f"<p>{escape(text)}</p>" for text in texts)
    html = (
        f"<!doctype html><title>{heading} | Courier</title>{head}<nav><a href=/>Home</a></nav><main><article>"
        f"<h1>{heading}</h1><p class=byline>By Ada Quill</p><time datetime={day}>{day}</time>"
        f"<div class=entry-content>{before}{body}{after}</div></article></main>"
    )
    return Reply(200, HTML, html.encode())


def numbers(paths, current):
    links = (f"<b>{n + 1}</b>" if n == current else f"<a href='{path}'>{n + 1}</a>" for n, path in enumerate(paths))
    return f"<p>Pages: {' '.join(links)}</p>"


def onward(label, rel=""):
    def pager(paths, current):
        return "".join(f"<div><a href='{path}' rel='{rel}'>{label}</a></div>" for path in paths[current + 1 :][:1])

    return pager


def split(number, paths, pager=numbers, texts=None, each=lambda n: {}):
    """A table of pages. `each` gives a page's options for `shown`."""
    texts = texts or paragraphs(number)
    share = -(-len(texts) // len(paths))
    return {path: shown(number, texts[n * share :][:share], pager(paths, n), **each(n)) for n, path in enumerate(paths)}
