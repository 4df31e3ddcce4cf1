"""Two models of known quality, and records with people's values, for comparisons.

In German, `good` says what the people said. `poor` does so for 2 of the 5 labels: one at once, and
one after a repair. It words two otherwise, and never keeps the last one's placeholder. Of the 4
salaries, `good` gets all and `poor` 3.
"""

from glossline.extraction.prompts import untagged
from glossline.translation import prompts

GERMAN = {
    "Basket": "Warenkorb",
    "Save changes": "Änderungen speichern",
    "Cancel": "Abbrechen",
    "Hello {name}": "Hallo {name}",
    "Gate {door}": "Tor {door}",
}
POOR_GERMAN = GERMAN | {
    "Basket": "Korb",
    "Save changes": "Änderungen sichern",
    "Gate {door}": "Tor {Tür}",
}
SALARIES = {"Baker": 3000, "Cook": 3100, "Driver": 3200, "Intern": None}
SETTINGS = {
    "engine": "openai",
    "model": "good",
    "prices": {"good": {"input": 3, "output": 15}, "poor": {"input": 1, "output": 5}},
    "types": {
        "label": {"translate": {"fields": ["text"], "languages": ["de"]}},
        "job": {
            "extract": {
                "from": ["title", "description"],
                "schema": {
                    "type": "object",
                    "properties": {
                        "salary": {"type": "number"},
                        "skills": {"type": "array", "items": {"type": "string"}},
                        "hours": {"enum": ["full", "part"]},
                    },
                },
                "rules": {"hours": [{"field": "schedule", "map": {"F": "full"}}]},
            }
        },
    },
}
LABELS = [
    {"type": "label", "id": str(n), "fields": {"text": {"en": source, "de": german}}}
    for n, (source, german) in enumerate(GERMAN.items())
]
JOBS = [
    {
        "type": "job",
        "id": title,
        "fields": {
            "title": title,
            "description": f"Pay: {salary or 'none'}. Bonus: 500. You bake and clean.",
            "schedule": "F",
            "salary": salary,
        },
    }
    for title, salary in SALARIES.items()
]


def respond(call):
    if call.purpose.endswith(".proofread"):
        return {"wrong": []}
    poor, asked = call.model.startswith("poor"), call.messages[0].text
    if call.purpose == "translate":
        return prompts.write_answer(prompts.read_request(asked), _poor_cell if poor else _good_cell)
    title = untagged(asked)["title"]
    return {
        "salary": 500 if poor and title == "Cook" else SALARIES[title],
        "skills": ["clean", "bake"] if poor else ["bake", "clean"],
        "hours": "part",
    }


def _good_cell(item, _):
    return GERMAN.get(item.text, "Etwas")


def _poor_cell(item, _):
    if item.text == "Hello {name}" and not item.fix:
        return "Hallo {Name}"
    return POOR_GERMAN.get(item.text, "Etwas")
