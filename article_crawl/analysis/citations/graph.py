"""Writes who cites whom as GEXF, the format of Gephi."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.sax.saxutils import quoteattr

from article_crawl.analysis.citations.scope import Source
from article_crawl.analysis.files import replacing
from article_crawl.store.citing import CitationCount

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE_COLUMNS = {"in_scope": "boolean", "publisher": "string", "tags": "string"}
_EDGE_COLUMNS = dict.fromkeys(("articles", "by_link", "by_alias", "by_handle"), "integer")


def write_graph(
    target: Path, nodes: Iterable[str], pairs: Iterable[CitationCount], sources: Mapping[str, Source]
) -> None:
    """A site that is also a source is one node, as both have the same key."""
    with replacing(target) as file:

        def write(line: str) -> None:
            file.write(f"{line}\n".encode())

        write('<?xml version="1.0" encoding="UTF-8"?>')
        write('<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">')
        write('<graph mode="static" defaultedgetype="directed">')
        write(_declared("node", _NODE_COLUMNS))
        write(_declared("edge", _EDGE_COLUMNS))
        write("<nodes>")
        for key in nodes:
            write(_node(key, sources.get(key)))
        write("</nodes>\n<edges>")
        for number, pair in enumerate(pairs):
            write(_edge(number, pair))
        write("</edges>\n</graph>\n</gexf>")


def _declared(kind: str, columns: Mapping[str, str]) -> str:
    lines = "".join(f'<attribute id="{name}" title="{name}" type="{form}"/>' for name, form in columns.items())
    return f'<attributes class="{kind}">{lines}</attributes>'


def _node(key: str, source: Source | None) -> str:
    values = ("true", source.publisher, "; ".join(source.tags)) if source else ("false", "", "")
    label = (source and source.name) or key
    return f"<node id={_quoted(key)} label={_quoted(label)}>{_values(_NODE_COLUMNS, map(_quoted, values))}</node>"


def _edge(number: int, pair: CitationCount) -> str:
    counts = _values(_EDGE_COLUMNS, [f'"{getattr(pair, name)}"' for name in _EDGE_COLUMNS])
    ends = f"source={_quoted(pair.site)} target={_quoted(pair.source)}"
    return f'<edge id="{number}" {ends} weight="{pair.citations}">{counts}</edge>'


def _values(names: Iterable[str], quoted: Iterable[str]) -> str:
    values = "".join([f'<attvalue for="{name}" value={value}/>' for name, value in zip(names, quoted, strict=True)])
    return f"<attvalues>{values}</attvalues>"


def _quoted(text: str) -> str:
    return quoteattr(_NOT_IN_XML.sub("\ufffd", text))
