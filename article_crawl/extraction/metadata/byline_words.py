"""The words around the names in a byline, in many languages. Most are alternatives of a regular expression."""

BY = "by|von|vom|par|por|door|av|af|(?-i:di)|przez|oleh|od|escribe|tekijä|skriver|بقلم|מאת"
AND = "and|AND|And|with|und|mit|et|avec|y|e|en|och|og|oraz|i|ja|ve|dan|và|и|та|και"
CREDITS = (
    "written|posted|published|submitted|story|words|reporting|reported|text|article|analysis|review|opinion|an?"
    "|geschrieben|erstellt|eingestellt|veröffentlicht|verfasst|gepostet|eine?|artikel|beitrag|gastbeitrag|kommentar"
    "|interview|bericht|kolumne|analyse|écrit|publié|posté|rédigé|propos|recueillis|escrito|publicado|postado|texto"
    "|scritto|pubblicato|geschreven|geplaatst|skrevet|skriven|napisane|ditulis"
)
LABELS = (
    r"authors?|autor(?:in|en|innen|a|es|e|ka|zy)?|autor[/*:]in|auteure?s?|te[xk]sto?|words|byline|verfasser(?:in)?"
    "|reporter|penulis|pewarta|yazar|szerző|forfatter|författare|tác giả|автор[ыи]?|текст|συντάκτης"
)
UNSPACED_LABELS = "作者|记者|記者|撰文|著者|執筆|(?<!\\w)文|(?<!\\w)글"
OTHER_CREDITS = (
    r"(?:f|ph)otos?|photograph[sy]?|fotografi\w+|bild(?:er)?|images?|illustrati\w+|video|gra(?:f|ph)i[ck]s?"
    "|edited|editing|translated|übersetzt|übersetzung|designed|powered|theme|reviewed|sponsored|фото"
)
PREPOSITIONS = "on|am|um|le|à|in|im|for|für|pour|para|at|from|aus|via|today|yesterday|heute|gestern"
FILING = "under|unter|tagged|filed|abgelegt|dans"
DATE_WORDS = (
    "published|updated|posted|last updated|modified|veröffentlicht|aktualisiert|erstellt|stand|datum|publié|mis à jour"
    "|publicado|actualizado|atualizado|pubblicato|publisert|publicerad|gepubliceerd|опубликовано"
    "|(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)(?!-)"
)
MONTHS = (
    "jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz|apr(?:il)?|ma[iy]|jun[ei]?|jul[iy]?|aug(?:ust)?|sept?(?:ember)?"
    "|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?"
)
RANKS = (
    "staff|senior|chief|deputy|associate|assistant|managing|executive|contributing|special|guest|freelance|national"
    "|foreign|political|politics|business|sports?|science|health|technology|news|digital|online|diplomatic|economics"
)
ROLES = (
    r"writers?|reporter(?:s|in)?|correspondents?|editors?|columnist|contributor|producer|analyst|critic|director"
    r"|photographer|journalist(?:e|in)?|\w*redakteur(?:in)?|\w*korrespondent(?:in)?|\w*leiter(?:in)?|expert(?:e|in)"
    "|author|(?:gast)?autor(?:in)?|rédact(?:eur|rice)|correspondante?|envoyée? spéciale?|periodista|corresponsal"
    "|redactora?|giornalista|jornalista|repórter|verslaggever|корреспондент|обозреватель"
)
INTERFACE = (
    "follow|share|e-?mail|contact|message|comments?|read|more|about|posts|articles|twitter|facebook|instagram|linkedin"
    "|whatsapp|subscribe|newsletter|profile|print|login|minutes?|folgen|teilen|drucken|kommentare?|beiträge|artikel|mehr"
    "|über|kontakt|lesezeit|minuten|uhr|anzeige|advertisement|partager|compartir|tags|categor(?:y|ies)|kategorien?|commons|фото"
    "|kommentieren|startseite|zurück|weiter\\w*"
)
NOBODY = "admin(?:istrator)?|webmaster|staff|unknown|anonymous|null|none|undefined|home|news|name|the|and|und"
AGENCIES = (
    "(?:the )?(?:associated|canadian) press|agence france.presse|europa press|reuters|bloomberg|xinhua|yonhap|kyodo"
    "|ap|afp|dpa|apa|sda|epd|kna|sid|efe|ansa|pti|ani|ians|aap|ntb|tt|pap|anp|tass|lusa|belga|ritzau"
)
PARTICLES = frozenset(
    {"von", "v.", "van", "der", "den", "de", "del", "della", "di", "da", "do", "dos", "du", "la", "le", "zu", "ten"}
    | {"ter", "bin", "al", "el", "af"}
)
