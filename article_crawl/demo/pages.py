"""The HTML of the generated site."""

import json
from collections.abc import Sequence
from html import escape

from article_crawl.demo.stories import SECTIONS, SITE_NAME, Story

DISALLOWED = "/account/"
DEAD_LINK = "/competitions"
IMAGE = "/images/lantern.svg"
CONTACT = "/contact"

LANTERN = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="gold"/></svg>'


def print_path(story: Story) -> str:
    return f"/print/{story.number}"


def short_path(story: Story) -> str:
    return f"/s/{story.number}"


def listing_path(first_page: str, page: int) -> str:
    return first_page if page == 1 else f"{first_page}page/{page}/"


def article(story: Story, origin: str, latest: Sequence[Story]) -> str:
    tools = f"""<div class="share"><a href="{print_path(story)}">Print</a>
<a href="{short_path(story)}">Short link</a> <a href="{story.path}#top">Back to top</a></div>"""
    # Some stories name no canonical URL, so only URL rules can merge their copies.
    canonical = _canonical(story, origin) if story.number % 4 else ""
    return _page(story.title, canonical + _metadata(story, origin), _story(story) + tools, latest)


def print_copy(story: Story, origin: str) -> str:
    return _document(story.title, _canonical(story, origin) + _metadata(story, origin), _story(story))


def listing(
    heading: str, stories: Sequence[Story], previous: str | None, following: str | None, latest: Sequence[Story]
) -> str:
    teasers = "\n".join(map(_teaser, stories))
    newer = f'<a rel="prev" href="{previous}">Newer stories</a>' if previous else ""
    older = f'<a rel="next" href="{following}">Older stories</a>' if following else ""
    main = f'<h1>{heading}</h1>\n<ul class="teasers">{teasers}</ul>\n<nav class="pagination">{newer} {older}</nav>'
    return _page(heading, '<meta property="og:type" content="website">', main, latest)


def notice(heading: str, sentence: str) -> str:
    return _page(heading, "", f"<h1>{heading}</h1>\n<p>{sentence}</p>", ())


def _teaser(story: Story) -> str:
    detours = ("#comments", "?utm_source=listing&utm_medium=web", f"?PHPSESSID={story.number:032x}", "?fbclid=IwAR0x")
    return f"""<li><h2><a href="{story.path}">{escape(story.title)}</a></h2>
<p>{escape(story.paragraphs[0])}</p>
<a href="{story.path}{escape(detours[story.number // 2 % len(detours)])}">Read more</a></li>"""


def _canonical(story: Story, origin: str) -> str:
    return f'<link rel="canonical" href="{escape(origin)}{story.path}">\n'


def _metadata(story: Story, origin: str) -> str:
    """Stories take turns at JSON-LD, meta tags, and nothing but the markup of the story itself."""
    if story.number % 3 == 1:
        data = {
            "@context": "https://schema.org",
            "@type": "NewsArticle",
            "headline": story.title,
            "author": [{"@type": "Person", "name": name} for name in story.authors],
            "datePublished": story.published.isoformat(),
            "articleSection": story.section.title(),
            "image": origin + IMAGE,
        } | ({"dateModified": story.modified.isoformat()} if story.modified else {})
        script = json.dumps(data).replace("<", "\\u003c")
        return f'<script type="application/ld+json">{script}</script>'
    if story.number % 3 == 2:
        tags = [
            ("property", "og:type", "article"),
            ("property", "og:title", story.title),
            ("property", "article:section", story.section.title()),
            ("property", "article:published_time", story.published.isoformat()),
            ("name", "description", story.paragraphs[0]),
            *(("name", "author", name) for name in story.authors),
        ]
        if story.modified:
            tags.append(("property", "article:modified_time", story.modified.isoformat()))
        return "\n".join(f'<meta {kind}="{name}" content="{escape(value)}">' for kind, name, value in tags)
    return ""


def _story(story: Story) -> str:
    byline = " and ".join(f'<span class="author">{escape(name)}</span>' for name in story.authors)
    dates = ", ".join(
        f'{label} <time class="{label.lower()}" datetime="{when.isoformat()}">{when.day} {when:%B %Y}</time>'
        for label, when in (("Published", story.published), ("Updated", story.modified))
        if when
    )
    paragraphs = "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.paragraphs)
    return f"""<article>
<header><h1>{escape(story.title)}</h1>
<p class="byline">By {byline}</p>
<p class="dateline">{dates}</p></header>
<div class="article-body">
{paragraphs}
</div>
</article>"""


def _page(title: str, head: str, main: str, latest: Sequence[Story]) -> str:
    sections = " ".join(f'<a href="/{section}/">{section.title()}</a>' for section in SECTIONS)
    sidebar = "".join(f'<li><a href="{story.path}">{escape(story.title)}</a></li>' for story in latest)
    body = f"""<header id="top"><a href="/"><img src="{IMAGE}" alt="" width="24"> {SITE_NAME}</a>
<nav>{sections} <a href="{DISALLOWED}sign-in">Sign in</a></nav></header>
<main>
{main}
</main>
<aside class="sidebar"><h2>Just in</h2><ul>{sidebar}</ul>
<p>Get the valley's news every morning. <a href="{DISALLOWED}newsletter">Join our newsletter</a>.</p></aside>
<footer><a href="{CONTACT}">Contact</a> <a href="{DEAD_LINK}">Competitions</a> <a href="{IMAGE}">Our logo</a>
<p>Every person and place in {SITE_NAME} is invented.</p></footer>"""
    return _document(title, head, body)


def _document(title: str, head: str, body: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>{escape(title)} | {SITE_NAME}</title>
<link rel="alternate" type="application/rss+xml" href="/feeds/rss.xml">
<link rel="alternate" type="application/atom+xml" href="/feeds/atom.xml">
<link rel="alternate" type="application/feed+json" href="/feeds/feed.json">
{head}
</head>
<body>
{body}
</body>
</html>
"""
