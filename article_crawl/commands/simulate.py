import argparse
import json
from dataclasses import asdict
from pathlib import Path

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, only_argument, show
from article_crawl.core.errors import InputError


class Command(PlainErrors, ScrapyCommand):
    usage = "TRACE.csv|steady|news [--policy P] [--budget PER_DAY] [--from DAY] [--to DAY] [--json] [--plot FILE]"
    description = "Replay page changes through a revisit policy, to choose a budget"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--policy", help="adaptive, nutch, heritrix, uniform, module.Class, or oracle")
        parser.add_argument("--budget", metavar="PER_DAY", help="fetches a day")
        parser.add_argument("--from", dest="first_day", metavar="DAY", help="YYYY-MM-DD, or days since the start")
        parser.add_argument("--to", dest="last_day", metavar="DAY", help="stop when this day begins")
        parser.add_argument("--seed", type=int, default=1, help="for the built-in workloads")
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.add_argument("--plot", metavar="FILE", type=Path, help="draw freshness against budget (png, svg, pdf)")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.files import replacing
        from article_crawl.frontier.simulation import load_workload, oracle, simulate
        from article_crawl.frontier.simulation.report import BUDGET_FACTORS, draw, plot_format, summary_lines
        from article_crawl.frontier.simulation.scoring import check_budget

        source = only_argument(args, "trace file or workload")
        image_format = plot_format(opts.plot) if opts.plot else None
        policy = opts.policy or self.settings.get("RECRAWL_POLICY") or "adaptive"
        workload = load_workload(source, opts.first_day, opts.last_day, opts.seed)
        budget = _budget(opts.budget) if opts.budget is not None else workload.budget
        factors = BUDGET_FACTORS if image_format else (1,)
        check_budget(workload, budget)
        check_budget(workload, budget * max(factors))

        results = [
            oracle(workload, budget * factor) if policy == "oracle" else simulate(workload, policy, budget * factor)
            for factor in factors
        ]
        result = results[factors.index(1)]
        if opts.json:
            show([json.dumps({"policy": policy, "budget": budget, **asdict(result)}, indent=2)])
        else:
            show(summary_lines(policy, budget, result))
        if image_format:
            with replacing(opts.plot) as file:
                file.write(draw({Path(source).name: {policy: results}}, image_format))


def _budget(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"--budget must be a number of fetches a day, not {text!r}.") from None
