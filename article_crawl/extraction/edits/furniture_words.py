"""The words of time stamps and counters, in lower case.

English, German, French, Spanish, Portuguese, Italian, Dutch, Russian, Turkish, Arabic, Chinese, Japanese and Korean.
Stored fingerprints depend on these lists.
"""

STAMPS = """
    updated update modified edited published posted refreshed generated rendered retrieved loaded current server local
    aktualisiert aktualisierung veröffentlicht geändert stand uhrzeit
    mis mise modifié publié actualisé actualizado actualizada actualización publicado publicada
    atualizado atualizada atualização aggiornato aggiornamento pubblicato bijgewerkt gepubliceerd gewijzigd
    обновлено обновление опубликовано güncellendi güncelleme yayınlanma تحديث نشر
    更新 发布 發布 發佈 发表 公開 配信 当前 現在 수정 입력 업데이트
"""
LAST = """
    last latest first zuletzt letzte dernière última último ultimo laatst laatste последнее son آخر 最后 最後 最終 최종
"""
COUNTERS = """
    view views viewed pageviews comment comments share shares shared like likes reads hits replies reactions retweets
    visitors readers aufrufe aufruf kommentar kommentare geteilt gelesen vue vues commentaire commentaires partage
    partages vistas visitas visualizaciones lecturas comentario comentarios compartido compartidos visualizações
    comentário comentários compartilhamentos curtidas visualizzazioni commento commenti condivisioni weergaven bekeken
    reactie reacties gedeeld просмотр просмотра просмотров просмотры комментарий комментария комментариев комментарии
    görüntülenme okunma yorum paylaşım مشاهدة مشاهدات المشاهدات تعليق تعليقات التعليقات
    阅读 閱讀 浏览 瀏覽 评论 評論 分享 点赞 点击 閲覧 視聴 コメント シェア いいね 조회 댓글 공유 좋아요
"""
NONE = "no keine aucun sin sem nessun geen нет"
AGO = "ago vor il hace há fa geleden назад önce منذ قبل 前 전"
JUST_NOW = """
    now yesterday today gerade soeben gestern heute instant hier aujourd ahora ayer hoy agora ontem hoje adesso ieri
    oggi zojuist gisteren vandaag только вчера сегодня dün bugün الآن
    刚刚 剛剛 昨天 今天 たった今 昨日 今日 방금 어제 오늘
"""
UNITS = """
    s sec secs second seconds ms m min mins minute minutes moment moments h hr hrs hour hours d day days w week weeks
    month months sekunde sekunden minuten std stunde stunden tag tagen woche wochen monat monaten
    seconde secondes heure heures jour jours semaine semaines mois segundo segundos minuto minutos hora horas día días
    semana semanas mes meses dia dias mês secondo secondi minuti ora ore giorno giorni settimana settimane mese mesi
    seconden minuut uur dag dagen weken maand maanden секунду секунды секунд мин минуту минуты минут ч час часа часов
    день дня дней неделю недели недель месяц месяца месяцев saniye dakika saat gün hafta ay
    ثانية ثوان دقيقة دقيقتين دقائق ساعة ساعتين ساعات يوم يومين أيام
    秒 分 分钟 分鐘 小时 小時 時間 天 日 周 週間 초 분 시간 일 주
"""
WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
    montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche
    lunes martes miércoles jueves viernes sábado domingo segunda terça quarta quinta sexta
    lunedì martedì mercoledì giovedì venerdì sabato domenica maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
    понедельник вторник среда четверг пятница суббота воскресенье
    星期一 星期二 星期三 星期四 星期五 星期六 星期日
"""
MONTHS = """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec januar februar märz mai juni juli oktober dezember okt dez
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    janeiro fevereiro março maio junho julho setembro outubro novembro dezembro
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre januari februari maart mei augustus
    января февраля марта апреля мая июня июля августа сентября октября ноября декабря
    ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık 月 월
"""
FILLERS = """
    a an one few about just at on in and of as this page article story was time times k t z st nd rd th am pm p
    utc gmt bst cet cest mez mesz et est edt ct cst cdt mst mdt pt pst pdt ist jst kst aest aedt msk
    um uhr den einer einem eben mal tsd mio à le y l un une hui fois el las la de del una mil veces às em uma feira
    alle om op een keer в г что тыс млн раз
    于 於 时间 年 量 数 數 次 条 條 人 万 萬 件 回 時 上午 下午 午前 午後 년 수 회 개 만 오전 오후
"""
