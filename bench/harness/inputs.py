"""Made-up records of any size, and their translations. Nothing in Glossline was tuned to them."""

import random
import re
from typing import Any

from glossline.contracts.review_replies import ReviewCell

_WORDS = (
    "harbour lantern orchard copper meadow window kitchen garden river market winter quiet narrow "
    "bright gentle wooden ancient opens faces holds crosses follows keeps near beside behind under"
)
_OTHER_WORDS = "today for guests senior baker head"
_TRANSLATED = {
    "de": "Hafen Laterne Obstgarten Kupfer Wiese Fenster Küche Garten Fluss Markt Winter ruhige "
    "schmale helle sanfte hölzerne uralte öffnet erblickt hält überquert folgt behält nahe neben "
    "hinter unter heute für Gäste erfahrener Bäcker leitender",
    "pl": "przystań latarnia sad miedź łąka okno kuchnia ogród rzeka rynek zima cichy wąski jasny "
    "łagodny drewniany starożytny otwiera spogląda trzyma przecina podąża zachowuje blisko obok za "
    "pod dzisiaj dla gości starszy piekarz główny",
    "ru": "гавань фонарь роща медь луг окно кухня сад река рынок зима тихий узкий яркий нежный "
    "деревянный древний открывает выходит держит пересекает следует хранит возле рядом позади под "
    "сегодня для гостей старший пекарь главный",
}
_DICTIONARIES = {
    language: dict(zip(f"{_WORDS} {_OTHER_WORDS}".split(), words.split(), strict=True))
    for language, words in _TRANSLATED.items()
}
LANGUAGES = list(_DICTIONARIES)
GUIDE = {"translate": {"fields": ["title", "steps[].text"], "languages": LANGUAGES}}


def translate(text: str, language: str) -> str:
    """Word for word. From a real engine, the mock's translations fail the checks of meaning."""

    def word(found: re.Match[str]) -> str:
        translated = _DICTIONARIES[language].get(found[0].lower(), found[0])
        return translated.capitalize() if found[0].istitle() else translated

    return re.sub(r"[A-Za-z]+", word, text)


def sentence(rng: random.Random) -> str:
    words = rng.choices(_WORDS.split(), k=rng.randint(6, 14))
    return f"{' '.join(words).capitalize()} {rng.choice(('{name}', 'today', 'for 40 guests'))}."


def prose(characters: int, seed: object, paragraph: str = "{}\n\n") -> str:
    rng, paragraphs = random.Random(str(seed)), []
    while characters > 0:
        paragraphs.append(paragraph.format(" ".join(sentence(rng) for _ in range(4))))
        characters -= len(paragraphs[-1])
    return "".join(paragraphs).strip()


def label(name: object) -> dict[str, Any]:
    text = sentence(random.Random(str(name)))
    return {"type": "label", "id": str(name), "fields": {"text": text}}


def guide(name: object, steps: int) -> dict[str, Any]:
    """Nested texts, whose language is to be detected."""
    rng = random.Random(str(name))
    listed = [{"text": sentence(rng), "minutes": rng.randint(1, 9)} for _ in range(steps)]
    fields = {"title": sentence(rng), "steps": listed}
    return {"type": "guide", "id": str(name), "base_language": "auto", "fields": fields}


def job(name: object, characters: int) -> dict[str, Any]:
    """A tenth of its text is translated, and the rest is a page to extract from."""
    fields = {
        "title": f"Senior baker {name}",
        "summary": prose(characters // 10, name),
        "description": "<p>Salary: 52,000 EUR a year.</p>"
        + prose(characters - characters // 10, f"{name} page", "<div><p>{}</p></div>"),
    }
    return {"type": "job", "id": str(name), "fields": fields}


def decision(cell: ReviewCell, action: str) -> dict[str, Any]:
    """A correction adds a word."""
    return cell.decision(action) | ({"value": f"Nun {cell.value}"} if action == "correct" else {})
