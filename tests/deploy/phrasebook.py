"""A stand-in model. Deployed functions check the language of all but the shortest texts."""

from glossline.engines import mock
from glossline.translation import prompts
from tests.support.models.translating import fake

# The sample job's texts.
PHRASES = {
    "Senior Backend Engineer": {
        "de": "Erfahrener Backend-Entwickler",
        "pl": "Starszy inżynier oprogramowania serwerowego",
        "uz-Latn": "Katta server dasturchisi",
        "uz-Cyrl": "Катта сервер дастурчиси",
    },
    "Hello {{name}}, help us route cargo bikes.": {
        "de": "Hallo {{name}}, hilf uns bei der Routenplanung für Lastenräder.",
        "pl": "Cześć {{name}}, pomóż nam wyznaczać trasy rowerów towarowych.",
        "uz-Latn": "Salom {{name}}, yuk velosipedlari yoʻnalishini tuzishda bizga yordam bering.",
        "uz-Cyrl": "Салом {{name}}, юк велосипедлари йўналишини тузишда бизга ёрдам беринг.",
    },
}


def answer(call):
    if call.purpose != "translate":
        return mock.answer(call)
    question = prompts.read_request(call.messages[0].text)
    return prompts.write_answer(
        question, lambda item, tag: PHRASES.get(item.text, {}).get(tag) or fake(item, tag)
    )
