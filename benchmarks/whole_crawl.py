"""Crawls the corpus on loopback, beside a plain Scrapy spider: python -m benchmarks.whole_crawl --shared PATH"""

import argparse
import importlib.util
import json
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median

from article_crawl.core.records import Outcome
from article_crawl.demo import Reply
from article_crawl.store import open_for_reading
from benchmarks import processes
from benchmarks.corpus_site import CorpusSite, page_files
from tests.support.server import Server

SITES = 4
QUICK_PAGES = 100
ROUNDS = 3  # a virtual machine's speed drifts by a quarter within minutes


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    cost: processes.Cost
    read: set[str]  # the URLs of the corpus pages that were both fetched and extracted

    @property
    def pages_per_cpu_second(self) -> float:
        return len(self.read) / self.cost.cpu_seconds


def crawl_with_ours(
    servers: list[Server], wanted: set[str], folder: Path, settings: Sequence[str], python: str
) -> Result:
    folder.mkdir()
    (folder / "sites.txt").write_text("".join(f"{server.url}/\n" for server in servers))
    cost = processes.run(
        [*processes.site_crawl("scope=sites.txt", settings=settings, python=python), "-O", "articles.jsonl"], folder
    )
    with open_for_reading(folder / "crawl-data") as store:
        read = {url for url in wanted if (page := store.pages.at(url)) and _is_read(page.outcome)}
    return _result(
        " ".join(("article_crawl" if python == sys.executable else "control", *settings)), cost, read, servers
    )


def _is_read(outcome: Outcome) -> bool:
    return outcome.has_document or outcome is Outcome.BLOCKED  # two of the saved pages are bot checks


def crawl_with_rival(servers: list[Server], wanted: set[str], folder: Path) -> Result:
    spider = Path(__file__).resolve().with_name("plain_spider.py")
    urls = " ".join(f"{server.url}/" for server in servers)
    command = [sys.executable, "-m", "scrapy", "runspider", str(spider), "-a", f"urls={urls}"]
    quiet = ["-L", "WARNING", "-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
    cost = processes.run([*command, *quiet, "-O", "articles.jsonl"], folder)
    items = map(json.loads, (folder / "articles.jsonl").read_bytes().splitlines())
    return _result("Scrapy, LinkExtractor, trafilatura", cost, {item["url"] for item in items} & wanted, servers)


def _result(name: str, cost: processes.Cost, read: set[str], servers: list[Server]) -> Result:
    """Empties the servers' logs for the next crawl."""
    fetched = {server.url + entry.path for server in servers for entry in server.log if entry.status == 200}
    for server in servers:
        server.log.clear()
    return Result(name, cost, read & fetched)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True, help="the folder that holds corpus/")
    parser.add_argument("--quick", action="store_true", help=f"{QUICK_PAGES} pages, so start-up weighs heavily")
    parser.add_argument("--control", metavar="PYTHON", help="also run the version that is installed for this Python")
    options = parser.parse_args(argv)
    corpus = options.shared / "corpus"
    if not (corpus / "labels.jsonl").is_file():
        parser.error(f"{corpus} has no labels.jsonl")
    if importlib.util.find_spec("trafilatura") is None:
        parser.error("the rival needs trafilatura: pip install -e '.[bench]'")
    files = page_files(corpus)[: QUICK_PAGES if options.quick else None]
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        servers = [stack.enter_context(Server(lambda _: Reply(503))) for _ in range(SITES)]
        wanted: set[str] = set()
        for number, server in enumerate(servers):
            site = server.app = CorpusSite(files[number::SITES], server.url)
            wanted.update(server.url + path for path in site.paths)
        pythons = [sys.executable, *filter(None, [options.control])]
        rounds = [
            [
                crawl_with_rival(servers, wanted, Path(scratch, f"rival-{number}")),
                *(
                    crawl_with_ours(servers, wanted, Path(scratch, f"ours-{number}-{place}"), *variant)
                    for place, variant in enumerate(product([(), ("RENDER=never",)], pythons))
                ),
            ]
            for number in range(1 if options.quick else ROUNDS)
        ]
    print(f"Whole crawl of {len(wanted):,} saved pages on {SITES} sites")
    _print_table(rounds)
    short = [result for results in rounds for result in results if result.read != wanted]
    for result in short:
        missed = sorted(wanted - result.read)
        print(f"{result.name} missed {len(missed)}: {', '.join(missed[:5])}")
    if not short:
        print("Each crawler fetched and read every page.")
    return int(bool(short))


def _print_table(rounds: list[list[Result]]) -> None:
    print(f"{'Medians':36}{'CPU-s':>8}{'Pages/CPU-s':>13}{'Wall-s':>8}{'Cores':>7}{'Ratio':>7}  In each round")
    rivals = [results[0].pages_per_cpu_second for results in rounds]
    for runs in zip(*rounds, strict=True):
        cpu, wall = median(run.cost.cpu_seconds for run in runs), median(run.cost.wall_seconds for run in runs)
        speed = median(run.pages_per_cpu_second for run in runs)
        ratios = [run.pages_per_cpu_second / rival for run, rival in zip(runs, rivals, strict=True)]
        each = f"{median(ratios):>6.2f}×  " + ", ".join(f"{ratio:.2f}" for ratio in ratios)
        print(f"{runs[0].name:36}{cpu:>8.1f}{speed:>13.1f}{wall:>8.1f}{cpu / wall:>7.2f}{each}")


if __name__ == "__main__":
    raise SystemExit(main())
