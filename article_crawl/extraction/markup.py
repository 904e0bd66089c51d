"""Patterns that read tags as the HTML tokenizer does, without a tree. Each only moves forward."""

import re

# A comment, or a tag: its slash, name, attributes and closing bracket.
TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))
      | <(/?)([a-zA-Z][^\s/>]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+)(>?)""",
    re.S | re.X,
)
ATTRIBUTE = re.compile(r"""([^\s/=]++)\s*+(?:=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
RAW_TEXT_END = {
    tag: re.compile(f"</{tag}", re.I) for tag in ("script", "style", "textarea", "title", "iframe", "noframes", "xmp")
}
