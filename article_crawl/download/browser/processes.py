"""The processes of one browser: Playwright's driver, and Chromium with its children."""

import os
import shutil
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

_PROFILE_FLAG = "--user-data-dir="
_SCRATCH = "article-crawl-browser-"


def new_scratch_folder() -> str:
    """Also removes those that killed crawlers have left."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*"):
        owner = folder.name.removeprefix(_SCRATCH).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return tempfile.mkdtemp(prefix=f"{_SCRATCH}{os.getpid()}-")


def running_drivers() -> set[psutil.Process]:
    return {child for child in psutil.Process().children() if "run-driver" in _words(child)}


class ProcessTree:
    """It remembers its members, as Chromium outlives a killed driver under another parent."""

    def __init__(self) -> None:
        self._members: set[psutil.Process] = set()
        self._profiles: set[Path] = set()
        self._pids_at_search: list[int] = []  # of the whole machine

    def adopt(self, drivers: set[psutil.Process]) -> None:
        self._members |= drivers
        self._pids_at_search = []

    def look(self) -> None:
        if (pids := psutil.pids()) != self._pids_at_search:
            self._pids_at_search = pids
            self._search()

    def _search(self) -> None:
        """Costly, as it reads the whole process table."""
        for driver in [member for member in self._members if "run-driver" in _words(member)]:
            with suppress(psutil.Error):
                for process in set(driver.children(recursive=True)) - self._members:
                    self._members.add(process)
                    flags = [word for word in _words(process) if word.startswith(_PROFILE_FLAG)]
                    self._profiles.update(Path(flag.removeprefix(_PROFILE_FLAG)) for flag in flags)
        self._members = {member for member in self._members if member.is_running()}

    def memory(self) -> int:
        """Bytes, without the program's code, which each process maps again."""
        self.look()
        total = 0
        for member in self._members:
            with suppress(psutil.Error):
                used = member.memory_info()
                total += used.rss - getattr(used, "shared", 0)
        return total

    def kill(self) -> None:
        self._search()
        for member in self._members:
            with suppress(psutil.Error, OSError):
                if os.getpgid(member.pid) == member.pid:  # Chromium leads a group, which may have new children
                    os.killpg(member.pid, signal.SIGKILL)
                member.kill()
        self._members.clear()

    def remove_profiles(self) -> None:
        """The driver does this itself, unless it is killed."""
        for folder in self._profiles:
            if folder.name.startswith("playwright_"):
                shutil.rmtree(folder, ignore_errors=True)


def _words(process: psutil.Process) -> list[str]:
    try:
        return list(process.cmdline())
    except psutil.Error:
        return []
