"""What addresses and titles say about the kind of page."""

import re

FRONT_PATH = re.compile(r"/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.I)
LISTING_PATH = re.compile(
    r"/(?:tags?|topics?|category|categories|sections?|authors?|staff|people|profile|label|kategorie|schlagwort|thema"
    r"|themen|autor|auteur|rubrique|categoria|etiqueta)(?:/[^/]+)?/?$"
    r"|/(?:page|seite|pagina)[/-]\d+/?$|/archives?/?$|/(?:19|20)\d\d(?:/\d\d?){0,2}/?$",
    re.I,
)
_YEAR = r"(?:1[89]|20)\d\d"
_MONTH = r"(?:0?[1-9]|1[0-2]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_PERIOD = rf"{_YEAR}[/_.-]{_MONTH}(?:[/_.-]{_DAY})?|(?:{_DAY}[/_.-])?{_MONTH}[/_.-](?:{_DAY}[/_.-])?{_YEAR}"
# Digits with nothing between them (20240514) may as well be a story's number, unless the key says otherwise.
PERIOD_PATH = re.compile(rf"/(?:{_PERIOD})(?:/?|/index\.\w+|\.[a-z]+)$", re.I)
_PERIOD_KEY = r"(?:[\w-]*(?:date|datum|fecha)|day|month|year|jahr|monat|ym|[dmy])"
PERIOD_QUERY = re.compile(rf"(?:^|&)(?:{_PERIOD_KEY}={_YEAR}(?:\d\d){{0,2}}|[\w-]+=(?:{_PERIOD}))(?:&|$)", re.I)
STORY_QUERY = re.compile(r"(?:^|&)(?:p|\w*id|article|story|slug)=", re.I)
SLUG = re.compile(r"[^\W\d]-[^\W\d_]+-[^\W\d]|\d{5}")
TOOL_PATH = re.compile(
    r"/(?:search|suche|recherche|buscar|busca|calendar|kalender|calendrier|calendario)(?:\.\w+)?(?:/[^/]*|[/\d-]*)$",
    re.I,
)
SERVICE_PATH = re.compile(
    r"/(?:about|contact|privacy|terms|cookies?|imprint|impressum|kontakt|datenschutz|login|sign-?in|register|subscribe"
    r"|advertise|newsletters?)(?:-(?:us|policy|of-use|of-service))?(?:\.\w+|/)?$",
    re.I,
)
LISTING_QUERY = re.compile(r"(?:^|&)(?:q|s|query|search|cat|tag|author|paged|month|day)=", re.I)

LISTING_TITLE = re.compile(
    r"^(?:tag|category|author|archives?|topic|kategorie|schlagwort|catégorie|categoría) ?:|\barchives?(?:$|:| [-–|])"
    r"|^(?:posts|articles|stories) (?:by|tagged|in)\b|^(?:events (?:for|on|in)|calendar\b)"
    r"|^(?:search(?: results|$|:)|results for|you searched|suchergebnis|résultats de recherche|resultados de b)"
    r"|^(?:搜索结果|検索結果|результаты поиска)",
    re.I,
)
ERROR_TITLE = re.compile(
    r"^\W*(?:(?:http|error|fehler|erreur|ошибка) )?(?:40[0134]|410|50[0234])(?:\W*$| ?[-–:|]| (?:error|not|forb|page))"
    r"|^\W*(?:error|oops|not found|forbidden|access denied|gone|just a moment|service unavailable)\W*$"
    r"|^\W*(?:internal server error|nothing (?:was )?found|something went wrong|no results)"
    r"|\b(?:page|article|story|content|file)\b.{0,30}"
    r"(?:not found|(?:not|n.t) (?:be found|exist)|no longer (?:avail|exis))"
    r"|(?:not|n.t) (?:seem to )?find (?:that|the|this) page"
    r"|seite.{0,20} nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina non trovata"
    r"|pagina niet gevonden|страница не найдена"
    r"|nie znaleziono strony|sayfa bulunamadı|الصفحة غير موجودة"
    r"|页面不存在|页面未找到|找不到页面"
    r"|ページが見つかりません|페이지를 찾을 수 없",
    re.I,
)
