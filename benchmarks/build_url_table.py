"""Train a substring table for article_crawl.store.url_codec, and measure it on hosts held out from training.

    python benchmarks/build_url_table.py URLS.txt[.gz] [--output TABLE.txt]

Stored URLs depend on the table they were written with, so never overwrite one that has been released.
"""

import argparse
import gzip
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from string import ascii_letters, digits

from article_crawl.core.urls import hostname, normalize, site_name, split_url
from article_crawl.store.url_codec import SubstringTable, encode_path

ALPHABET = list(ascii_letters + digits + "-._~/?&=%+,:;@!()")
TABLE_SIZE = 256
MIN_SITES = 40  # keeps out substrings that belong to a few sites
PATHS_PER_SITE = 60  # keeps large sites from deciding the table
ROUNDS = 50
ADDED_PER_ROUND = 6


def read_sites(url_list: Path, spell: Callable[[str], str | None] = normalize) -> dict[str, list[str]]:
    """Return the normalized URLs of each site, in the order of the sites' names."""
    sites = defaultdict(list)
    with (gzip.open if url_list.suffix == ".gz" else open)(url_list, "rt", encoding="utf-8") as lines:
        for url in filter(None, map(spell, lines)):
            sites[site_name(hostname(split_url(url)[1]))].append(url)
    return dict(sorted(sites.items()))


def is_held_out(site: str) -> bool:
    return zlib.crc32(site.encode()) % 5 == 0


def paths_of(urls: list[str]) -> list[str]:
    return [split_url(url)[2] for url in urls]


def train(sites: list[list[str]]) -> list[str]:
    """Each round joins the commonest neighbouring substrings, then drops those that save least."""
    samples = [sorted(paths, key=lambda path: zlib.crc32(path.encode()))[:PATHS_PER_SITE] for paths in sites]
    learned: list[str] = []
    for round_number in range(ROUNDS + 1):
        table = SubstringTable(ALPHABET + learned)
        uses: Counter[str] = Counter()
        joins: Counter[str] = Counter()
        sites_with: Counter[str] = Counter()
        for paths in samples:
            splits = [table.split(path[1:]) for path in paths]
            uses.update(piece for pieces in splits for piece in pieces)
            pairs = [left + right for pieces in splits for left, right in pairwise(pieces)]
            joins.update(pairs)
            sites_with.update(set(pairs))
        saving = {piece: uses[piece] * (cost_without(piece, learned) - 1) for piece in learned}
        learned = sorted(learned, key=saving.__getitem__, reverse=True)[: TABLE_SIZE - len(ALPHABET)]
        if round_number < ROUNDS:
            learned += [pair for pair, _ in joins.most_common() if sites_with[pair] >= MIN_SITES][:ADDED_PER_ROUND]
    return sorted(ALPHABET + learned)


def cost_without(piece: str, learned: list[str]) -> int:
    parts = [other for other in learned if other != piece and other in piece]
    return len(SubstringTable([*set(piece), *parts]).split(piece))


def report(label: str, sites: list[list[str]], table: SubstringTable) -> None:
    paths = [path for site in sites for path in site]
    raw = sum(map(len, paths)) / len(paths)
    coded = sum(len(encode_path(path, table)) for path in paths) / len(paths)
    print(f"{label}: {len(sites)} sites, {len(paths)} paths, {raw:.1f} bytes raw, {coded:.1f} coded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("urls", type=Path, help="one URL a line")
    parser.add_argument("--output", type=Path, help="where to write the table")
    arguments = parser.parse_args()

    training: list[list[str]] = []
    held_out: list[list[str]] = []
    for site, urls in read_sites(arguments.urls).items():
        (held_out if is_held_out(site) else training).append(paths_of(urls))
    if len(training) < MIN_SITES or not held_out:
        parser.error(f"the list has too few sites: {MIN_SITES} are needed for training, and more to hold out")
    substrings = train(training)
    if arguments.output:
        arguments.output.write_text("\n".join(substrings) + "\n", "ascii")
    table = SubstringTable(substrings)
    report("training", training, table)
    report("held out", held_out, table)


if __name__ == "__main__":
    main()
