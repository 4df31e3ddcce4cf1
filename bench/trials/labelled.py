"""Read public labelled sets as cases: a text, a field, and a value that is right or invented.

SETS is a folder with a clone of each of these, under its own name:

| Repository on GitHub | Gives |
|---|---|
| microsoft/Recognizers-Text | Dates, times, durations, sums, ordinals and links in 14 languages |
| zzzDavid/ICDAR-2019-SROIE | A receipt's shop, address, date and total, in text from scans |
| dialogue-evaluation/factRuEval-2016 | The base forms of names in Russian news |
| ThiagoCF05/webnlg | The facts of English sentences, and other people's wordings of them |
| ppasupat/WikiTableQuestions | Wikipedia's tables, for `bench/table_proofs.py` |

The right values are the sets' own labels. An invented value is another text's label for the same
field, where this text does not have it letter for letter.
"""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from glossline.text.lookups import grouped

_LANGUAGES = {
    "Arabic": "ar", "Chinese": "zh", "Dutch": "nl", "English": "en-US", "EnglishOthers": "en-GB",
    "French": "fr", "German": "de", "Hindi": "hi", "Italian": "it", "Japanese": "ja",
    "Korean": "ko", "Portuguese": "pt", "Spanish": "es", "SpanishMexican": "es-MX",
    "Swedish": "sv", "Turkish": "tr",
}  # fmt: skip
_STRING, _NUMBER = {"type": "string"}, {"type": "number"}
_DATE = _STRING | {"format": "date"}
_DECIMAL = re.compile(r"-?[0-9]{1,15}(?:[.,][0-9]{1,4})?")
# Each field of each set gives at most this many right values, so that none outweighs the rest.
_MOST_OF_A_FIELD = 300


@dataclass(frozen=True)
class Case:
    set: str
    language: str
    text: str
    field: str
    schema: dict[str, Any]
    value: Any
    quote: str = ""
    """The words that the set marks for the value, if it marks any."""
    written_at: str | None = None
    is_right: bool = True


def public_cases(sets: Path) -> list[Case]:
    right = [
        *_recognizers(sets / "Recognizers-Text"),
        *_receipts(sets / "ICDAR-2019-SROIE"),
        *_russian_names(sets / "factRuEval-2016"),
        *_facts(sets / "webnlg"),
    ]
    # A text that is only a link is not extracted at all.
    right = [c for c in right if c.value != "" and not re.fullmatch(r"\w+://\S+", c.text.strip())]
    rng, cases = random.Random(0), []
    for same_field in grouped(((case.set, case.field), case) for case in right).values():
        drawn = rng.sample(same_field, min(len(same_field), _MOST_OF_A_FIELD))
        labels = grouped((case.text, case.value) for case in same_field)
        cases += drawn
        for case, other in pairwise(drawn):
            is_there = str(other.value).casefold() in case.text.casefold()
            if not (is_there or other.value in labels[case.text] or case.field == "summary"):
                cases.append(replace(case, value=other.value, quote="", is_right=False))
    return cases


def gold_cases(lines: list[dict[str, Any]]) -> Iterator[Case]:
    """The values of a file that `bench/grounding.py` reads, but for choices and lists."""
    for line in lines:
        given = [(field, value, True) for field, value in line["gold"].items()]
        given += [
            (w["field"], w["value"], False) for w in line["wrong"] if w["kind"] != "same_text"
        ]
        for field, value, is_right in given:
            schema = line["schema"]["properties"].get(field, {"type": "array"})
            if value is None or "enum" in schema or schema["type"] in ("array", "boolean"):
                continue
            where = ("messages", line["language"], line["text"])
            yield Case(*where, field, schema, value, "", line.get("written_at"), is_right)


def _recognizers(root: Path) -> Iterator[Case]:
    for file in sorted(root.glob("Specs/*/*/*Model.json")):
        language = _LANGUAGES.get(file.parent.name)
        for spec in json.loads(file.read_text("utf-8-sig")) if language else ():
            unsupported = spec.get("NotSupported", "") + spec.get("NotSupportedByDesign", "")
            if "dotnet" in unsupported.lower():
                continue  # Most of these are still in English, or have no settled label.
            written_at = (spec.get("Context") or {}).get("ReferenceDateTime", "")[:19] or None
            for result in spec["Results"]:
                if label := _label_of(result):
                    text, quote = spec["Input"], result["Text"]
                    yield Case("recognizers", language, text, *label, quote, written_at)
                if code := (result.get("Resolution") or {}).get("isoCurrency"):
                    yield Case("recognizers", language, spec["Input"], "currency", _STRING, code)


