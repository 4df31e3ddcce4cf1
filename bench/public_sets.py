"""Build labelled texts for `bench/grounding.py` from three public sets of dialogues.

    git clone https://github.com/google-research-datasets/dstc8-schema-guided-dialogue SETS/sgd
    git clone https://github.com/thu-coai/CrossWOZ SETS/crosswoz
    git clone https://github.com/UFAL-DSG/cs_restaurant_dataset SETS/czech
    python bench/public_sets.py SETS > sets.jsonl
    python bench/grounding.py sets.jsonl

| Set | Credit | Terms | Commit |
|---|---|---|---|
| Schema-Guided Dialogue | Rastogi and others, 2020 | CC BY-SA 4.0 | e852981 |
| CrossWOZ | Zhu and others, 2020 | Apache-2.0 | df82c9f |
| Czech restaurants | Dušek and Jurčíček, 2019 | CC BY-SA 4.0 | cfe5964 |

The right values are the authors' labels, without choices such as yes or no. Each gets two wrong
ones where it can: an absent value, which the same field has in another text, and a misplaced one,
which the same text gives for another field, or gave earlier for this one.
"""

import argparse
import json
import random
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TEXTS_IN_A_SET = 400
SCHEMAS: dict[str, dict[str, str]] = {
    "string": {"type": "string"},
    "number": {"type": "number"},
    "date": {"type": "string", "format": "date"},
    "time": {"type": "string", "format": "time"},
}
NUMBER = r"[0-9]+(?:\.[0-9]+)?"
# Every dialogue of that set takes place on this day.
SGD_TODAY = "2019-03-01"
SGD_FILES = (1, 3, 5, 7, 9, 11, 13, 15, 17, 21, 25, 33)
CZECH_NAMES = {
    "name": "název",
    "phone": "telefon",
    "address": "adresa",
    "postcode": "psč",
    "area": "čtvrť",
    "near": "poblíž",
    "count": "počet",
}


@dataclass(frozen=True)
class Label:
    field: str
    kind: str
    """A key of `SCHEMAS`."""
    value: Any
    quote: str
    """The turn or sentence that was labelled with it."""
    description: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    language: str
    labels: list[Label]
    """In the order of the text. Of several for one field, the last is the right one."""
    written_at: str | None = None


def number(digits: str) -> float:
    return float(digits) if "." in digits else int(digits)


def schema_guided(folder: Path) -> Iterator[Text]:
    services = json.loads((folder / "test/schema.json").read_text("utf-8"))
    slots = {(s["service_name"], slot["name"]): slot for s in services for slot in s["slots"]}
    for file in SGD_FILES:
        for dialogue in json.loads((folder / f"test/dialogues_{file:03}.json").read_text("utf-8")):
            service, turns = dialogue["services"][0], dialogue["turns"]
            labels = []
            for turn in turns:
                frames = (frame for frame in turn["frames"] if frame["service"] == service)
                for action in (action for frame in frames for action in frame["actions"]):
                    slot = slots.get((service, action["slot"]))
                    if slot and action["act"] in ("INFORM", "CONFIRM", "OFFER"):
                        labels += sgd_label(slot, action["canonical_values"][0], turn["utterance"])
            text = "\n".join(f"{turn['speaker'].title()}: {turn['utterance']}" for turn in turns)
            yield Text(text, "en", labels, SGD_TODAY)


def sgd_label(slot: dict[str, Any], said: str, utterance: str) -> Iterator[Label]:
    value: Any = said
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", said):
        kind = "date"
    elif re.fullmatch(r"[0-9]{2}:[0-9]{2}", said):
        kind, value = "time", f"{said}:00Z"
    elif re.fullmatch(NUMBER, said) and "phone" not in slot["name"]:
        kind, value = "number", number(said)
    elif slot["is_categorical"] or said == "dontcare":
        return
    else:
        kind = "string"
    yield Label(slot["name"], kind, value, utterance, slot["description"])


