"""Real articles, edits and removals that share a sign with walls."""

from html import escape

from article_crawl.demo import Reply
from tests.support.sites import HTML, page, redirect, routes, stories

ALL = ("-a", "all=1")
STORIES = stories()[:10]
NOTE = "<p>The publisher has taken this text down after a complaint, and apologises to everyone whom it named.</p>"


def signed(title, body, day=1):
    head = f'<title>{escape(title)}</title><meta property="article:published_time" content="2025-03-{day:02}T08:00Z">'
    byline = '<p class="byline">By Ines Varga</p>'
    return Reply(200, HTML, f"{head}<article><h1>{escape(title)}</h1>{byline}{body}</article>".encode())


def told(story):
    return signed(story.title, "".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.paragraphs))


def slug(title):
    return "/news/" + title.lower().replace(" ", "-")


def site(links, table):
    return routes({"/": page(*links)} | table)


def test_stories_that_share_a_text_or_an_address_are_all_collected(user, serve):
    films = ("Otters return upstream", "Fireworks light harbour skyline", "Mayor opens renovated pool")
    caption = "<video src=/v.mp4></video><p>Our team covers the whole county. Send us your own clips and tips.</p>" * 3
    tides = "<p>The sea is highest at 0{0}:1{0} and lowest at 1{0}:4{0}. Allow an hour on the causeway.</p>" * 3
    wire = [
        ("/a/101", "Town halls brace for costs"),
        ("/a/207", "Ministers decide coastal funding"),
        ("/a/355", "Anger grows among villages"),
    ]
    hops = {story.path: f"/article?id={number:024x}" for number, story in enumerate(STORIES[2:6], 0xABC)}
    table = {slug(title): signed(title, caption, day) for day, title in enumerate(films, 1)}
    table |= {f"/news/harbour-tide-times-{day}": signed("High water", tides.format(day), day) for day in (1, 2, 3)}
    table |= {
        slug(title): redirect("/live/77123", 302)
        for title in ("Storm live updates", "Flood warnings issued", "Schools closed tomorrow")
    }
    table |= {old: redirect(new, 302) for old, new in hops.items()}
    links = [*((path, path[6:].replace("-", " ")) for path in table), *wire]
    table |= {path: told(STORIES[0]) for path, _ in wire} | {"/live/77123": told(STORIES[1])}
    table |= {hops[story.path]: told(story) for story in STORIES[2:6]}
    assert "locked" not in user.crawl(serve(site(links, table)).url)
    assert len(user.articles()) == 3 + 3 + 1 + 1 + 4


def test_takedowns_in_a_batch_are_recorded_once_they_have_outlasted_a_bad_day(user, serve):
    table = {story.path: told(story) for story in STORIES}
    server = serve(site([(story.path, story.title) for story in STORIES], table))
    user.crawl(server.url)

    def states():
        records = {record["url"].removeprefix(server.url): record for record in user.articles()}
        return ["removed" if records[each.path]["removed"] else records[each.path]["version"] for each in STORIES]

    changes = {story.path: signed(f"Retracted: {story.title}", NOTE * 3) for story in STORIES[:3]}
    changes |= {story.path: signed(story.title, NOTE * 4) for story in STORIES[3:6]}
    changes[STORIES[6].path] = page(title="Hakuna kitu hapa", text="Rudi mwanzo.")
    server.app = routes(changes, server.app)
    user.recrawl(*ALL)
    assert states() == [2, 2, 2, 1, 1, 1, 1, 1, 1, 1]
    for hours in (30, 50):
        user.set_clock(hours)
        user.recrawl(*ALL)
    assert states() == [2, 2, 2, 2, 2, 2, "removed", 1, 1, 1]
    assert "locked" not in user.recrawl(*ALL)
