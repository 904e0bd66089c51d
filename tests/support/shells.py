"""Pages that their scripts build, and a watch on the browser's processes."""

import json
from contextlib import suppress

import psutil

from article_crawl.demo import Reply
from tests.support.sites import HTML, stories

APP = b"""
fetch("/api" + location.pathname).then((answer) => answer.json()).then((story) => {
  const root = document.getElementById("root");
  root.innerHTML = `<article><h1>${story.title}</h1><time datetime="${story.published}">${story.published}</time>
    ${story.paragraphs.map((paragraph) => `<p>${paragraph}</p>`).join("")}</article>
    <nav>${story.links.map((link) => `<a href="${link}">more</a>`).join("")}</nav>`;
});
"""
SCRIPT = Reply(200, {"Content-Type": "text/javascript"}, APP)


def shell(script='<script src="/app.js"></script>', headers=None, body='<div id="root"></div>'):
    return Reply(200, HTML | (headers or {}), f"<!doctype html><title>Gazette</title>{body}{script}".encode())


def inline(code, **options):
    return shell(f"<script>{code}</script>", **options)


def story_data(number, *links, paragraphs=None):
    story = stories()[number]
    data = {"title": story.title, "published": story.published.isoformat(), "links": links}
    body = json.dumps(data | {"paragraphs": paragraphs or story.paragraphs}).encode()
    return Reply(200, {"Content-Type": "application/json"}, body)


def story_html(number):
    """As a JavaScript string."""
    story = stories()[number]
    paragraphs = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs)
    return json.dumps(f"<article><h1>{story.title}</h1><time>{story.published.date()}</time>{paragraphs}</article>")


def script_site(*numbers):
    table = {"/app.js": SCRIPT}
    for number in numbers:
        table |= {f"/story/{number}": shell(), f"/api/story/{number}": story_data(number)}
    return table


def processes_of(user):
    """All that the user's commands have started, whoever their parent is by now."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(user.folder) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def main_process(user, word):
    """The driver or the browser itself, not a wrapper script or a child."""
    for process in processes_of(user):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            if word in command and "--type=" not in command and not command.startswith("/bin/sh"):
                return process
    return None
