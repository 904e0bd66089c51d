import asyncio
import fcntl
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from article_crawl.core.errors import CrawlError
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.core.workers.worker import WorkerFailure
from tests.core.workers import tasks

MB = 2**20


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def make_pool(run):
    pools = []

    def make(size=1, deadline=30, memory_limit=200 * MB, preload=(tasks.__name__,)):
        pools.append(WorkerPool(size, deadline, memory_limit, preload))
        return pools[-1]

    yield make
    for pool in pools:
        run(pool.close())


async def together(*calls):
    return await asyncio.gather(*calls, return_exceptions=True)


def wait_until(condition):
    while not condition():
        time.sleep(0.01)


def is_dead(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_workers_start_when_needed_are_reused_and_end_with_the_pool(run, make_pool):
    before = set(psutil.Process().children())
    pool = make_pool(size=2)
    assert set(psutil.Process().children()) == before
    assert run(pool.run(os.getpid)) == run(pool.run(os.getpid)) != os.getpid()
    assert len(set(run(together(*(pool.run(os.getpid) for _ in range(20)))))) <= 2
    run(pool.close())
    assert set(psutil.Process().children()) == before


@pytest.mark.parametrize(
    ("task", "deadline", "cause"),
    [
        ((tasks.spin,), 0.2, "timed out after 0.2 s"),
        ((time.sleep, 1000), 0.2, "timed out after 0.2 s"),
        ((tasks.doze,), 0.2, "timed out after 0.2 s"),
        ((signal.raise_signal, signal.SIGSTOP), 0.2, "timed out after 0.2 s"),
        ((tasks.segfault,), None, "crashed with SIGSEGV"),
        ((os._exit, 3), None, "exited with status 3"),
        ((sys.exit, 3), None, "SystemExit: 3"),
        ((tasks.hoard,), None, "out of memory"),
        ((tasks.leak, 100 * MB), None, "out of memory"),
        ((tasks.fill_shared_memory, 40 * MB), None, "out of memory"),
        ((tasks.fail, "bad\npage"), None, "ValueError: bad page"),
        ((tasks.unpicklable,), None, "local object"),
    ],
)
def test_a_failure_costs_one_task(run, make_pool, task, deadline, cause):
    pool = make_pool(memory_limit=20 * MB)
    before, failure, after = run(together(pool.run(os.getpid), pool.run(*task, deadline=deadline), pool.run(os.getpid)))
    assert isinstance(failure, WorkerFailure)
    assert cause in str(failure)
    assert is_dead(before)
    assert not is_dead(after)


def test_an_argument_too_big_for_the_worker_costs_one_task(run, make_pool):
    pool = make_pool(memory_limit=5 * MB)
    with pytest.raises(WorkerFailure, match="out of memory"):
        run(pool.run(tasks.compute, bytes(100 * MB)))
    assert run(pool.run(abs, -1)) == 1


def test_leaks_do_not_fail_later_tasks(run, make_pool):
    pool = make_pool(memory_limit=20 * MB)
    assert run(together(*(pool.run(tasks.leak, 4 * MB) for _ in range(7)))) == [4 * MB] * 7


def test_a_worker_killed_while_idle_costs_nothing(run, make_pool):
    pool = make_pool()
    pid = run(pool.run(os.getpid))
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: is_dead(pid))
    assert run(pool.run(os.getpid)) != pid


def test_preloading_and_queueing_are_not_charged(run, make_pool, tmp_path, monkeypatch):
    (tmp_path / "slow_import.py").write_text("import time; time.sleep(0.6)")
    monkeypatch.syspath_prepend(tmp_path)
    pool = make_pool(deadline=0.5, preload=["slow_import"])
    assert run(together(*(pool.run(time.sleep, 0.12) for _ in range(6)))) == [None] * 6


