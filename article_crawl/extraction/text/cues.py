"""Words that give away what a line is for, in more languages than the classifier's training pages have."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words in the text: pleas to the reader, pointers to other pages, and credits.
PLEAS = _words(
    """subscribe subscribing subscription subscriber subscribers newsletter newsletters inbox login donate donation
    click download app follow whatsapp telegram facebook instagram twitter javascript browser cookies affiliate
    abonnieren abonniere abo abonnent abonnenten anmelden registrieren spenden spende unterstützen klicken folgen
    provision abonnez abonnés abonné abonnement inscrivez suivez cliquez connectez suscríbete suscribite suscriptores
    suscripción regístrate síguenos únete clic assine assinante assinantes siga clique inscreva abbonati iscriviti
    seguici clicca abonneer volg klik prenumerera abonner subskrybuj obserwuj kliknij подписывайтесь подпишитесь
    підписуйтесь abone tıklayın 구독 제보"""
)
POINTERS = _words(
    """^read ^related ^also ^see ^more ^watch ^listen ^recommended ^previous ^next ^tags ^share ^lesen ^lies ^mehr ^auch
    ^siehe ^weitere ^lesetipp ^weiterlesen ^lire ^voir ^lea ^lee ^leer ^también ^leia ^veja ^leggi ^lees ^läs ^les ^læs
    ^czytaj ^zobacz ^přečtěte ^читайте ^читать ^смотрите ^baca ^ayrıca ^اقرأ ^관련기사 ▶ ► → >"""
)
CREDITS = _words(
    """© ⓒ copyright reserved photo photograph photos foto fotos bild image images getty credit crédit crédito courtesy
    illustration screenshot shutterstock reporting editing contributed vorbehalten réservés reservados riservata фото
    사진 무단 재배포"""
)

# Words in the names of elements.
PICTURE_NAMES = _words(
    "image img photo picture pic figure media video player slideshow slider carousel bild foto legend"
)
LEAD_NAMES = _words(
    """lead lede standfirst intro dek deck summary excerpt subtitle subheadline subhead description abstract chapo
    chapeau vorspann einleitung bajada entradilla epigraph sommario ingress perex"""
)
ASIDE_NAMES = _words(
    """disclaimer disclosure affiliate cta banner paywall subscription donate donation support infobox factbox fact
    boilerplate about profile contact notice note similar more teaser widget poll login register pullquote toc
    sponsor sponsored offer follow rating feedback"""
)

_COUNT = r"\d[\d.,\s]*+(?:[km]\b\s*)?"
_COUNTED = (
    r"(?:comments?|replies|views?|reads?|shares?|likes?|hits|visits|readers|kommentare?|aufrufe|klicks|commentaires?"
    r"|vues|partages|comentarios?|comentários?|visitas|vistas|lecturas|visualizações|commenti|visualizzazioni|reacties"
    r"|komentarz\w*|wyświetle\w+|комментари\w+|просмотр\w*|yorum|görüntülenme|条评论|评论|阅读|次浏览|浏览|コメント"
    r"|댓글|조회수?)"
)
_TICKING = re.compile(
    rf"\W*(?:{_COUNT}{_COUNTED}\W*)+"
    rf"|\W*(?:(?:post |page |total )?{_COUNTED}\W*{_COUNT}\W*)+"
    rf"|(?:this \w+ (?:has been|was) )?(?:viewed|read|shared|gelesen)\W+{_COUNT}(?:times|mal)\W*"
    rf"|(?:\w+:? ){{0,2}}(?:\d+ ?\w+ ago|(?:vor|il y a|hace|há) \d+ \w+|\d+ \w+ (?:назад|fa|geleden|temu|önce))"
    r"|\d+ ?(?:分钟|小时|分|時間|분|시간) ?[前전]"
    r"|(?:(?:\w+ )?time:? )?\d\d?:\d\d:\d\d(?: ?[ap]m)?(?: [a-z]{3,4})?"
    r"|\W*(?:advertisement|advertising|advert|ad|sponsored|anzeige|werbung|publicité|publicidad|publicidade|pubblicità"
    r"|advertentie|annons|annonse|reklama|реклама|广告|広告|광고"
    r"|(?:story|article) continues (?:below|after)(?: this| the)?(?: ad| advertisement)?)\W*",
    re.I,
)
_MAX_TICKING_LENGTH = 60


def is_ticking(text: str) -> bool:
    """Whether a line is a counter, a clock or an advert's label, which change while the story stays the same."""
    return len(text) <= _MAX_TICKING_LENGTH and _TICKING.fullmatch(text) is not None
