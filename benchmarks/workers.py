"""One and two workers on a throwaway PostgreSQL server: python -m benchmarks.workers"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psutil

from article_crawl.demo import NewsSite, Reply, Request
from tests.support.postgres import Postgres
from tests.support.server import App, Server
from tests.support.user import User, site_command

CHECKOUT = Path(__file__).resolve().parent.parent
ANSWER_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Result:
    seconds: float
    articles: int
    requests: int
    worker_cpu: float
    server_cpu: float


def slowly(app: App, seconds: float) -> App:
    def slow(request: Request) -> Reply:
        time.sleep(seconds)
        return app(request)

    return slow


def children_cpu(process: psutil.Process) -> float:
    """Of those that have ended."""
    times = process.cpu_times()
    return times.children_user + times.children_system


def crawl(postgres: Postgres | None, workers: int, hosts: int, articles: int, answer_seconds: float) -> Result:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        apps = [slowly(NewsSite(articles, seed), answer_seconds) for seed in range(hosts)]
        servers = [stack.enter_context(Server(app)) for app in apps]
        (folder / "sites.txt").write_text("\n".join(server.url for server in servers))
        url = stack.enter_context(postgres.database()) if postgres else None
        users = [stack.enter_context(User(folder / f"worker-{number}", url)) for number in range(workers)]
        payers = [psutil.Process(), *([psutil.Process(postgres.pid)] if postgres else [])]
        cpu_before, began = list(map(children_cpu, payers)), time.perf_counter()
        command = site_command(None, scope=folder / "sites.txt")
        for process in [user.start(*command, settings={"LEASE_SECONDS": 60, "PROGRESS_INTERVAL": 0}) for user in users]:
            output = "".join(process.communicate())
            if process.returncode:
                raise SystemExit(output)
        seconds = time.perf_counter() - began
        time.sleep(0.5)  # for the server's processes to end
        cpu = [children_cpu(payer) - before for payer, before in zip(payers, cpu_before, strict=True)]
        requests = sum(len(server.log) for server in servers)
        return Result(seconds, len(users[0].articles()), requests, cpu[0], sum(cpu[1:]))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="few pages, so start-up weighs heavily")
    is_quick = parser.parse_args(argv).quick
    os.environ["PYTHONPATH"] = os.pathsep.join([str(CHECKOUT / "tests/support/startup"), str(CHECKOUT)])
    hosts, articles = (40, 1) if is_quick else (80, 8)
    with Postgres() as postgres:
        print(f"{hosts} hosts that take {ANSWER_SECONDS:g} s to answer")
        one, two = (crawl(postgres, workers, hosts, articles, ANSWER_SECONDS) for workers in (1, 2))
        for name, result in (("one worker", one), ("two workers", two)):
            print(f"  {name:<12}{result.seconds:6.1f} s, {result.requests:,} requests, {result.articles:,} articles")
        print(f"  two take {two.seconds / one.seconds:.2f} of the time of one")
        print("10 hosts that answer at once; ms of CPU a request")
        for name, server, workers in (("SQLite", None, 1), ("one worker", postgres, 1), ("two workers", postgres, 2)):
            result = crawl(server, workers, 10, 10 if is_quick else 200, 0)
            crawlers, database = (1000 * cpu / result.requests for cpu in (result.worker_cpu, result.server_cpu))
            rate = result.requests / result.seconds
            print(f"  {name:<12}{crawlers:5.1f} in crawlers, {database:4.1f} in the server, {rate:.0f} requests/s")
    return int(one.articles != two.articles)


if __name__ == "__main__":
    raise SystemExit(main())
