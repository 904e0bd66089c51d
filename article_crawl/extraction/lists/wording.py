"""The words by which the parts of a list's page are known. The public ones also run as JavaScript patterns."""

import re

MORE = (
    r"^(?:(?:show|load|view|see|get|display)(?: me)?(?: \d+)? (?:more|older|next|additional)|more|older)"
    r"(?: \d+)?(?: search)?(?: (?:results|articles|stories|posts|news|items|entries))?$"
    r"|^(?:mehr|weitere|ältere)(?: (?:ergebnisse|suchergebnisse|artikel|treffer|beiträge|meldungen))?"
    r"(?: (?:laden|anzeigen|zeigen))?$"
    r"|^(?:(?:voir|afficher|charger) )?(?:plus|davantage)(?: de résultats| d.articles)?$"
    r"|^(?:(?:ver|cargar|mostrar|carregar|veja) )?(?:más|mais)(?: (?:resultados|noticias|notícias|artículos))?$"
    r"|^(?:(?:mostra|carica|vedi) )?(?:altr[io]|di più)(?: (?:risultati|articoli))?$"
    r"|^(?:(?:toon|laad) )?meer(?: (?:resultaten|artikelen))?(?: (?:laden|tonen))?$"
    r"|^(?:visa|vis|ladda|last|hent|se) (?:fler|flere|mer|mere)|^näytä lisää|^(?:pokaż|załaduj|zobacz|wczytaj) więcej"
    r"|^(?:načíst|zobrazit) (?:další|více)|^daha fazla|^(?:muat|tampilkan) lebih|^xem thêm"
    r"|^(?:показать|загрузить) (?:ещ[её]|больше)|^(?:показати|завантажити) (?:ще|більше)|περισσότερα$|المزيد"
    r"|^(?:טען|הצג) עוד|^और (?:देखें|लोड)|もっと(?:見る|みる|読む)|さらに(?:表示|読み込)"
    r"|(?:加载|查看|显示|載入)更多|더 ?보기"
)
NEXT = (
    r"^(?:(?:go to )?(?:the )?next(?: page| \d+| results)?|older(?: posts| entries| results| articles)?|weiter"
    r"|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente|próxim[ao](?: página)?|seguinte|avanti"
    r"|(?:pagina )?successiv[ao]|volgende(?: pagina)?|nästa|neste|næste|seuraava|następna|další|sonraki|далее"
    r"|следующая(?: страница)?|التالي|次へ|次のページ|下一[页頁]|다음)$"
)
# In a class or another attribute. Developers write these in English, whatever the page's language.
MORE_NAME = r"(?:load|show|view|see|fetch)[-_]?(?:more|older|next)|more[-_]?(?:btn|button|posts)|(?:^| )more(?: |$)"
MARK_NAME = r"sentinel|infinite|endless|spinner|load(?:er|ing|[-_]?more)|next[-_]?(?:page|url)|\bmore\b|revealed"
LOADER_NAME = r"load[-_]?(?:more|older|next)|data-remote|hx-get"  # of a link that a script follows in place
# In the words or names of what is never clicked: comments, subscriptions, accounts, consent and the like.
BARRED = (
    r"[ck]omm?[eé]nt(?!ary)|комм?ент|σχόλι|yorum|hozzászól|reacties|تعليق|תגוב|[评評][论論]|コメント|댓글|disqus"
    r"|replies|su[bs]s?[ck]ri[bp]|\babon|\bassin|iscriv|prenum|tilaa|předpla|előfizet|feliratk|подпис|підпис|εγγραφ"
    r"|اشتر|[订訂][阅閱]|購読|구독|langgan|đăng (?:ký|nhập)|newsletter|paywall|donat|spenden"
    r"|\blog[-_ ]?(?:in|on)|\blogg|inlogg|sign[-_ ]?(?:in|up)|regist|anmeld|einlogg|connexion|connecter|sesión|entrar"
    r"|accedi|kirjaudu|zaloguj|přihl|giriş|войти|увійти|ログイン|登[录入錄]|로그인|تسجيل"
    r"|cookie|consent|gdpr|privacy|\ba[ck][ckz]?ep?t|agree|zustimm|aceit|akkoord|godk|hyväksy|souhlas|kabul|принять"
    r"|соглас|同意|동의|\bshare\b|\bfollow|(?:to|scroll)[-_ ]?top|carousel|slider|swiper|slick"
)
is_barred = re.compile(BARRED).search
is_more = re.compile(MORE).search
is_next = re.compile(NEXT).search

_NUMBER = r"(?<![\d.,])(\d{1,3}(?:[,.' ]\d{3})+|\d{1,9})(?![.,]?\d)"
_RESULTS = (
    r"(?:search |total |matching )?(?:results?|hits|matches|(?:articles?|stories|items) found|treffer|(?:such)?ergebnis"
    r"|résultats?|resultados?|risultat[io]|resulta(?:ten|ter|at)|träffar|treff|wynik|výsledk|sonuç|результат|نتيجة"
    r"|件|条结果|个结果|건)"
)
_TOTALS = [
    re.compile(pattern)
    for pattern in (
        rf"\d ?(?:-|–|to|bis|à|a) ?[\d,.]+ (?:\w+ )?(?:of|von|sur|de|di|van|av|из) {_NUMBER}",
        rf"{_RESULTS}\w* (?:out )?of {_NUMBER}",
        rf"{_NUMBER} ?{_RESULTS}(?!\w* (?:per|pro|par|por|a) )",
        rf"(?:\bfound|{_RESULTS}\w*(?: found)? ?[:(]) ?{_NUMBER}",
    )
]
_VAGUE = re.compile(r"\d\+|(?:about|around|approximately|over|more than|etwa|ungefähr|über|environ|plus de|más de) \d")
_NOTHING = re.compile(r"\bno (?:search )?(?:results|matches)\b|keine (?:treffer|ergebnisse)|aucun résultat")


def label(text: str) -> str:
    """A button's or link's text in lower case, without arrows and other ornaments."""
    return re.sub(r"^\W+|\W+$", "", " ".join(text.lower().split()))


def total_in(text: str, is_about_total: bool = False) -> int | None:
    """The exact number of results that a line announces."""
    text = " ".join(text.lower().split())
    if _VAGUE.search(text):
        return None
    match = next((match for pattern in _TOTALS if (match := pattern.search(text))), None)
    if match is None and _NOTHING.search(text):
        return 0
    if match is None and is_about_total:
        match = re.search(_NUMBER, text)
    return int(re.sub(r"\D", "", match[1])) if match else None
