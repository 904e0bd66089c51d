"""What the words around a date say of it. Patterns match lower-case text."""

import re

from article_crawl.extraction.dates.candidate import Event

PUBLISHED = re.compile(
    r"publi(?:sh|é|e\b|ca[dt]|cer|sert|kov|kac|ziert|cación)|posted|pubdate|created|written|filed|released"
    r"|veröffentlich|erstellt|geschrieben|verfasst|erschienen|gepostet|pubblicat|posté|mis en ligne|geplaatst"
    r"|(?:artikel|beitrag|eintrag) wurde am"  # the verb comes too late to be read as a label
    r"|julkaistu|udgivet|dodano|yayın|diterbitkan|đăng|опублик|опубліков|δημοσι|نشر|انتشار|פורסם|प्रकाशित|เผยแพร่"
    r"|发布|發布|發佈|发表|公開|掲載|配信|投稿|입력|등록"
)
MODIFIED = re.compile(
    r"updat|modifi|edited|revis(?:ed|ion)|aktualis|geändert|änderung|bearbeitet|mise? à jour|\bmàj|actuali[zs]|atualiz"
    r"|aggiorn|bijgewerkt|gewijzigd|uppdater|oppdater|opdater|päivit|aktualiz|güncel|diperbarui|cập nhật|frissít|uppfær"
    r"|обновл|оновл|ενημερ|تحديث|עודכן|अपडेट|更新|수정"
)
DATE_LABEL = re.compile(r"\b(?:date|datum|stand|vom|fecha|data|дата)\W{0,3}$|(?:日期|时间|時間)\W{0,3}$")
BYLINE = re.compile(r"(?:^|\W)(?:by|von|par|por|door|author|autor)\b|comment|kommentar")
# The site's clock, legal lines, sources and events
NOT_THE_ARTICLE = re.compile(
    r"today is|today's|heute ist|aujourd'hui,? nous|nous sommes le|hoy es|hoje é|oggi è|сегодня:|今天是|©|copyright"
    r"|retrieved|accessed|abgerufen|consulté|deadline|expires|valid until|member since|joined|\bborn\b|\bwhen:"
)
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?。][\"”»]?$")
_FIELD_BEFORE = re.compile(r"(?:^|[|•·/,–—-])\s*(?:\w{2,10}\.?,? )?$")  # perhaps with a weekday
_FIELD_AFTER = re.compile(r"\s*(?:г\.|r\.)?\s*(?:$|[|•·/,–—-]|by |von |par |por )", re.I)
_LABEL_REACH = 45


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-4:]))


def stands_apart(lead: str, rest: str) -> bool:
    """Whether a date is a field of its own, as in "Sport | 3 May 2024 | Ana Ruiz"."""
    return bool(_FIELD_BEFORE.search(lead[-16:]) and _FIELD_AFTER.match(rest))


def is_label(line: str) -> bool:
    """Whether a line could be the label of a date on the next."""
    return len(line) < 25 and "©" not in line and not any(map(str.isdigit, line))


def labelled_event(lead: str, rest: str = "") -> Event | None:
    """The event named by the label nearest before a date or, in languages that end with the verb, after it."""
    labels = _labels(lead[-_LABEL_REACH:])
    if labels:
        return labels[max(labels)]
    labels = _labels(rest) if len(rest) < _LABEL_REACH and not any(map(str.isdigit, rest[-12:])) else {}
    return labels[min(labels)] if labels else None


def _labels(text: str) -> dict[int, Event]:
    text = text.lower()
    patterns = (PUBLISHED, Event.PUBLISHED), (MODIFIED, Event.MODIFIED)
    return {match.start(): event for pattern, event in patterns for match in pattern.finditer(text)}


def named_event(names: str) -> Event | None:
    """The event that a class, key or tag name stands for. Themes write "published updated" for an unedited post."""
    names = names.lower()
    if PUBLISHED.search(names) and "last" not in names:
        return Event.PUBLISHED
    return Event.MODIFIED if MODIFIED.search(names) else None
