"""Crawls the corpus on loopback, beside a plain Scrapy spider: python -m benchmarks.whole_crawl --shared PATH"""

import argparse
import importlib.util
import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from article_crawl.demo import Reply, Server
from article_crawl.store import open_for_reading
from benchmarks import processes
from benchmarks.corpus_site import CorpusSite

QUICK_PAGES = 100


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    cost: processes.Cost
    read: set[str]  # the paths of the corpus pages that were both fetched and extracted
    requests: int

    @property
    def pages_per_cpu_second(self) -> float:
        return len(self.read) / self.cost.cpu_seconds


def crawl_with_ours(server: Server, site: CorpusSite, folder: Path, settings: Sequence[str]) -> Result:
    server.log.clear()
    command = [*processes.site_crawl(f"url={server.url}/", settings=settings), "-O", "articles.jsonl"]
    cost = processes.run(command, folder)
    with open_for_reading(folder / "crawl-data") as store:
        pages = {path: store.pages.at(server.url + path) for path in site.paths}
    read = {path for path, page in pages.items() if page and page.outcome.has_document}
    return Result(" ".join(("article_crawl", *settings)), cost, read & _fetched(server), len(server.log))


def crawl_with_rival(server: Server, site: CorpusSite, folder: Path) -> Result:
    server.log.clear()
    spider = Path(__file__).resolve().with_name("plain_spider.py")
    command = [sys.executable, "-m", "scrapy", "runspider", str(spider), "-a", f"url={server.url}/"]
    quiet = ["-L", "WARNING", "-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
    cost = processes.run([*command, *quiet, "-O", "articles.jsonl"], folder)
    items = map(json.loads, (folder / "articles.jsonl").read_bytes().splitlines())
    read = {item["url"].removeprefix(server.url) for item in items} & set(site.paths)
    return Result("Scrapy, LinkExtractor, trafilatura", cost, read & _fetched(server), len(server.log))


def _fetched(server: Server) -> set[str]:
    return {entry.path for entry in server.log if entry.status == 200}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True, help="the folder that holds corpus/")
    parser.add_argument("--quick", action="store_true", help=f"{QUICK_PAGES} pages, so start-up weighs heavily")
    options = parser.parse_args(argv)
    corpus = options.shared / "corpus"
    if not (corpus / "labels.jsonl").is_file():
        parser.error(f"{corpus} has no labels.jsonl")
    if importlib.util.find_spec("trafilatura") is None:
        parser.error("the rival needs trafilatura: pip install -e '.[bench]'")
    with tempfile.TemporaryDirectory() as scratch, Server(lambda _: Reply(503)) as server:
        site = server.app = CorpusSite(corpus, server.url, QUICK_PAGES if options.quick else None)
        results = [
            crawl_with_rival(server, site, Path(scratch, "rival")),
            crawl_with_ours(server, site, Path(scratch, "default"), ()),
            crawl_with_ours(server, site, Path(scratch, "unrendered"), ("RENDER=never",)),
        ]
    print(f"Whole crawl of {len(site.paths):,} saved pages")
    _print_table(results)
    short = [result for result in results if result.read != set(site.paths)]
    for result in short:
        missed = sorted(set(site.paths) - result.read)
        print(f"{result.name} missed {len(missed)}: {', '.join(missed[:5])}")
    if not short:
        print("Each crawler fetched and read every page.")
    return int(bool(short))


def _print_table(results: list[Result]) -> None:
    rival = results[0]
    print(f"{'':36}{'Pages':>7}{'Requests':>10}{'CPU-s':>8}{'Pages/CPU-s':>13}{'Ratio':>7}{'Wall-s':>8}{'Cores':>7}")
    for result in results:
        cpu, wall, speed = result.cost.cpu_seconds, result.cost.wall_seconds, result.pages_per_cpu_second
        print(
            f"{result.name:36}{len(result.read):>7,}{result.requests:>10,}{cpu:>8.1f}{speed:>13.1f}"
            f"{speed / rival.pages_per_cpu_second:>6.1f}×{wall:>8.1f}{cpu / wall:>7.2f}"
        )


if __name__ == "__main__":
    raise SystemExit(main())
