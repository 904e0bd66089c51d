"""A folder in which release 0.1.0 stored walls as articles, edits and removals."""

import shutil

import pytest

from tests.support import spoiled_sample
from tests.support.format_sample import as_proxy


@pytest.mark.parametrize("words", [["recrawl"], ["site", "-a", "scope=sites.txt"]], ids=["recrawl", "site"])
def test_the_next_crawl_heals_it(user, serve, words):
    shutil.unpack_archive(spoiled_sample.SAMPLE, user.crawl_dir)
    sites = spoiled_sample.sites()
    user.environment["http_proxy"] = serve(as_proxy(sites)).url
    (user.folder / "sites.txt").write_text("\n".join(sites))
    user.write_rules(".* never\n")  # so that only the healing brings a page back
    whole = {
        origin + story.path: (story.text.split(), 1, False)
        for origin, weather in sites.items()
        for story in weather.site.stories
    }

    def stored():
        return {each["url"]: (each["text"].split(), each["version"], each["removed"]) for each in user.articles()}

    assert "Samahani" in user.run("search", "wahandisi")
    user.run("crawl", *words)
    assert stored() == whole
    user.assert_every_url_is_accounted_for()
