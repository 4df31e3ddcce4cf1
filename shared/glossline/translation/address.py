"""How each language addresses the reader. Calls that are not told mix "du" and "Sie"."""

import re
from collections import Counter
from collections.abc import Iterable

from glossline.text.languages import Language

# For each language, its forms with a pattern of the words that show each. The first form is the
# default: the one that the language's software and shops mostly use.
_FORMS: dict[str, dict[str, str]] = {
    "bg": {
        "Вие": "(?i:вие|вас|ваш(?:ият?|ата|ето|ите))",
        "ти": "(?i:ти|теб|тво(?:ят?|ята|ето|ите))",
    },
    "ca": {"tu": "(?i:tu|teus?|teva|teves)", "vós": "(?i:vós|vostr(?:e|a|es)|voleu|podeu)"},
    "cs": {"vy": "(?i:vy|vás|vám|váš|vaš\\w+|jste)", "ty": "(?i:tě|tebe|tvůj|tvoj\\w+|tvé|jsi)"},
    "de": {
        "Sie": "Sie|Ihnen|Ihr(?:e[mnrs]?)?",
        "du": "(?i:du|dich|dir|dein(?:e[mnrs]?)?|gib|klicke|wähle)",
    },
    "el": {"εσείς": "(?i:εσείς|σας)", "εσύ": "(?i:εσύ|σου)"},
    "es": {"tú": "(?i:tú|tus?|te|ti|puedes|quieres|tienes)", "usted": "(?i:usted|sus?|desea)"},
    "fr": {"vous": "(?i:vous|votre|vos|veuillez)", "tu": "(?i:tu|toi|ton|ta|tes)"},
    "hi": {"आप": "आप\\S*", "तुम": "तुम\\S*"},
    "hu": {"Ön": "Ön(?:nek|t|nel|ök)?", "te": "(?i:te|neked|téged|szeretnéd)"},
    "id": {"Anda": "(?i:anda)", "kamu": "(?i:kamu)"},
    "it": {"tu": "(?i:tu|tuo|tua|tuoi|tue|puoi|vuoi|hai)", "Lei": "(?i:lei|suo|sua|suoi|desidera)"},
    "nl": {"je": "(?i:je|jij|jou|jouw)", "u": "(?i:u|uw)"},
    "pt": {"você": "(?i:você|seus?|suas?)", "tu": "(?i:tu|teus?|tuas?|podes|queres)"},
    "ro": {"dvs.": "(?i:dvs|dumneavoastră|vă)", "tu": "(?i:tu|tău|ta|tale|poți|vrei)"},
    "ru": {"вы": "(?i:вы|вас|вам|ваш\\w{0,3})", "ты": "(?i:ты|тебя|тебе|тво[йяеёию]\\w{0,2})"},
    "sk": {"vy": "(?i:vy|vás|vám|váš|vaš\\w+|ste)", "ty": "(?i:ťa|teba|tvoj\\w*)"},
    "tr": {
        "siz": "(?i:siz\\w{0,4}|\\w+(?:iniz|ınız|unuz|ünüz)\\w{0,3})",
        "sen": "(?i:sen|senin|sana)",
    },
    "uk": {"ви": "(?i:ви|вас|вам|ваш\\w{0,3})", "ти": "(?i:ти|тебе|тобі|твій|тво[яєїю]\\w{0,2})"},
}
# Here the words of a form need no spaces around them.
_UNSPACED_FORMS: dict[str, dict[str, str]] = {
    "ja": {
        "です・ます": "です|ます|ません|ました|ください",
        "plain form": "だよ|だね|しよう|してね",
    },
    "ko": {"합니다체": "니다|니까|십시오", "해요체": "[어아해에예까나]요"},
    "zh": {"您": "您", "你": "你"},
}
# Languages whose other forms cannot be told by a few words, so that only examples show them.
_ONLY_DEFAULTS = {
    **dict.fromkeys(("az", "uz"), "siz"),
    **dict.fromkeys(("bs", "hr", "sl", "sr"), "the polite plural"),
    **dict.fromkeys(("lt", "lv"), "jūs"),
    "ar": "أنتَ",
    "be": "вы",
    "bn": "আপনি",
    "et": "teie",
    "fa": "شما",
    "fi": "sinä",
    "he": "אתם",
    "kk": "сіз",
    "ms": "anda",
    "pl": "ty",
    "th": "คุณ",
    "ur": "آپ",
    "vi": "bạn",
}
# German "Sie" and Spanish "su" also translate these, so such a text shows no form of address.
_THIRD_PERSON = re.compile(r"(?i)\b(?:it|its|they|them|their|she|her|his)\b")


def form_shown(language: Language, source: str, translation: str) -> str | None:
    """The form of address in a translation, such as `du` or `Sie`, if it plainly has just one.

    None if the source has a word such as "they", which `Sie` may translate too.
    """
    spaced = _FORMS.get(language.code, {})
    # Only whole words count, and no placeholders: Dutch "u", but not `%u` or `{u}`.
    patterns = {form: rf"(?<![\w%{{])(?:{words})(?!\w)" for form, words in spaced.items()}
    patterns |= _UNSPACED_FORMS.get(language.code, {})
    shown = [form for form, pattern in patterns.items() if re.search(pattern, translation)]
    return shown[0] if len(shown) == 1 and not _THIRD_PERSON.search(source) else None


def form_of_address(language: Language, translations: Iterable[tuple[str, str]]) -> str | None:
    """The form used most in these (source, translation) pairs, or else the language's default.

    None for a language that has one form only, such as English or Swedish.
    """
    forms = _FORMS.get(language.code) or _UNSPACED_FORMS.get(language.code)
    if forms is None:
        return _ONLY_DEFAULTS.get(language.code)
    votes = Counter(form_shown(language, *pair) for pair in translations)
    return max(forms, key=lambda form: votes[form])  # In a tie the first wins: the default.
