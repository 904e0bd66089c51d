"""An imitation of a WordPress blog, for what the real one on the proving ground cannot be made to do cheaply."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape
from urllib.parse import parse_qsl, urlsplit

from article_crawl.demo import Reply
from tests.support.sites import NOT_FOUND, article, page, stories

TYPES = {"post": {"rest_base": "posts"}, "attachment": {"rest_base": "media"}, "form": {"rest_base": "forms"}}


def as_json(value, status=200, **headers):
    return Reply(status, {"Content-Type": "application/json", **headers}, json.dumps(value).encode())


@dataclass
class Post:
    number: int
    date: datetime
    modified: datetime
    added: str = ""
    is_hidden: bool = False  # the API counts it, and leaves it out

    @property
    def path(self):
        return f"/a-story-of-ours-{self.number}/"


class Blog:
    """One post a day from 2020 on. `others` are further paths, which come first; `links` are on the front page."""

    def __init__(self, count, tags=6):
        days = [datetime(2020, 1, 1, 12) + timedelta(days=number) for number in range(count)]
        self.posts = {number: Post(number, day, day) for number, day in enumerate(days)}
        self.links = [f"/tag/t{number}/" for number in range(tags)]
        self.others = {path: page(title=f"Tag {path}") for path in self.links}
        self.fault = lambda path: None
        self.cap, self.has_totals = 100, True

    def edit(self, number):
        self.posts[number].added = "The council has since withdrawn the plan, and will vote on it again in the spring."
        self.posts[number].modified = datetime(2026, 1, 1)

    def __call__(self, request):
        path, root = request.path, f"http://{request.headers['Host']}"
        if reply := self.fault(path) or self.others.get(path):
            return reply
        if path == "/":
            return page(*self.links, head='<link rel="https://api.w.org/" href="/wp-json/">')
        if path.startswith("/wp-json/"):
            return self._api(urlsplit(path), root)
        post = next((post for post in self.posts.values() if post.path == path), None)
        return article(post.number, published=post.date, extra=f"<p>{post.added}</p>") if post else NOT_FOUND

    def _api(self, url, root):
        if url.path.endswith("/types"):
            return as_json(TYPES)
        if not url.path.endswith("/posts"):
            return as_json({"code": "rest_forbidden"}, 401)
        query = dict(parse_qsl(url.query))
        after, before, size = query.get("after", ""), query.get("before", "9999"), min(int(query["per_page"]), self.cap)
        posts = [post for post in self.posts.values() if after < post.date.isoformat() < before]
        posts.sort(key=lambda post: getattr(post, query.get("orderby", "date")), reverse=True)
        start = size * (int(query.get("page", 1)) - 1)
        if posts and start >= len(posts):
            return as_json({"code": "rest_post_invalid_page_number"}, 400)
        start += int(query.get("offset", 0))
        items = [_item(post, root) for post in posts[start : start + size] if not post.is_hidden]
        return as_json(items, **{"X-WP-Total": str(len(posts))} if self.has_totals else {})


def _item(post, root):
    story = stories()[post.number % len(stories())]
    times = {name: getattr(post, name.removesuffix("_gmt")).isoformat() for name in ("date", "date_gmt", "modified")}
    html = "".join(f"<p>{escape(text)}</p>" for text in [*story.paragraphs, post.added])
    texts = {"title": {"rendered": escape(story.title)}, "content": {"rendered": html}}
    return {"id": post.number, "link": root + post.path, "modified_gmt": times["modified"], **times, **texts}
