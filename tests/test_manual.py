"""Whatever users can type or get is in the manual."""

import pkgutil
import re
from pathlib import Path

import pytest
from scrapy.utils.misc import walk_modules_iter
from scrapy.utils.spider import iter_spider_classes

from article_crawl import cli, commands, settings
from article_crawl.records import RECORD_KEYS, Outcome
from article_crawl.spiders.base import TERM_ARGUMENTS

ROOT = Path(__file__).parent.parent
MANUAL = "\n".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
SPIDERS = [spider for module in walk_modules_iter("article_crawl.spiders") for spider in iter_spider_classes(module)]
SETTINGS_FOR_USERS = re.findall(r"^([A-Z_]+)\b", Path(settings.__file__).read_text().partition("BOT_NAME")[0], re.M)


@pytest.mark.parametrize(
    "names",
    [
        SETTINGS_FOR_USERS,
        RECORD_KEYS,
        [outcome.label for outcome in Outcome],
        [name for spider in SPIDERS for name in spider.arguments + TERM_ARGUMENTS],
    ],
    ids=["settings", "record keys", "outcomes", "arguments"],
)
def test_every_name_is_documented(names):
    assert names
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_every_command_and_flag_is_documented():
    for command in pkgutil.iter_modules(commands.__path__):
        assert f"scrapy {command.name}" in MANUAL
        assert command.name in cli.COMMANDS
        source = (Path(commands.__path__[0]) / f"{command.name}.py").read_text()
        assert [flag for flag in re.findall(r'add_argument\(\s*"(--[\w-]+)', source) if flag not in MANUAL] == []
