"""The lines of the INI files that users write. configparser would refuse much that they mean plainly."""

import re

_TRAILING_COMMENT = re.compile(r"\s[#;]\s.*")  # the second space tells it from a selector's id
_AS_TYPED = str.maketrans("“”‘’\u00a0", "\"\"'' ")


def without_comment(line: str) -> str:
    """With plain quotes and spaces. Empty if the line says nothing."""
    text = _TRAILING_COMMENT.sub("", line.translate(_AS_TYPED)).strip()
    return "" if text.startswith(("#", ";")) else text


def unquoted(value: str) -> str:
    return value[1:-1] if value[:1] in "\"'" and value[:1] == value[-1:] else value
