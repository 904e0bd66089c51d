"""Runs `serve` as a user would."""

import json
import signal
from contextlib import contextmanager
from dataclasses import dataclass

import requests


@dataclass
class Served:
    url: str
    greeting: str
    output: str = ""  # after the greeting, once it has stopped

    def check(self, urls, **options):
        """The rows by number, and the totals."""
        answer = requests.post(self.url + "check.jsonl", "\n".join(urls).encode(), params=options)
        assert answer.status_code == 200, answer.text
        *rows, last = map(json.loads, answer.text.splitlines())
        return sorted(rows, key=lambda row: row["number"]), last["totals"]


@contextmanager
def serving(user, *words, **options):
    process = user.start("serve", "--port", "0", *words, **options)
    greeting = ""
    while "Open " not in greeting:
        line = process.stdout.readline()
        assert line, process.stderr.read()
        greeting += line
    served = Served(line.split()[1], greeting)
    yield served
    process.send_signal(signal.SIGINT)
    served.output, errors = process.communicate()
    assert (process.returncode, errors) == (0, "")