def _label_of(result: dict[str, Any]) -> tuple[str, dict[str, Any], Any] | None:
    kind, resolution = result.get("TypeName", ""), result.get("Resolution") or {}
    # Where a text may mean the past or the future, the future comes last.
    meaning = resolution.get("values", [resolution])[-1]
    value = str(meaning.get("value"))
    if kind == "datetimeV2.date" and re.fullmatch(r"[12][0-9-]{9}", value):
        return "date", _DATE, value
    if kind == "datetimeV2.time" and re.fullmatch(r"[0-9:]{8}", value):
        return "time", _STRING | {"format": "time"}, f"{value}Z"
    if kind == "datetimeV2.datetime" and re.fullmatch(r"[12][0-9-]{9} [0-9:]{8}", value):
        return "moment", _STRING | {"format": "date-time"}, f"{value.replace(' ', 'T')}Z"
    if kind == "datetimeV2.duration" and re.fullmatch(r"PT?[0-9]+[A-Z]", meaning.get("timex", "")):
        return "length", _STRING | {"format": "duration"}, meaning["timex"]
    if kind in ("currency", "number", "ordinal") and _DECIMAL.fullmatch(value):
        name = {"currency": "amount", "number": "value", "ordinal": "rank"}[kind]
        return name, _NUMBER, float(value.replace(",", "."))
    if kind in ("phonenumber", "url", "email"):
        return kind, _STRING, result["Text"]
    return None


def _receipts(root: Path) -> Iterator[Case]:
    for file in sorted(root.glob("data/key/*.json")):
        boxes = (root / "data" / "box" / f"{file.stem}.csv").read_text("utf-8", "replace")
        text = "\n".join(line.split(",", 8)[-1] for line in boxes.splitlines())
        for field, value in json.loads(file.read_text("utf-8")).items():
            if field == "total" and (amount := re.search(r"-?[0-9]+\.[0-9]+", value)):
                yield Case("receipts", "en-MY", text, field, _NUMBER, float(amount[0]), amount[0])
            elif field != "total" and value:
                yield Case("receipts", "en-MY", text, field, _STRING, value, value)


def _russian_names(root: Path) -> Iterator[Case]:
    for file in sorted(root.glob("*set/*.coref")):
        text = file.with_suffix(".txt").read_text("utf-8")
        for entity in file.read_text("utf-8").split("\n\n"):
            parts = dict(line.partition(" ")[::2] for line in entity.strip().splitlines()[1:])
            if "firstname" in parts and "lastname" in parts:
                name = f"{parts['firstname']} {parts['lastname']}"
                yield Case("names", "ru", text, "персона", _STRING, name)
            elif parts.get("name"):
                yield Case("names", "ru", text, "название", _STRING, parts["name"])


def _facts(root: Path) -> Iterator[Case]:
    for file in sorted(root.glob("data/v1.5/en/dev/*/*.xml")):
        for entry in ElementTree.parse(file).iter("entry"):
            wordings = [lex for lex in entry.iter("lex") if lex.findtext("text")]
            for first, second in pairwise(wordings):
                text, other = first.findtext("text", ""), second.findtext("text", "")
                yield Case("facts", "en", text, "summary", _STRING, other)
                for reference in first.iter("reference"):
                    if reference.get("type") == "name":
                        label = _fact(reference.get("entity", ""))
                        yield Case("facts", "en", text, *label, reference.text or "")


def _fact(entity: str) -> tuple[str, dict[str, Any], Any]:
    """An entity's label, without what Wikipedia adds in brackets to tell two pages apart."""
    label = re.sub(r" ?\(.*\)", "", entity.replace("_", " ")).strip('" ')
    if re.fullmatch(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}", label):
        return "date", _DATE, label
    if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?", label):
        return "value", _NUMBER, float(label)
    return "phrase" if re.search("[0-9]", label) else "entity", _STRING, label
