"""Whether a page that looks like a script shell is worth a browser, by what rendering has added on its site.

Shells are of one kind if they share their top directory, their scripts and their empty containers.
"""

from typing import NamedTuple

WHOLE_SITE = ""  # in place of a kind
KIND_PATIENCE = 4
SITE_PATIENCE = 16
MOST_CREDIT = 25


class Trials(NamedTuple):
    gains: int = 0
    misses: int = 0  # shells since the last gain, whether they were rendered or not

    def after(self, has_gained: bool) -> "Trials":
        return Trials(self.gains + 1, 0) if has_gained else Trials(self.gains, self.misses + 1)

    def is_open(self, patience: int) -> bool:
        """Once patience has run out, ever rarer tries notice when a site changes."""
        is_probe = self.misses & (self.misses - 1) == 0 and self.misses > patience
        return is_probe or self.misses < patience * (1 + min(self.gains, MOST_CREDIT))


def is_worth_rendering(kind: Trials, site: Trials) -> bool:
    """The whole site's misses are fruitless kinds, for sites on which every page is a kind of its own."""
    return kind.is_open(KIND_PATIENCE) and (kind != Trials() or site.is_open(SITE_PATIENCE))
