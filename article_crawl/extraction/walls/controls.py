"""The forms and buttons by which a reader gets through a wall. The outline leaves them out, so these read the tree."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.tree.outline import Element
from article_crawl.extraction.walls import wording
from article_crawl.extraction.walls.phrases import spaced

PASSWORD_FIELD = 'input[type="password" i]'
_BUTTONS = (
    'button, input[type="submit" i], input[type="button" i], [role="button"], a[class*="btn"], a[class*="button"]'
)
_TYPED_FIELDS = 'textarea, input:not([type]), input:is([type="text" i], [type="email" i], [type="search" i])'
_CONSENT_NAME = re.compile(r"consent|agree|accept|cookie|gdpr|didomi|onetrust", re.I)
_MOST_CONTROLS = 40
_MOST_NODES = 20
_MOST_LEVELS = 12
_LONGEST_LABEL = 60


def password_fields(root: LexborNode) -> list[LexborNode]:
    return root.css(PASSWORD_FIELD)[:_MOST_CONTROLS]


def asks_only_for_a_password(field: LexborNode) -> bool:
    """Whether the password is the post's. That of an account goes with a name."""
    form = form_around(field)
    return form is not None and form.css_first(_TYPED_FIELDS) is None


def accept_buttons(root: LexborNode) -> list[LexborNode]:
    return list(filter(_accepts, root.css(_BUTTONS)[:_MOST_CONTROLS]))


def choice_forms(root: LexborNode) -> list[LexborNode]:
    """Forms that are sent with a press of a button, with nothing to fill in or pick."""
    return [
        form
        for form in root.css('form[method="post" i]')[:_MOST_CONTROLS]
        if form.css_first(_BUTTONS) and not form.css_first(f'{_TYPED_FIELDS}, {PASSWORD_FIELD}, [type="radio"]')
    ]


def fields_in(box: LexborNode) -> list[LexborNode]:
    """Its buttons and password fields."""
    return box.css('button, input:is([type="submit" i], [type="password" i])')[:_MOST_CONTROLS]


def is_password(control: LexborNode) -> bool:
    return (control.attributes.get("type") or "").lower() == "password"


def boxes_around(page: ParsedPage, controls: list[LexborNode]) -> dict[LexborNode, Element]:
    """For each control, the innermost element around it that has text. Those in menus that were not read have none."""
    if not controls:
        return {}
    elements = {element.node.mem_id: element for element in page.outline.elements}
    boxes = {}
    for control in controls:
        node: LexborNode | None = control
        for _ in range(_MOST_LEVELS):
            if node is None or node.tag in ("nav", "aside", "footer"):
                break
            if box := elements.get(node.mem_id):
                boxes[control] = box
                break
            node = node.parent
    return boxes


def _accepts(button: LexborNode) -> bool:
    form = form_around(button)
    names = [node.attributes.get(key) for node in (button, form) if node for key in ("id", "name", "value", "action")]
    is_named = _CONSENT_NAME.search(" ".join(name[:200] for name in names if name))
    return bool(is_named) or wording.ACCEPT.occur_in(spaced(label(button)))


def label(button: LexborNode) -> str:
    pieces = (node.text_content or "" for node in islice(button.traverse(include_text=True), _MOST_NODES))
    return ("".join(pieces).strip() or button.attributes.get("value") or "")[:_LONGEST_LABEL]


def form_around(control: LexborNode) -> LexborNode | None:
    node = control.parent
    for _ in range(_MOST_LEVELS):
        if node is None or node.tag == "form":
            return node
        node = node.parent
    return None
