"""Made-up records of any size, and their translations. Nothing in Glossline was tuned to them."""

import random
import re
from dataclasses import replace
from itertools import islice, permutations
from pathlib import Path
from typing import Any

from glossline.contracts.access import EDITOR_HEADER, SignedInEditor
from glossline.contracts.requests import RestRequest, Send
from glossline.contracts.review_replies import ReviewCell
from tests.support import documents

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
_NOTE_SCHEMA = {"properties": {"sender": {"type": "string"}, "total": {"type": "number"}}}
NOTE = {"formats": {"file": "file"}, "extract": {"from": ["file"], "schema": _NOTE_SCHEMA}}
GROUPS = {"german": {"languages": ["de"]}, "shop": {"services": ["shop"]}}
"""Limited groups of editors. No record here is the shop's, so its group searches in vain."""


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


def product_type(folder: Path, categories: int) -> dict[str, Any]:
    """Write a taxonomy into the folder. Returns a type that classifies by it and learns.

    Each record is read a second time, and its extracted slogan is then translated.
    """
    names = _WORDS.title().split()
    paths = (path for depth in (1, 2, 3) for path in permutations(names, depth))
    taxonomy = folder / "categories.txt"
    taxonomy.write_text("\n".join(map(" > ".join, islice(paths, categories))))
    extract = {
        "from": ["description"],
        "schema": {"properties": {"slogan": {"type": "string"}, "watts": {"type": "number"}}},
        "classify": {"category": {"taxonomy": str(taxonomy)}},
        "learn": True,
        "proofread": 1,
    }
    translated = {"fields": ["slogan"], "languages": LANGUAGES}
    return {"trusted": True, "extract": extract, "translate": translated}


def product(name: object) -> dict[str, Any]:
    rng = random.Random(str(name))
    slogan = " ".join(rng.choices(_WORDS.split(), k=5)).capitalize()
    description = f"{sentence(rng)}\nWatts: {rng.randint(5, 900)}\nSlogan: {slogan}"
    return {"type": "product", "id": str(name), "fields": {"description": description}}


def note_pdf(name: object, pages: int) -> bytes:
    """A PDF with 40 sentences a page. Its last page has the values to extract."""
    rng = random.Random(str(name))
    texts = [[sentence(rng) for _ in range(40)] for _ in range(pages)]
    texts[-1] += [f"Sender: Copper Kitchen {name}", "Total: 420.50"]
    return documents.pdf_of(*(documents.column_at(50, 60, lines) for lines in texts))


def as_member(group: str, send: Send) -> Send:
    """Sends requests as the hosted page does for an editor in one of `GROUPS`."""
    headers = {EDITOR_HEADER: SignedInEditor("editor", [group]).as_header()}

    def send_as_member(request: RestRequest) -> tuple[int, str]:
        return send(replace(request, headers=headers))

    return send_as_member


def decision(cell: ReviewCell, action: str) -> dict[str, Any]:
    """A correction adds a word."""
    return cell.decision(action) | ({"value": f"Nun {cell.value}"} if action == "correct" else {})
