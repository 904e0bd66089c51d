import argparse
import asyncio

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, no_argument, progress_lines, show


class Command(PlainErrors, ScrapyCommand):
    description = "Extract the stored pages again from the WARC files, with no network"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.wording import counted
        from article_crawl.sources.reextraction import SHOWN_PROBLEMS, Reextraction
        from article_crawl.store import open_for_writing, require_crawl

        no_argument(args, "reextract")
        config = self.config
        require_crawl(config.database)
        with open_for_writing(config.database) as store:
            reextraction = Reextraction(store, config)
            asyncio.run(reextraction.run(progress_lines(config.progress_interval, "page")))
        tally = reextraction.tally
        counts = tally.counts
        done = counted(counts["changed"] + counts["same"], "remaining page" if tally.is_resumed else "page")
        show([f"Extracted {done} again; {counts['changed']:,} came out differently."])
        if counts["unarchived"]:
            show([f"Left as they were, being in no WARC file: {counted(counts['unarchived'], 'page')}."])
        if files := sorted(tally.missing_files):
            show(
                [
                    f"Left as they were, being in {counted(len(files), 'WARC file')} that {config.warc_dir} lacks:"
                    f" {counted(counts['elsewhere'], 'page')}. Run this where those are, too.",
                    *(f"  {name}" for name in files[:SHOWN_PROBLEMS]),
                ]
            )
        if counts["failed"]:
            show([f"Left as they were, after an error: {counted(counts['failed'], 'page')}."])
            show(f"  {problem}" for problem in tally.problems)
        if counts["failed"] or 0 < counts["unarchived"] + counts["elsewhere"] == counts.total():
            self.exitcode = 1
