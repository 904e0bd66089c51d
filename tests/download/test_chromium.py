import pytest

from article_crawl.core.errors import InputError
from article_crawl.download.chromium import find_chromium


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return str(path)


def test_the_setting_comes_first_then_playwright_then_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "cache"))
    assert find_chromium("") is None
    assert program(tmp_path / "bin/google-chrome") == find_chromium("")
    assert program(tmp_path / "cache/chromium-1200/chrome-linux64/chrome") == find_chromium("")
    shell = "cache/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell"
    assert program(tmp_path / shell) == find_chromium("")
    named = program(tmp_path / "my browser")
    assert find_chromium(named) == named


def test_a_setting_that_names_no_program_is_refused(tmp_path):
    with pytest.raises(InputError, match="BROWSER_PATH"):
        find_chromium(str(tmp_path))
