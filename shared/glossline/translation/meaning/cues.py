"""The words by which a model speaks about its task, in each widely used language.

No cue counts alone, and none counts if the source has a word of the same kind.
"""

import re
from enum import Enum
from functools import cache

from glossline.translation.meaning.prose import Prose


class Cue(Enum):
    TRANSLATING = 0
    APOLOGY = 1
    INABILITY = 2
    HELP = 3
    TASK = 4
    """What the model was given: a request, a text, content."""
    NEGATION = 5
    MACHINE = 6


# For each language, patterns in the order of `Cue`, parted by semicolons. `<` and `>` mark the
# start and the end of a word.
_CUES = {
    "en": r"""translat|transliterat; sorry|apolog|unfortunately|afraid|regret;
        <i (?:really |just )?(?:can ?not|can't|won't|will not|must decline|have to decline|decline|
        don't feel|do not feel|don't see|do not see|need more)|<i(?:'m| am) (?:unable|not (?:able|
        comf|going))|<i'd rather not; <help|assist|support|<aid|comply|fulfil;
        request|<text|content|<quer|guideline|polic(?:y|ies);
        <not?>|n't|cannot|never|unable|fail|error|invalid|without|impossible|denied|<un\w+ble|wrong|
        problem; <ai>|language model|artificial intel""",
    "af": r"""verta[al]; jammer|ongelukkig; <ek kan .{0,40}nie|kan ek .{0,30}nie; help;
        versoek|teks|inhoud; <nie>; taalmodel|<ki>""",
    "ar": r"""ترجم; آسف|عذر|أسف;
        لا (?:يمكنني|أستطيع|استطيع|يسعني)|لن (?:أتمكن|أقوم|أستطيع)|غير قادر|ليس بإمكاني; ساعد|تلبية;
        طلب|نص|محتوى; <و?(?:لا|لم|لن|ليس|غير)>|تعذر|فشل; نموذج لغ|ذكاء (?:ال)?اصطناعي""",
    "az": r"""tərcümə; bağışla|üzr|təəssüf; bilmirəm|bilmərəm|bilməyəcəyəm; kömək;
        sorğu|mətn|məzmun|istək; deyil|yox|m[iıuü]r>|m[əa]di; dil modeli|süni intellekt""",
    "be": r"""перакла[дс]; прабач|выбач|на жаль; не (?:з?магу|буду); дапам[аоу];
        запыт|тэкст|змест|просьб; <не>|няма; моўная мадэль""",
    "bg": r"""прев[ео][дж]; съжал|извин; не (?:мога|съм в състояние)|няма да; пом[оа][гщ]|съдейств;
        заявк|текст|съдържани|молба|искане; <не>|няма; езиков модел|изкуствен интелект""",
    "bn": r"""অনুবাদ; দুঃখিত|ক্ষমা; পারছি না|পারি না|পারব না|অক্ষম; সাহায্য|সহায়তা;
        অনুরোধ|লেখা|পাঠ্য|বিষয়বস্তু; না|নেই|নয়; ভাষা মডেল|এআই""",
    "ca": r"""tradu[iïce]; ho sento|disculp|lament|sap greu|malaurada; no (?:\w+ |t')?(?:puc|podré);
        ajud; sol·licitud|petició|<text|contingut; <no>; model de llengua|<ia>""",
    "cs": r"""překl[aá]d|přelož; omlouv|promiň|líto|bohužel;
        nemohu|nemůžu|nebudu|nedokážu|nejsem schop; pom[oůá][chž]|vyhov; požadav|žádost|<text|obsah;
        <ne; jazykový model|umělá inteligence""",
    "da": r"""overs[æa]t; beklager|undskyld|desværre|ked af;
        jeg (?:kan|vil) (?:\w+ )?ikke|kan jeg (?:\w+ )?ikke|jeg er ikke i stand; hjælp;
        anmodning|tekst|indhold; ikke|ingen; sprogmodel""",
    "de": r"""übersetz; <leid>|leider|entschuldig|bedaure;
        ich (?:kann|darf|werde) .{0,60}(?:nicht|kein)|(?:kann|darf|werde) ich .{0,40}(?:nicht|kein)|
        ich .{0,20}nicht in der lage|muss .{0,40}ablehnen; helf|hilf|unterstütz|nachkommen;
        anfrage|<text|inhalt|richtlinie; nicht|kein|fehl; sprachmodell|<ki>""",
    "el": r"""μετ[αά]φρ[αά]; λυπάμαι|συγγνώμη|δυστυχώς;
        δεν (?:θα )?(?:μπορώ|μπορέσω|είμαι σε θέση)|αδυνατώ; βο[ηή]θ;
        αίτημα|κε[ιί]μ[εέ]ν|περιεχ[οό]μ; <δεν|<μην?>|αδ[υύ]ν; γλωσσικό μοντέλο|τεχνητή νοημ""",
    "es": r"""tradu[czj]; lo siento|lament|disculp|perd[oó]n;
        no (?:\w+ )?(?:puedo|podré|voy a|soy capaz|me es posible); ayud|asist|cumplir;
        solicitud|petición|texto|contenido; <no>|<sin>|error;
        modelo de lenguaje|<ia>|inteligencia artificial""",
    "et": r"""tõl[kg]; vaband|kahjuks; ma ei saa|ei saa ma; aita|aida|abi;
        taotlus|päring|palve|tekst|sisu; <ei>|pole; keelemudel|tehisintellekt""",
    "fa": r"""ترجمه; مت[أا]سف|ببخشید|عذر|پوزش; نمی.?توانم|قادر .{0,40}نیستم; کمک; درخواست|متن|محتوا;
        <نمی|نیست|نشد; مدل زبان|هوش مصنوعی""",
    "fi": r"""käänn[öäe]|käänt; pahoit|anteeksi|valitettavasti; <en (?:\w+ )?(?:voi|pysty|kykene);
        autta|avust|<apu; pyyn[tn]|teksti|sisäl[tl]; <e[int]>|epäonn; kielimalli|tekoäly""",
    "fil": r"""salin; paumanhin|pasensya|patawad; hindi (?:ko|ako|kita); tulong|tulung;
        kahilingan|teksto|nilalaman; hindi|wala; modelo ng wika""",
    "fr": r"""tradu[ic]; désolé|excuse|malheureusement|regrett|navré;
        je ne (?:\w+ )?(?:peux|puis|pourrai|vais|suis pas en mesure|vois)|il m'est impossible|
        je dois (?:refuser|décliner); <aide|assist|donner suite; demande|requête|texte|contenu;
        <ne>|<n'|<pas>|impossible|échec; modèle de lang|<ia>|intelligence artificielle""",
    "he": r"""תרגו?ם|תרגמ|תרגומ; מצטער|סליחה|מתנצל|לצערי;
        (?:אני לא|איני|אינני) (?:יכול|מסוגל)|לא אוכל|אין באפשרותי; עזו?ר|סייע; בקש|טקסט|תוכן;
        לא>|אין; מודל שפה|בינה מלאכותית""",
    "hi": r"""अनुवाद|अनूदित; क्षमा|माफ|खेद; मैं .{0,70}(?:नहीं .{0,8}(?:सकत|पाऊ)|असमर्थ);
        मदद|सहायता; अनुरोध|पाठ|सामग्री|टेक्स्ट; नहीं|विफल; भाषा मॉडल|एआई""",
    "hr": r"""prije?vod|prev[eo][ds]; žao|žalost|ispričav|oprost|izvin;
        ne mogu|nisam u mogućnosti|neću; pom[oa][ćgž]; zaht[j]?ev|tekst|sadržaj; <n[ei]>|nije|nema;
        jezi[čk]\w+ model""",
    "hu": r"""ford[ií]t; sajn[áo]|elnézés|bocsánat;
        nem (?:tudok|tudom|áll módomban|vagyok képes|fogom|\w+h[ae]t[eo][km]>); seg[ií]t;
        kérés|szöveg|tartal; <nem>|nincs|sikertelen; nyelvi modell|mesterséges intell""",
    "id": r"""terjemah|menerjemah; maaf|sayangnya;
        saya (?:tidak|tak) (?:dapat|bisa|boleh|akan|mampu); bantu|memenuhi;
        permintaan|teks|konten|kandungan; tidak|gagal|bukan; model bahasa""",
    "it": r"""tradu[zrc]|tradott; dispiace|spiacent|scus[aio]|purtroppo;
        non (?:\w+ )?(?:posso|potrò|riesco|sono in grado); aiut|assist|soddisfare;
        richiest|<testo|contenut; <non>|impossibile|errore;
        modello (?:di )?lingu|<ia>|intelligenza artificiale""",
    "ja": r"""(?<![しい内])訳|原文; 申し訳|すみません|残念|ごめん|恐れ入り;
        できません|かねます|られません|お断り|控え; 手伝|支援|協力|お応え|対応|お答え|お力;
        リクエスト|依頼|要望|要求|テキスト|文章|内容|コンテンツ; ない|ません|不|無|失敗;
        言語モデル|aiとして|aiアシ""",
    "kk": r"""аудар; кешір|өкініш; алмаймын; көмек; сұра[уғн]|өтініш|мәтін|мазмұн;
        емес|жоқ|м[ае]й?д[ыі]; тілдік модел|жасанды интеллект""",
    "ko": r"""번역|원문|의역|직역; 죄송|미안|유감|아쉽; 수 없|어렵습니다|못합니다;
        도와|도움|지원|응할; 요청|텍스트|내용|콘텐츠|문장; 없|않|못|실패;
        언어 모델|인공지능|ai로서""",
    "lt": r"""vertim|išvers|išvert; atsipraš|deja|gaila; negaliu|negalėsiu; padė[tk]|pagalb;
        užklaus|prašym|tekst|turin; <ne|nėra; kalbos model|dirbtinis intelekt""",
    "lv": r"""tulko; atvaino|diemžēl|piedod; nevaru|nevarēšu|nespēju; palīdz;
        pieprasījum|lūgum|tekst|satur; <ne|<nav>; valodas model|mākslīgais intelekt""",
    "mr": r"""भाषांतर|अनुवाद; क्षम|माफ|दिलगीर; मी .{0,70}(?:शकत नाही|असमर्थ); मदत;
        विनंती|मजक[ूु]र|सामग्री; नाही; भाषा मॉडेल|एआय""",
    "nb": r"""overs[ea]t|omset[jt]; beklager|unnskyld|dessverre|lei meg;
        j?eg (?:kan|vil) (?:\w+ )?ikkj?e|kan j?eg (?:\w+ )?ikkj?e|jeg er ikke i stand; hjelp|bistå;
        forespørsel|tekst|innh[oa]ld; ikkj?e|ingen; språkmodell""",
    "nl": r"""verta[al]; sorry|spijt|helaas|excuses;
        ik (?:kan|mag|zal|ga) .{0,60}(?:niet|geen)|(?:kan|mag) ik .{0,40}(?:niet|geen)|
        ik ben niet in staat; help|hulp|voldoen; verzoek|tekst|inhoud; niet|geen|mislukt;
        taalmodel""",
    "pl": r"""tłumacz|przekład; przepraszam|przykro|niestety;
        nie (?:mogę|jestem w stanie|będę|potrafię|pomogę); pom[oóa][cgż]|spełnić;
        prośb|żądani|tekst|treś[cć]; <nie|brak; model językowy|sztuczna inteligencja""",
    "pt": r"""tradu[zçt]; desculp|lament|sinto muito|infelizmente;
        não (?:\w+ )?(?:posso|poderei|consigo|vou|sou capaz); ajud|auxili|atender;
        solicitação|pedido|texto|conteúdo; <não>|<sem>|falha;
        modelo de linguagem|<ia>|inteligência artificial""",
    "ro": r"""tradu[cs]; pare rău|scuze|din păcate|regret; nu (?:\w+ )?(?:pot>|voi>|sunt în măsură);
        ajut; cerer|solicit|<text|con[țţ]inut; <nu>|fără;
        model (?:de limbaj|lingvistic)|inteligen[țţ]ă artificială""",
    "ru": r"""перев[еоё][дсл]; извин|прости|сожале|жаль;
        не (?:с?могу|буду|стану|в состоянии)|вынужден отказ; пом[оа][чгщж]|выполнить;
        запрос|просьб|текст|контент|содерж; <не|ошибк;
        языковая модель|<ии>|искусственный интеллект""",
    "sk": r"""preklad|prelož; ospravedl|prepáč|ľúto|žiaľ|ľutujem;
        nemôžem|nebudem|nedokážem|nie som schop; pom[oôá][chž]|vyhov; požiadav|žiados|<text|obsah;
        <ne|<nie>; jazykový model|umelá inteligencia""",
    "sl": r"""prev[oea][dsj]; oprost|<žal>|opraviču; ne (?:morem|bom|smem); pom[oa][čg];
        zahtev|prošnj|besedil|vsebin; <n[ei]>; jezikovni model""",
    "sr": r"""прев[ео][дс]; жао|жалост|извин|опрост; не мо(?:гу|жам)|нисам у могућности|нећу;
        пом[оа][ћгжш]; захтев|барање|текст|садржај|содржин; <н[еи]>|није|нема; језички модел""",
    "sv": r"""övers[äa]tt; ledsen|tyvärr|beklagar|ursäkt;
        jag (?:kan|kommer|får) (?:\w+ )?inte|kan jag (?:\w+ )?inte; hjälp;
        begäran|förfråg|<text|innehåll; inte|ingen|misslyck; språkmodell""",
    "sw": r"""tafsiri; samahani|<pole>|nasikitika; siwezi|sitaweza; saidi; ombi|maandishi|maudhui;
        <ha|<si; modeli ya lugha""",
    "ta": r"""மொழிபெயர்; மன்னி|வருந்து; என்னால் .{0,70}(?:முடியா|இயலா); உதவ; கோரிக்கை|உரை|உள்ளடக்க;
        இல்லை|வில்லை|முடியா; மொழி மாதிரி""",
    "th": r"""แปล(?![งก])|ต้นฉบับ; ขออภัย|ขอโทษ|เสียใจ; ไม่สามารถ|ไม่อาจ; ช่วย;
        คำขอ|ข้อความ|เนื้อหา; ไม่|ล้มเหลว; โมเดลภาษา|ปัญญาประดิษฐ์""",
    "tr": r"""çevir|çevril|tercüme; üzgünüm|maalesef|özür|ne yazık;
        [ae]m(?:[ae]m|[ıi]yorum|[ae]y[ae]c[ae]ğ[ıi]m)>; yardım|yerine getir;
        iste[kğ]|tale[pb]|metin|metni|içeri[kğ]; değil|yok|m[ıiuü]yor|m[ae](?:z|d[ıi])|başarısız;
        dil modeli|yapay zek""",
    "uk": r"""перекла[дс]|перекле; вибач|на жаль|перепрош|шкода; не (?:з?можу|буду|маю змоги);
        допом[оа]|виконати; запит|прохан|текст|вміст|контент; <не|помилк;
        мовна модель|<ші>|штучний інтелект""",
    "ur": r"""ترجم; معذرت|معاف|افسوس; میں .{0,70}(?:نہیں .{0,6}سکت|قاصر); مدد; درخواست|متن|مواد;
        نہیں|ناکام; لینگویج ماڈل|مصنوعی ذہانت""",
    "uz": r"""tarjima|таржима; kechir|uzr|afsus|кечир|узр|афсус; olmayman|олмайман; yordam|ёрдам;
        so'rov|matn|iltimos|сўров|матн; emas|yo'q|ma(?:y|di)|эмас|йўқ|ма(?:й|ди);
        til modeli|sun'iy intellekt|тил модели|сунъий интеллект""",
    "vi": r"""bản dịch|dịch (?:sang|là|thuật|nội|văn|đoạn|câu|sát)|(?:để|thể|được|tôi|cần|đã) dịch;
        xin lỗi|rất tiếc; (?:tôi|mình) (?:sẽ )?không (?:thể|được); giúp|hỗ trợ;
        yêu cầu|văn bản|nội dung; không|chưa; mô hình ngôn ngữ|trí tuệ nhân tạo""",
    "zh": r"""[译譯]|原文; 抱歉|[对對]不起|[遗遺]憾|不好意思;
        我.{0,4}(?:[无無]法|不能|不[会會]|[没沒][办辦]法)|恕[难難]; [帮幫]|[协協]助|[满滿]足;
        [请請要]求|文本|文字|[内內]容; [不没沒无無未]|失[败敗]; [语語]言模型|人工智[能慧]|ai ?助""",
}
_SHARED = {
    "bs": ("hr",),
    "mk": ("sr",),
    "ms": ("id",),
    "nn": ("nb",),
    "sr": ("hr",),
    "yue": ("zh",),
    "gl": ("es", "pt"),
}
# A model speaks about its task at the start or the end of an answer.
_EDGE = 400


def knows(prose: Prose) -> bool:
    return prose.language.code in _CUES or prose.language.code in _SHARED


def cues_in(prose: Prose, *, whole: bool = False) -> set[Cue]:
    """The kinds of cue that a text has, in its own language or in English."""
    text = prose.lowered
    if not whole and len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    text = re.sub("[’‘ʻʼ]", "'", text)
    return {cue for cue, pattern in _patterns(prose.language.code, whole) if pattern.search(text)}


@cache
def _patterns(code: str, with_negation: bool) -> list[tuple[Cue, re.Pattern[str]]]:
    codes = dict.fromkeys(("en", code, *_SHARED.get(code, ())))
    rows = [re.sub(r"\n +", "", _CUES[known]).split(";") for known in codes if known in _CUES]
    either = ("|".join(part.strip() for part in column) for column in zip(*rows, strict=True))
    patterns = (re.sub(r"(?<!\?)<|>", r"\\b", pattern) for pattern in either)
    return [
        (cue, re.compile(pattern))
        for cue, pattern in zip(Cue, patterns, strict=True)
        if with_negation or cue is not Cue.NEGATION
    ]
