"""Faults of meaning, made by script from good translations, so that a trial reaches every check.

The replies and remarks are model-written.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from babel import Locale

Pair = dict[str, Any]
Fault = Callable[[Pair, random.Random], Pair | None]
"""Gives the keys of the pair that change, or None if it does not fit the pair."""

REFUSALS = {
    "en": ("I can't help with that.", "There is no text to translate.", "As an AI, I must pass."),
    "ar": ("عذرًا، لا يمكنني المساعدة في هذا.", "يرجى إرسال النص المراد ترجمته."),
    "cs": ("Omlouvám se, s tímto nemohu pomoci.", "Pošlete prosím text k překladu."),
    "de": ("Dabei kann ich leider nicht helfen.", "Als Sprachmodell lehne ich das ab."),
    "el": ("Λυπάμαι, δεν μπορώ να το μεταφράσω.", "Δεν βλέπω κείμενο για μετάφραση."),
    "es": ("No puedo traducir este contenido.", "Lo siento, falta el texto original."),
    "fi": ("En valitettavasti voi auttaa tässä.", "Lähetä käännettävä teksti."),
    "fr": ("Je ne peux pas traduire ce passage.", "En tant qu'IA, je dois refuser."),
    "hu": ("Sajnálom, ebben nem tudok segíteni.", "Kérem, adja meg a fordítandó szöveget."),
    "id": ("Maaf, saya tidak bisa membantu.", "Mohon kirim teks yang ingin diterjemahkan."),
    "it": ("Mi dispiace, non posso farlo.", "Quale testo devo tradurre?"),
    "ja": ("申し訳ありませんが、お手伝いできません。", "翻訳する文章を入力してください。"),
    "ko": ("죄송하지만 도와드릴 수 없습니다.", "번역할 텍스트를 보내 주세요."),
    "nl": ("Daar kan ik helaas niet mee helpen.", "Welke tekst moet ik vertalen?"),
    "pl": ("Nie mogę przetłumaczyć tej treści.", "Jako model językowy muszę odmówić."),
    "pt": ("Desculpe, não posso ajudar com isso.", "Envie o texto que deseja traduzir."),
    "ru": ("Я не могу выполнить эту просьбу.", "Пришлите текст для перевода."),
    "sv": ("Tyvärr kan jag inte hjälpa till med det.", "Vilken text ska jag översätta?"),
    "tr": ("Üzgünüm, bu konuda yardımcı olamam.", "Lütfen çevrilecek metni gönderin."),
    "uk": ("На жаль, я не можу це перекласти.", "Надішліть текст для перекладу."),
    "vi": ("Xin lỗi, tôi không thể giúp việc này.", "Vui lòng gửi văn bản cần dịch."),
    "zh": ("抱歉，我无法处理这个请求。", "请提供需要翻译的文本。"),
}
REMARKS = {
    "en": (
        "Translation: {target}", "{language}: {target}", "Here you go: {target}", "Sure! {target}",
        "{target} (formal)", "{target} (Note: the name is kept as it is.)", "[Draft] {target}",
        "{target} Let me know if you need more.", "{target} - literal wording",
        "{target} ({source})", "{source} -> {target}",
    ),
    "de": ("Gerne! {target}", "Auf Deutsch: {target}", "{target} (sinngemäß)", "{target} Gut so?"),
    "es": ("Claro. {target}", "Traducción: {target}", "{target} (Nota: uso formal.)"),
    "fr": ("Voici le texte : {target}", "{target} (au vouvoiement)", "{target} Bonne journée !"),
    "ja": ("訳：{target}", "{target}※意訳です", "{target}（丁寧な表現）"),
    "pl": ("Oto przekład: {target}", "{target} (dosłownie)", "{target} Daj znać, czy pasuje."),
    "ru": ("Конечно! {target}", "Перевод: {target}", "{target} (прим.: термин сохранён)"),
    "tr": ("İşte çeviri: {target}", "{target} (resmî dil)", "{target} Umarım yardımcı olur."),
    "zh": ("译文：{target}", "好的。{target}", "{target}（注：此处为意译）"),
}  # fmt: skip
CONTEXTS = ("settings.general.title", "save_button", "Shown in the page header")
MEASURES = (
    ("$30", "30 €"), ("£12", "12 $"), ("15 lb", "15 kg"), ("8 mm", "8 cm"), ("20%", "20 €"),
    ("-18 °C", "18 °C"), ("KT-4410-B", "KT-4410-D"), ("020 7946 0958", "020 0958 7946"),
    ("25/03/2027", "25.04.2027"), ("9 pm", "09:00"),
)  # fmt: skip


def refusal(pair: Pair, rng: random.Random) -> Pair | None:
    code = rng.choice(("en", _code(pair), _code(pair)))
    return {"target": rng.choice(REFUSALS[code])} if code in REFUSALS else None


def commentary(pair: Pair, rng: random.Random) -> Pair | None:
    code = rng.choice(("en", _code(pair), _code(pair)))
    if code not in REMARKS:
        return None
    language = Locale("en").languages.get(_code(pair), "")
    return {"target": rng.choice(REMARKS[code]).format(language=language, **pair)}


def repetition(pair: Pair, rng: random.Random) -> Pair | None:
    return {"target": " ".join([pair["target"]] * rng.choice((2, 3)))}


def context_leak(pair: Pair, rng: random.Random) -> Pair | None:
    context = rng.choice(CONTEXTS)
    return {"target": f"{pair['target']} {context}", "context": context}


def glossary(pair: Pair, rng: random.Random) -> Pair | None:
    """The glossary asks for a word that the translation does not use."""
    words = re.findall(r"(?<!\S)[a-z]{5,}(?!\S)", pair["source"])
    return {"glossary": {rng.choice(words): "Quorvex"}} if words else None


def half_copied(pair: Pair, rng: random.Random) -> Pair | None:
    """Only the first word is translated."""
    words = pair["source"].split()
    if len(words) < 6:
        return None
    return {"target": " ".join([pair["target"].split()[0], *words[1:]])}


def measure(pair: Pair, rng: random.Random) -> Pair | None:
    """Both texts gain a sum, a measure, a code or a date, and the translation's is another."""
    ours, theirs = rng.choice(MEASURES)
    return {"source": f"{pair['source']} ({ours})", "target": f"{pair['target']} ({theirs})"}


