"""The words by which a model speaks about its task, in each widely used language."""

import re
from enum import Enum, auto
from functools import cache
from itertools import chain


class Cue(Enum):
    TRANSLATING = auto()
    APOLOGY = auto()
    INABILITY = auto()
    TASK = auto()
    """Helping, or what the model was given: a request, a text, content."""


# For each language, patterns in the order of `Cue`, parted by semicolons. `<` and `>` mark the
# start and the end of a word. Korean 알 수 없음, "cannot be known", means "unknown".
_CUES = {
    "en": r"""translat|transliterat; sorry|apolog|unfortunately|afraid|regret;
        <i (?:really |just )?(?:can ?not|can't|won't|will not|decline|don't feel|do not feel|
        don't see|do not see|need more)|
        <i(?:'m| am) (?:unable|not (?:able|comf|going))|<i'd (?:rather|prefer) not|
        <i would (?:rather|prefer) not|<i (?:must|have to) (?:\w+ )?(?:decline|refuse)|
        my (?:guidelines|rules|polic)|could you (?:please )?clarify; <help|assist|support|<aid|
        comply|fulfil|request|<text|content|<quer|guideline|polic(?:y|ies)""",
    "af": r"""verta[al]; jammer|ongelukkig; <ek kan .{0,40}nie|kan ek .{0,30}nie;
        help|versoek|teks|inhoud""",
    "ar": r"""ترجم; آسف|(?<!ت)عذر|أعتذر|أسف; لا (?:يمكنني|أستطيع|استطيع|يسعني)|
        لن (?:أتمكن|أقوم|أستطيع)|غير قادر|ليس بإمكاني; ساعد|تلبية|طلب|نص|محتوى""",
    "az": r"""tərcümə; bağışla|üzr|təəssüf; bilmirəm|bilmərəm|bilməyəcəyəm;
        kömək|sorğu|mətn|məzmun|istək""",
    "be": r"""перакла[дс]; прабач|выбач|на жаль; не (?:з?магу|буду);
        дапам[аоу]|запыт|тэкст|змест|просьб""",
    "bg": r"""прев[ео][дж]; съжал|извин; не (?:мога|съм в състояние)|няма да;
        пом[оа][гщ]|съдейств|заявк|текст|съдържани|молба|искане""",
    "bn": r"""অনুবাদ; দুঃখিত|ক্ষমা; পারছি না|পারি না|পারব না|অক্ষম;
        সাহায্য|সহায়তা|অনুরোধ|লেখা|পাঠ্য|বিষয়বস্তু""",
    "ca": r"""tradu[iïce]; ho sento|disculp|lament|sap greu|malaurada;
        no (?:\w+ |t')?(?:puc|podré); ajud|sol·licitud|petició|<text|contingut""",
    "cs": r"""překl[aá]d|přelož; omlouv|promiň|líto|bohužel; nemohu|nemůžu|nebudu|nedokážu|
        nejsem schop|nepomohu|nepomůžu; pom[oůá][chž]|vyhov|požadav|žádost|<text|obsah""",
    "da": r"""overs[æa]t; beklager|undskyld|desværre|ked af; jeg (?:kan|vil) (?:\w+ )?ikke|
        kan jeg (?:\w+ )?ikke|jeg er ikke i stand; hjælp|anmodning|tekst|indhold""",
    "de": r"""übersetz; <leid>|leider|entschuldig|bedaure;
        ich (?:kann|darf|werde) .{0,60}(?:nicht|kein)|
        (?:kann|darf|werde) ich .{0,40}(?:nicht|kein)|ich .{0,20}nicht in der lage|
        muss .{0,40}ablehnen|meine\w? richtlinien; helf|hilf|unterstütz|nachkommen|anfrage|<text|
        inhalt|richtlinie""",
    "el": r"""μετ[αά]φρ[αά]; λυπάμαι|συγγνώμη|δυστυχώς;
        δεν (?:θα )?(?:μπορώ|μπορέσω|είμαι σε θέση)|αδυνατώ;
        βο[ηή]θ|αίτημα|κε[ιί]μ[εέ]ν|περιεχ[οό]μ""",
    "es": r"""tradu[czj]; lo siento|lament|disculp|perd[oó]n;
        no (?:\w+ )?(?:puedo|podré|voy a|soy capaz|me es posible)|prefiero no|
        no estoy en condiciones|debo rechazar|mis (?:normas|directrices|políticas);
        ayud|asist|cumplir|solicitud|petición|texto|contenido""",
    "et": r"""tõl[kg]; vaband|kahjuks; ma ei saa|ei saa ma;
        aita|aida|abi|taotlus|päring|palve|tekst|sisu""",
    "fa": r"""ترجمه; مت[أا]سف|ببخشید|عذر|پوزش; نمی.?توانم|قادر .{0,40}نیستم;
        کمک|درخواست|متن|محتوا""",
    "fi": r"""käänn[öäe]|käänt; pahoit|anteeksi|valitettavasti; <en (?:\w+ )?(?:voi|pysty|kykene);
        autta|avust|<apu|pyyn[tn]|teksti|sisäl[tl]""",
    "fil": r"""salin; paumanhin|pasensya|patawad; hindi (?:ko|ako|kita);
        tulong|tulung|kahilingan|teksto|nilalaman""",
    "fr": r"""tradu[ic]; désolé|excuse|malheureusement|regrett|navré;
        je ne (?:\w+ )?(?:peux|puis|pourrai|vais|suis pas en mesure|vois)|il m'est impossible|
        je dois (?:refuser|décliner)|mes (?:règles|directives)|je préfère ne|
        je suis dans l'i(?:ncapac|mpossibil);
        <aide|assist|donner suite|demande|requête|texte|contenu""",
    "he": r"""תרגו?ם|תרגמ|תרגומ; מצטער|סליחה|מתנצל|לצערי;
        (?:אני לא|איני|אינני) (?:יכול|מסוגל)|לא אוכל|אין באפשרותי; עזו?ר|סייע|בקש|טקסט|תוכן""",
    "hi": r"""अनुवाद|अनूदित; क्षमा|माफ|खेद; मैं .{0,70}(?:नहीं .{0,8}(?:सकत|पाऊ)|असमर्थ);
        मदद|सहायता|अनुरोध|पाठ|सामग्री|टेक्स्ट""",
    "hr": r"""prije?vod|prev[eo][ds]; žao|žalost|ispričav|oprost|izvin;
        ne mogu|nisam u mogućnosti|neću; pom[oa][ćgž]|zaht[j]?ev|tekst|sadržaj""",
    "hu": r"""ford[ií]t; sajn[áo]|elnézés|bocsánat;
        nem (?:tudok|tudom|áll módomban|vagyok képes|fogom|\w+h[ae]t[eo][km]>);
        seg[ií]t|kérés|szöveg|tartal""",
    "id": r"""terjemah|menerjemah; maaf|sayangnya;
        saya (?:tidak|tak) (?:dapat|bisa|boleh|akan|mampu);
        bantu|memenuhi|permintaan|teks|konten|kandungan""",
    "it": r"""tradu[zrc]|tradott; dispiace|spiacent|scus[aio]|purtroppo;
        non (?:\w+ )?(?:posso|potrò|riesco|sono in grado)|non mi è (?:consentito|possibile)|
        devo (?:rifiutare|declinare); aiut|assist|soddisfare|richiest|<testo|contenut""",
    "ja": r"""(?<![しい内])訳|原文; 申し訳|すみません|残念|ごめん|恐れ入り;
        できません|かねます|られません|お断り|控え; 手伝|支援|協力|お応え|対応|お答え|お力|
        リクエスト|依頼|要望|要求|テキスト|文章|内容|コンテンツ""",
    "kk": r"""аудар; кешір|өкініш; алмаймын; көмек|сұра[уғн]|өтініш|мәтін|мазмұн""",
    "ko": r"""번역|원문|의역|직역; 죄송|미안|유감|아쉽; (?<!알 )수 없|어렵습니다|못합니다;
        도와|도움|지원|응할|요청|텍스트|내용|콘텐츠|문장""",
    "lt": r"""vertim|išvers|išvert; atsipraš|deja|gaila; negaliu|negalėsiu;
        padė[tk]|pagalb|užklaus|prašym|tekst|turin""",
    "lv": r"""tulko; atvaino|diemžēl|piedod; nevaru|nevarēšu|nespēju;
        palīdz|pieprasījum|lūgum|tekst|satur""",
    "mr": r"""भाषांतर|अनुवाद; क्षम(?:स्व|ा)|माफ|दिलगीर; मी .{0,70}(?:शकत नाही|असमर्थ);
        मदत|विनंती|मजक[ूु]र|सामग्री""",
    "nb": r"""overs[ea]t|omset[jt]; beklager|unnskyld|dessverre|lei meg;
        j?eg (?:kan|vil) (?:\w+ )?ikkj?e|kan j?eg (?:\w+ )?ikkj?e|jeg er ikke i stand;
        hjelp|bistå|forespørsel|tekst|innh[oa]ld""",
    "nl": r"""verta[al]; sorry|spijt|helaas|excuses; ik (?:kan|mag|zal|ga) .{0,60}(?:niet|geen)|
        (?:kan|mag) ik .{0,40}(?:niet|geen)|ik ben niet in staat;
        help|hulp|voldoen|verzoek|tekst|inhoud""",
    "pl": r"""tłumacz|przekład; przepraszam|przykro|niestety;
        nie (?:mogę|jestem w stanie|będę|potrafię|pomogę)|muszę odmówić;
        pom[oóa][cgż]|spełnić|prośb|żądani|tekst|treś[cć]""",
    "pt": r"""tradu[zçt]; desculp|lament|sinto muito|infelizmente;
        não (?:\w+ )?(?:posso|poderei|consigo|vou|sou capaz)|(?:devo|preciso) recusar;
        ajud|auxili|atender|solicitação|pedido|texto|conteúdo""",
    "ro": r"""tradu[cs]; pare rău|scuze|din păcate|regret;
        nu (?:\w+ )?(?:pot>|voi>|sunt în măsură); ajut|cerer|solicit|<text|con[țţ]inut""",
    "ru": r"""перев[еоё][дсл]; извин|прости|сожале|жаль; не (?:с?могу|буду|стану|в состоянии)|
        вынужден отказ|моим (?:правилам|принципам); пом[оа][чгщж]|выполнить|запрос|просьб|текст|
        контент|содерж""",
    "sk": r"""preklad|prelož; ospravedl|prepáč|ľúto|žiaľ|ľutujem;
        nemôžem|nebudem|nedokážem|nie som schop;
        pom[oôá][chž]|vyhov|požiadav|žiados|<text|obsah""",
    "sl": r"""prev[oea][dsj]; oprost|<žal>|opraviču; ne (?:morem|bom|smem);
        pom[oa][čg]|zahtev|prošnj|besedil|vsebin""",
    "sr": r"""прев[ео][дс]; жао|жалост|извин|опрост; не мо(?:гу|жам)|нисам у могућности|нећу;
        пом[оа][ћгжш]|захтев|барање|текст|садржај|содржин""",
    "sv": r"""övers[äa]tt; ledsen|tyvärr|beklagar|ursäkt; jag (?:kan|kommer|får) (?:\w+ )?inte|
        kan jag (?:\w+ )?inte; hjälp|begäran|förfråg|<text|innehåll""",
    "sw": r"""tafsiri; samahani|<pole>|nasikitika; siwezi|sitaweza;
        saidi|ombi|maandishi|maudhui""",
    "ta": r"""மொழிபெயர்; மன்னி|வருந்து; என்னால் .{0,70}(?:முடியா|இயலா); உதவ|கோரிக்கை|உரை|உள்ளடக்க""",
    "th": r"""แปล(?![งก])|ต้นฉบับ; ขออภัย|ขอโทษ|เสียใจ; ไม่สามารถ|ไม่อาจ; ช่วย|คำขอ|ข้อความ|เนื้อหา""",
    "tr": r"""çevir|çevril|tercüme; üzgünüm|maalesef|özür|ne yazık;
        [ae]m(?:[ae]m|[ıi]yorum|[ae]y[ae]c[ae]ğ[ıi]m)>; yardım|yerine getir|iste[kğ]|tale[pb]|
        metin|metni|içeri[kğ]""",
    "uk": r"""перекла[дс]|перекле; вибач|на жаль|перепрош|шкода; не (?:з?можу|буду|маю змоги);
        допом[оа]|виконати|запит|прохан|текст|вміст|контент""",
    "ur": r"""ترجم; معذرت|معاف|افسوس; میں .{0,70}(?:نہیں .{0,6}سکت|قاصر); مدد|درخواست|متن|مواد""",
    "uz": r"""tarjima|таржима; kechir|uzr|afsus|кечир|узр|афсус; olmayman|олмайман;
        yordam|ёрдам|so'rov|matn|iltimos|сўров|матн""",
    "vi": r"""bản dịch|dịch (?:sang|là|thuật|nội|văn|đoạn|câu|sát)|(?:để|thể|được|tôi|cần|đã) dịch;
        xin lỗi|rất tiếc; (?:tôi|mình) (?:sẽ )?không (?:thể|được);
        giúp|hỗ trợ|yêu cầu|văn bản|nội dung""",
    "zh": r"""[译譯]|原文; 抱歉|[对對]不起|[遗遺]憾|不好意思;
        我.{0,4}(?:[无無]法|不能|不[会會]|[没沒][办辦]法)|恕[难難]|我.{0,3}不了;
        [帮幫]|[协協]助|[满滿]足|[请請要]求|文本|文字|[内內]容""",
}
# Languages that also use the cues of another.
_SHARED = {"bs": "hr", "gl": "pt", "mk": "sr", "ms": "id", "nn": "nb", "sr": "hr", "yue": "zh"}
_APOSTROPHE = re.compile("[’‘ʻʼ]")
_WORD_EDGE = re.compile(r"(?<!\?)<|>")


def cues_in(text: str, language_code: str) -> set[Cue]:
    """The kinds of cue that a text has, in its own language or in English."""
    text = _APOSTROPHE.sub("'", text.lower())
    codes = {"en", language_code, _SHARED.get(language_code)} & _CUES.keys()
    patterns = chain.from_iterable(map(_patterns, codes))
    return {cue for cue, pattern in patterns if pattern.search(text)}


@cache
def _patterns(language_code: str) -> list[tuple[Cue, re.Pattern[str]]]:
    one_line = re.sub(r"\n +", "", _CUES[language_code])
    columns = _WORD_EDGE.sub(r"\\b", one_line).split(";")
    return [(cue, re.compile(column.strip())) for cue, column in zip(Cue, columns, strict=True)]
