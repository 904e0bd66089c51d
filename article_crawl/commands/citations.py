import argparse
from contextlib import closing
from pathlib import Path

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, add_filter_options, only_argument, selection_of, show, warn
from article_crawl.core.errors import InputError


class Command(PlainErrors, ScrapyCommand):
    usage = "SCOPE.csv -o citations.csv"
    description = "Find the articles that cite the sources in a scope table"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--output", "-o", metavar="FILE", help="the citations: .csv, .jsonl, .xlsx or .parquet")
        parser.add_argument("--counts", metavar="FILE", help="the counts by site and source (default: NAME-counts.csv)")
        parser.add_argument("--graph", metavar="FILE", help="the GEXF graph (default: NAME.gexf)")
        parser.add_argument("--self-citations", action="store_true", help="keep a source's citations of itself")
        parser.add_argument("--ignore-case", action="store_true", help="find the alias The Sun in 'the sun' too")
        parser.add_argument("--any-twitter", action="store_true", help="add all handles, and links to any tweet")
        parser.add_argument(
            "--suffix", action="append", default=[], help="add links to any domain that ends so, such as .co.il"
        )
        parser.add_argument("--expand", action="store_true", help="first resolve short links, and remember them")
        parser.add_argument(
            "--shortener", action="append", default=[], metavar="HOST", help="expand the links on this host too"
        )
        parser.add_argument(
            "--no-default-shorteners", action="store_true", help="expand only on the hosts that --shortener names"
        )
        add_filter_options(parser)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.citations.finder import Options
        from article_crawl.analysis.citations.report import OutputFiles, linked_urls, write_citations
        from article_crawl.analysis.citations.scanning import ScanJob
        from article_crawl.analysis.citations.scope import read_scope, typed_host
        from article_crawl.analysis.citations.shorteners import USUAL_HOSTS, Shorteners

        scope = Path(only_argument(args, "scope table")).expanduser()
        if not opts.output:
            raise InputError("Name the file to write, as in -o citations.csv.")
        if (opts.shortener or opts.no_default_shorteners) and not opts.expand:
            raise InputError("A list of shorteners is of use only with --expand.")
        config, selection = self.config, selection_of(opts)
        targets = OutputFiles.checked(scope, opts.output, opts.counts, opts.graph)
        suffixes = tuple(f".{typed_host(suffix, '--suffix', '.co.il')}" for suffix in _listed(opts.suffix))
        options = Options(opts.self_citations, opts.any_twitter, opts.ignore_case, suffixes)
        shorteners = Shorteners([*_listed(opts.shortener), *(() if opts.no_default_shorteners else USUAL_HOSTS)])
        sources = read_scope(scope, warn)
        with self.reading_store() as store:
            job = ScanJob(store.database.place, store.search.condition(selection), sources, options)
            if opts.expand:
                from article_crawl.analysis.citations.expansion import Expansion

                with closing(Expansion(store, config, shorteners, lambda line: show([line]))) as expansion:
                    expansion.run(linked_urls(job, store.database), self.settings)
            show(write_citations(job, store.database, config, targets))


def _listed(values: list[str]) -> list[str]:
    return [item for value in values for item in value.split(",")]