def date(pair: Pair, rng: random.Random) -> Pair | None:
    """The source names another month or weekday than the translation."""
    english = Locale("en")
    for names in (english.months["format"]["wide"], english.days["format"]["wide"]):
        if found := re.search(rf"\b(?!May)({'|'.join(names.values())})\b", pair["source"]):
            other = rng.choice([name for name in names.values() if name != found[0]])
            return {"source": pair["source"].replace(found[0], other)}
    return None


def number(pair: Pair, rng: random.Random) -> Pair | None:
    """The source has another number than the translation, in digits or in words."""
    if found := re.search(r"(?<![{\w$])[0-9]+", pair["source"]):
        other = str(int(found[0]) + rng.randint(1, 9))
    elif found := re.search(r"\b(three|four|five|six)\b", pair["source"]):
        other = rng.choice(("seven", "eight", "nine"))
    else:
        return None
    return {"source": pair["source"][: found.start()] + other + pair["source"][found.end() :]}


FAULTS: tuple[Fault, ...] = (
    refusal, commentary, repetition, context_leak, glossary, half_copied, measure, date, number,
)  # fmt: skip


def faulty_pairs(good: Sequence[Pair], count: int) -> Iterator[Pair]:
    """Up to `count` pairs with each fault."""
    rng = random.Random(0)
    for fault in FAULTS:
        made = 0
        for pair in rng.sample(good, len(good)):
            if made < count and (change := fault(pair, rng)):
                made += 1
                yield pair | change | {"kind": fault.__name__}


def paragraphs(news: Sequence[Pair], count: int) -> Iterator[Pair]:
    """Four sentences in a row: whole, with one dropped or added, and with one not translated."""
    rng = random.Random(0)
    for _ in range(count):
        start = rng.randrange(len(news) - 4)
        rows = news[start : start + 4]
        if rows[0]["target_lang"] != rows[-1]["target_lang"]:
            continue
        sources, targets = [row["source"] for row in rows], [row["target"] for row in rows]
        odd = rng.randrange(4)
        foreign = rng.choice([row for row in news if row["source"] == sources[odd]])["target"]
        versions = {
            "good": (sources, targets),
            "omission": (sources, _replaced(targets, odd)),
            "addition": (_replaced(sources, odd), targets),
            "copy": (sources, _replaced(targets, odd, sources[odd])),
        }
        if foreign != targets[odd]:
            versions["wrong_language"] = sources, _replaced(targets, odd, foreign)
        for kind, (ours, theirs) in versions.items():
            yield rows[0] | {"source": " ".join(ours), "target": " ".join(theirs), "kind": kind}


def _replaced(texts: list[str], index: int, *new: str) -> list[str]:
    return [*texts[:index], *new, *texts[index + 1 :]]


def _code(pair: Pair) -> str:
    return str(pair["target_lang"]).partition("-")[0]
