"""Serves one site until Ctrl-C or SIGTERM: python -m tests.proving_ground wordpress"""

import argparse
import signal
from contextlib import suppress
from functools import partial

from tests.proving_ground.mediawiki import MediaWiki
from tests.proving_ground.pelican import Pelican
from tests.proving_ground.vue import ROUTES, VueApp
from tests.proving_ground.wordpress import WordPress

SITES = {"wordpress": WordPress, "mediawiki": MediaWiki, "pelican": Pelican} | {
    f"vue-{routes}": partial(VueApp, routes=routes) for routes in ROUTES
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.proving_ground", description=__doc__)
    parser.add_argument("site", choices=SITES)
    parser.add_argument("--port", type=int, default=0, help="default: any that is free")
    options = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), SITES[options.site](port=options.port) as site:
        print(site.url, flush=True)
        signal.pause()
