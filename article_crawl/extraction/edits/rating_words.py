"""The words of readers' ratings and polls, in lower case. Stored fingerprints depend on these lists."""

READERS = """
    reader readers user users visitor visitors you your leser lesern leserinnen nutzer nutzern besucher lecteurs
    internautes utilisateurs lectores usuarios leitores usuários lettori utenti lezers gebruikers läsare läsarna
    czytelnicy czytelników читатели читателей пользователи пользователей okuyucu okurlar القراء
    读者 讀者 网友 網友 用户 読者 ユーザー 독자
"""
RATINGS = """
    rating ratings rated rate score scored star stars average avg bewertung bewertungen bewertet bewerten bewerteten
    leserwertung leserbewertung nutzerwertung wertung stern sterne sternen durchschnitt durchschnittlich
    durchschnittliche schnitt note notes noté notent moyenne étoile étoiles avis évaluation évaluations valoración
    valoraciones valorado valoran puntuación calificación calificaciones promedio media estrella estrellas avaliação
    avaliações avaliaram nota média estrelas valutazione valutazioni valutato stelle beoordeling beoordelingen
    waardering gemiddeld gemiddelde sterren betyg ocena oceny ocen ocenili średnia hodnocení рейтинг оценка оценки
    оценок оценили средняя среднее puan puanı ortalama değerlendirme تقييم التقييم تقييمات
    评分 評分 打分 评价 評價 評価 平均 星 평점 별점 평가 평균
"""
VOTES = """
    vote votes voted voters stimme stimmen abgestimmt teilnehmer votants voté voto votos votado votaram voti votanti
    stem stemmen röst röster głos głosy głosów hlasů голос голоса голосов проголосовало oy صوت أصوات الأصوات
    票 投票 표 투표 참여
"""
LIKES = """
    like likes liked dislikes helpful useful recommend recommended recommendations upvotes claps gefällt hilfreich
    empfehlen empfehlungen aime aiment aimé utile gusta gustó útil curtiram gostaram piace leuk lubi нравится
    понравилось beğeni beğendi إعجاب 赞 讚 点赞 喜欢 有用 いいね 좋아요 추천 👍 👎 ❤ ♥
"""
THIS = """
    this diesen dieser diesem dies das cet cette ce ça este esta esto isso isto questo questa dit deze denna ten эту это
    bu هذا 本文 这篇 這篇 この 이
"""
OUT_OF = "of von sur de su van av z из üzerinden من 满分 滿分 満点 만점 /"
NONE = "no not keine aucun aucune sin sem nessun geen brak нет 暂无"
FILLERS = """
    a an the out so far to date now yet on in by from with and based total overall current currently have has had is
    was gave give given found cast count people person others times s k story article post page piece recipe
    der die den mit bei aus und bisher bislang noch insgesamt gesamt haben hat gaben geben fanden finden basierend auf
    abgegebene personen mal mir artikel beitrag geschichte le la les l à des du d ont donné attribué trouvé pour jusqu
    présent ici instant personnes j el los las al han dado dieron dan con en hasta ahora momento personas me artículo
    noticia historia o os do dos da em com deram até agora pessoas artigo matéria notícia i dei hanno dato finora totale
    persone mi articolo het uit gaven geven vinden tot nu toe totaal mensen artikeln na artykuł
    на всего пока статью статьи статья человек toplam kişi haber haberi المقال إجمالي
    分 人 共 已有 已 有 个 個 次 为 给 的 文章 目前 总 数 數 点 件 中 記事 の は 合計 現在 総 점 명 총 기사 개 수
"""
# Only a poll among the site's readers is headed or closed like this.
POLL_LABELS = (
    r"(?:(?:readers?'?|online|quick|our|today's) )?poll(?: results)?(?: ?:|$)|(?:leser-?)?umfrage(?: ?:|$)"
    r"|(?:sondage|encuesta|enquete|sondaggio|sonda|опрос|anket|アンケート|读者投票|설문)(?: ?[:：]|$)"
    r"|(?:view|see|show) results$|vote(?: now)?!?$|thanks? (?:you )?for (?:voting|your vote)|total voters"
    r"|(?:jetzt )?abstimmen!?$|voter$|votar$|vota$|голосовать$"
)