def crosswoz(folder: Path) -> Iterator[Text]:
    with zipfile.ZipFile(folder / "data/crosswoz/test.json.zip") as archive:
        dialogues = json.loads(archive.read("test.json"))
    for dialogue in dialogues.values():
        labels = []
        for turn in dialogue["messages"]:
            for act, domain, slot, said in turn["dialog_act"]:
                # Yes, no, none, and the placeholders that stand for a taxi's details.
                is_a_fact = said not in ("", "是", "否", "无") and not said.startswith("#")
                if act in ("Inform", "Recommend") and is_a_fact:
                    amount = re.fullmatch(f"({NUMBER})[元分]", said)
                    kind, value = ("number", number(amount[1])) if amount else ("string", said)
                    labels.append(Label(domain + slot, kind, value, turn["content"]))
        yield Text("\n".join(turn["content"] for turn in dialogue["messages"]), "zh", labels)


def czech_restaurants(folder: Path) -> Iterator[Text]:
    forms = json.loads((folder / "surface_forms.json").read_text("utf-8"))
    for row in json.loads((folder / "train.json").read_text("utf-8")):
        text, labels = row["text"], []
        for slot, said in re.findall(r"(\w+)=('[^']*'|[^,)]*)", row["da"]):
            said = said.strip("'")
            if slot == "price":
                prices = map(int, re.findall("[0-9]+", said))
                names = ("cena_od", "cena_do") if "between" in said else ("cena",)
                pairs = zip(names, prices, strict=False)
                labels += [Label(name, "number", price, text) for name, price in pairs]
            elif slot == "count":
                labels.append(Label(CZECH_NAMES[slot], "number", int(said), text))
            elif slot in CZECH_NAMES and said not in ("dont_care", "none") and " or " not in said:
                # A landmark is labelled in English. Its first Czech base form stands for it.
                value = forms[slot][said][0].partition("\t")[0] if slot == "near" else said
                labels.append(Label(CZECH_NAMES[slot], "string", value, text))
        yield Text(text, "cs", labels)


def is_absent(value: Any, text: Text) -> bool:
    is_written = re.search(rf"(?<![0-9]){re.escape(str(value))}(?![0-9])", text.text, re.IGNORECASE)
    return not is_written and all(value != label.value for label in text.labels)


def labelled_lines(name: str, texts: list[Text]) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)
    others = defaultdict(list)
    for label in (label for text in texts for label in text.labels):
        others[label.field, label.kind].append(label.value)
    distinct = list({text.text: text for text in texts if text.labels}.values())
    for index, text in enumerate(rng.sample(distinct, TEXTS_IN_A_SET)):
        right = {label.field: label for label in text.labels}
        properties, wrong = {}, []
        for field, label in right.items():
            properties[field] = SCHEMAS[label.kind] | {"description": label.description}
            drawn = rng.choices(others[field, label.kind], k=20)
            absent = [value for value in drawn if is_absent(value, text)]
            alike = (one.value for one in text.labels if one.kind == label.kind)
            misplaced = [value for value in alike if value != label.value]
            for kind, values in (("other_text", absent), ("same_text", misplaced)):
                if values:
                    value = rng.choice(values)
                    wrong.append({"field": field, "value": value, "kind": kind, "type": label.kind})
        yield {
            "id": f"{name}-{index}",
            "set": name,
            "text": text.text,
            "language": text.language,
            "written_at": text.written_at,
            "schema": {"type": "object", "properties": properties},
            "gold": {field: label.value for field, label in right.items()},
            "quotes": {field: label.quote for field, label in right.items()},
            "wrong": wrong,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds the three clones")
    folder = parser.parse_args().folder
    readers = {"sgd": schema_guided, "crosswoz": crosswoz, "czech": czech_restaurants}
    for name, read in readers.items():
        for line in labelled_lines(name, list(read(folder / name))):
            print(json.dumps(line))


if __name__ == "__main__":
    main()
