"""Debian's WordPress on MariaDB, with its own robots.txt, sitemaps, feeds and REST API."""

import getpass
import shutil
from html import escape

from tests.proving_ground.content import AUTHORS
from tests.proving_ground.php_site import SCRIPTS, PhpSite
from tests.proving_ground.site import installed

_NEXT_PAGE = "<!-- wp:nextpage -->\n<!--nextpage-->\n<!-- /wp:nextpage -->"
_MARIADB = """--no-defaults --skip-networking --skip-grant-tables --innodb-flush-log-at-trx-commit=0
    --innodb-log-file-size=8M --innodb-doublewrite=0 --innodb-file-per-table=0 --innodb-use-native-aio=0"""


class WordPress(PhpSite):
    """Every 15th post is split in three, and every 7th has comments. The site keeps Berlin's time.

    `theme` is twentytwentyone, a classic theme, or twentytwentythree, a block theme.
    """

    script = "wordpress_change.php"

    def __init__(self, count=300, port=0, *, api=True, theme="twentytwentyone", permalinks="/%postname%/"):
        super().__init__(count, port)
        self._options = {"api": api, "theme": theme, "permalinks": permalinks}
        self._next_post = {"type": "post", "password": ""}

    @property
    def split_articles(self):
        return [article for article in self.articles if _is_split(article)]

    def add(self, published=None, **post):
        """`type` may be review, which the API exposes, or letter, which it does not. `password` locks the post."""
        usual, self._next_post = self._next_post, self._next_post | post
        article = super().add(published)
        self._next_post = usual
        return article

    def switch_api(self, on):
        """Off, it answers 401 as security plug-ins make it, and pages still link to it."""
        self._change(api=on)

    def _start(self):
        root = installed("usr/share/wordpress")
        self._environment |= {
            "WP_ROOT": str(root),
            "WP_URL": self.url,
            "WP_SOCKET": str(self._start_mariadb()),
            "WP_CONFIG_FILE": str(SCRIPTS / "wordpress_config.php"),
        }
        self._php(SCRIPTS / "wordpress_install.php", self._options["theme"], self._options["permalinks"])
        if not self._options["api"]:
            self.switch_api(False)
        self._serve(root, "wordpress_router.php")

    def _start_mariadb(self):
        data, socket, log = (self.folder / name for name in ("data", "mariadb.sock", "mariadb.log"))
        (data / "wordpress").mkdir(parents=True)
        places = f"--datadir={data}", f"--socket={socket}", f"--tmpdir={self.folder}", f"--user={getpass.getuser()}"
        server = self._launch(log, shutil.which("mariadbd") or "/usr/sbin/mariadbd", *_MARIADB.split(), *places)
        self._wait_for(server, log, "ready for connections")
        return socket

    def _source(self, article):
        blocks = [
            f"<!-- wp:paragraph -->\n<p>{escape(text)}</p>\n<!-- /wp:paragraph -->" for text in article.paragraphs
        ]
        if _is_split(article):
            for cut in (len(blocks) * 2 // 3, len(blocks) // 3):
                blocks.insert(cut, _NEXT_PAGE)
        is_new_with_comments = not article.url and article.number % 7 == 0
        readers = AUTHORS[:2] if is_new_with_comments else []
        comments = [{"author": name, "text": self._writer.paragraph()} for name in readers]
        return article.as_json() | self._next_post | {"content": "\n\n".join(blocks), "comments": comments}


def _is_split(article):
    return article.number % 15 == 0