def test_a_blocked_event_loop_is_not_charged(run, make_pool):
    async def block_while_running(pool):
        task = asyncio.create_task(pool.run(bytes, MB))
        await asyncio.sleep(0)
        time.sleep(0.8)
        return await task

    assert run(block_while_running(make_pool(deadline=0.3))) == bytes(MB)


def test_waiting_for_a_cpu_is_not_charged(run, make_pool):
    pool = make_pool(size=4)
    run(together(*(pool.run(tasks.pin_to_one_cpu) for _ in range(4))))
    assert run(together(*(pool.run(tasks.compute, 0.25, deadline=0.5) for _ in range(4)))) == ["done"] * 4


def test_large_values_travel_both_ways(run, make_pool):
    data = os.urandom(20 * MB)
    assert run(make_pool().run(bytes, data)) == data


def test_a_cancelled_task_does_not_answer_the_next(run, make_pool):
    pool = make_pool()
    with pytest.raises(TimeoutError):
        run(asyncio.wait_for(pool.run(tasks.compute, 0.2), 0.05))
    assert run(pool.run(abs, -7)) == 7


def test_an_answer_is_not_held_for_the_slow_tasks_behind_it(run, make_pool):
    async def first_of_a_backlog(pool):
        first, *others = map(asyncio.create_task, [pool.run(abs, -1), *(pool.run(time.sleep, 20) for _ in range(5))])
        assert await first == 1
        await pool.close()
        return {type(error) for error in await together(*others)}

    assert run(first_of_a_backlog(make_pool())) == {CrawlError}


def test_closing_does_not_blame_unfinished_tasks(run, make_pool):
    pool = make_pool()
    *unfinished, _ = run(together(pool.run(tasks.spin), pool.run(tasks.spin), pool.close()))
    assert [type(error) for error in unfinished] == [CrawlError, CrawlError]


def test_workers_import_from_a_zipped_egg_and_leave_scrapy_alone(run, make_pool, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        egg.writestr("zipped.py", "")
    monkeypatch.syspath_prepend(tmp_path / "project.egg")
    pool = make_pool(preload=["zipped"])
    assert [run(pool.run(tasks.loaded, name)) for name in ("zipped", "scrapy", "pytest")] == [True, False, False]


def test_workers_inherit_no_lock(run, make_pool, tmp_path):
    pool = make_pool()
    with (tmp_path / "lock").open("w") as held:
        os.set_inheritable(held.fileno(), True)
        fcntl.flock(held, fcntl.LOCK_EX)
        pid = run(pool.run(os.getpid))
    assert held.name not in [file.path for file in psutil.Process(pid).open_files()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_workers_leave_stopping_to_the_parent(run, make_pool, number):
    assert run(make_pool().run(signal.raise_signal, number)) is None


def test_a_failed_preload_stops_the_crawl(run, make_pool):
    with pytest.raises(CrawlError, match=r"cannot start: .*no_such_module"):
        run(make_pool(preload=["no_such_module"]).run(abs, 1))


def test_a_missing_interpreter_stops_the_crawl(run, make_pool, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(CrawlError, match=r"cannot start: .*No such file"):
        run(make_pool().run(abs, 1))


PARENT = """
import asyncio, os, sys
from article_crawl.core.workers.pool import WorkerPool
from tests.core.workers import tasks

async def main():
    pool = WorkerPool(2, 600, 2**28)
    await asyncio.gather(pool.run(tasks.spin, sys.argv[1]), pool.run(os.getpid))

asyncio.run(main())
"""


def test_workers_die_with_their_parent_even_inside_c_code(tmp_path):
    marker = tmp_path / "spinning"
    with subprocess.Popen([sys.executable, "-c", PARENT, marker], cwd=Path(__file__).parents[3]) as parent:
        try:
            wait_until(lambda: marker.exists() or parent.poll() is not None)
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    try:
        assert len(children) == 2
        wait_until(lambda: all(is_dead(child.pid) for child in children))
    finally:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
