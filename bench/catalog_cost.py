"""What translating a catalog costs, counted at a loopback model server.

    python bench/catalog_cost.py CATALOG.json [--json] [--objections 25]

The catalog is `{"strings": {key: {language: text}}}`. Each key is imported in bulk as one record,
the real functions work them off, and the server answers with the catalog's own translations.
Cost is input + 5 x output tokens, with no cache discount. The floor is the cost of each distinct
text and its translations, with nothing around them.

Two batches run at once, so a text that is in both is paid for twice. Where the checks reject a
human translation, the repair is counted apart; the server repeats itself, so that record fails.

The server answers as the request says: short texts share rows, and it stands by a doubted text with
an empty cell. `in_full` is the cost if a model did neither. `--clean` leaves out the keys that have
a rejected translation, and keeps the doubted ones.

`ratio` counts first answers alone. `with_repairs` is the whole bill, with the default second
reading. Its reader objects to nothing, or to 1 value in `--objections`, and the model stands by it.
"""

import argparse
import json
import random
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.harness.stack import Stack
from bench.harness.tokens import token_counter
from glossline.checks.proofreading import position
from glossline.config.root import Config
from glossline.errors import GlosslineError
from glossline.local.configuration import checked
from glossline.text.values import to_json
from glossline.translation import gate, prompts
from glossline.translation.masks import mask
from glossline.translation.segments import split
from glossline.translation.units import NO_TERMS, Unit, check_answer
from tests.support.models.model_server import Call, Exchange, ModelServer

USUAL_LANGUAGES = ("de", "fr", "ru", "pl", "ar", "ko", "zh-Hans")
OUTPUT_WEIGHT = 5
EDITED_SHARE = 0.01
# Long enough that batches which run side by side cannot use each other's answers.
_CALL_SECONDS = 0.5

Strings = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Catalog:
    source: str
    languages: tuple[str, ...]
    strings: Strings
    """The keys that have a text in the source and in every one of the languages."""

    @classmethod
    def read(cls, path: Path, languages: Sequence[str] = ()) -> "Catalog":
        entries = {
            key: {
                tag: text for tag, text in entry.items() if isinstance(text, str) and text.strip()
            }
            for key, entry in json.loads(path.read_text("utf-8-sig"))["strings"].items()
        }
        ranked = Counter(tag for entry in entries.values() for tag in entry).most_common()
        if len(ranked) < 2:
            raise ValueError("it needs a source language and at least one translation")
        source = "en" if "en" in dict(ranked) else ranked[0][0]
        coverage = {tag: keys for tag, keys in ranked if tag != source}
        chosen = tuple(languages or _choose(coverage))
        strings = {key: e for key, e in entries.items() if e.keys() >= {source, *chosen}}
        if not strings:
            raise ValueError(f"no key has all of {', '.join(chosen)}; choose with --languages")
        return cls(source, chosen, strings)

    def distinct(self) -> Strings:
        """Each source text, with the translations of the first key that has it."""
        return {entry[self.source]: entry for entry in reversed(list(self.strings.values()))}

    def floor(self) -> int:
        count_tokens = token_counter()
        return sum(
            count_tokens(text) + OUTPUT_WEIGHT * sum(count_tokens(e[tag]) for tag in self.languages)
            for text, e in self.distinct().items()
        )

    def edited(self) -> "Catalog":
        """The same catalog, in which 1% of the strings have gained a word in every language."""
        edits = max(1, round(len(self.strings) * EDITED_SHARE))
        keys = random.Random(0).sample(sorted(self.strings), edits)
        changed = {k: {tag: f"{t} (beta)" for tag, t in self.strings[k].items()} for k in keys}
        return Catalog(self.source, self.languages, {**self.strings, **changed})

    def clean(self) -> "Catalog":
        """The keys in whose translations the checks have no finding."""

        def passes(entry: Mapping[str, str], tag: str) -> bool:
            unit = Unit(entry[self.source], self.source, tag)
            return not check_answer(unit, gate.tidy(unit.text, entry[tag]), NO_TERMS).findings

        kept = {k: e for k, e in self.strings.items() if all(passes(e, t) for t in self.languages)}
        return replace(self, strings=kept)

    def in_one_language(self) -> "Catalog":
        return replace(self, languages=self.languages[:1])

    def config(self, proofread: float | str = "auto") -> Config:
        translate = {"fields": ["text"], "languages": self.languages, "proofread": proofread}
        label = {"trusted": True, "translate": translate}
        return checked({"default_language": self.source, "types": {"label": label}})

    def records(self) -> list[dict[str, Any]]:
        # A gettext key is a whole sentence, which may be too long for an id.
        return [
            {"type": "label", "id": f"{number:06}", "fields": {"text": entry[self.source]}}
            for number, entry in enumerate(self.strings.values())
        ]


def _choose(coverage: Mapping[str, int]) -> list[str]:
    """Up to seven languages: the usual ones first, and none that would halve the catalog."""
    broad = [tag for tag, keys in coverage.items() if keys > max(coverage.values()) / 2]
    usual = [tag for tag in USUAL_LANGUAGES if tag in broad]
    return list(dict.fromkeys([*usual, *broad]))[: len(USUAL_LANGUAGES)]


class Translators:
    """Answers a call with what people wrote. As a reader, it objects to 1 value in `objections`."""

    def __init__(self, objections: int = 0) -> None:
        self._objections = objections
        self._known: dict[str, dict[str, str]] = {}

    def learn(self, catalog: Catalog) -> None:
        for text, entry in catalog.distinct().items():
            segments = split(text, "text").segments
            parts = {tag: _divided(entry[tag], len(segments)) for tag in catalog.languages}
            for index, segment in enumerate(segments):
                masked = mask(segment)
                row = {tag: masked.hide(some[index]) for tag, some in parts.items()}
                self._known.setdefault(masked.text, row)

    def __call__(self, call: Call) -> dict[str, Any]:
        if _is_reading(call):
            return self._read(call)
        question = prompts.read_request(call.messages[0].text)
        return prompts.write_answer(question, self._cell)

    def in_full(self, call: Call) -> dict[str, Any]:
        """The answer of a model that writes one text in each row, and every text out again."""
        if _is_reading(call):
            return self._read(call)
        question = replace(prompts.read_request(call.messages[0].text), per_row=1)
        return prompts.write_answer(question, lambda item, tag: self._known[item.text][tag])

    def _read(self, call: Call) -> dict[str, Any]:
        wrong = [
            {"id": id, "reason": "The wording changes the meaning of the source text."}
            for entry in json.loads(call.messages[0].text)["check"]
            for id, *value in entry["values"]
            if self._objections and position(value) < 1 / self._objections
        ]
        return {"wrong": wrong}

    def _cell(self, item: prompts.AskedText, tag: str) -> str:
        """It stands by a doubted text, as the request allows. A rejected one is written again."""
        return "" if "doubted" in item.fix.get(tag, ()) else self._known[item.text][tag]


def _is_reading(call: Call) -> bool:
    return call.purpose.endswith(".proofread")


def _divided(translation: str, parts: int) -> Sequence[str]:
    """A long text is asked for in segments. Where its translation has others, it is cut evenly."""
    if parts == 1:
        return [translation]
    if len(segments := split(translation, "text").segments) == parts:
        return segments
    size = len(translation)
    return [translation[size * n // parts : size * (n + 1) // parts] for n in range(parts)]


def bill(exchanges: Sequence[Exchange]) -> dict[str, int]:
    read = sum(e.usage.input + e.usage.cache_read + e.usage.cache_write for e in exchanges)
    written = sum(e.usage.output for e in exchanges)
    return {
        "calls": len(exchanges),
        "input_tokens": read,
        "output_tokens": written,
        "cost": read + OUTPUT_WEIGHT * written,
    }


def measure(
    catalog: Catalog, objections: int = 0, proofread: float | str = "auto"
) -> dict[str, Any]:
    floor, people = catalog.floor(), Translators(objections)
    with (
        ModelServer(people, count_tokens=token_counter(), delay=_CALL_SECONDS) as server,
        Stack(catalog.config(proofread), server.environ("bedrock")) as stack,
    ):

        def run(version: Catalog) -> list[Exchange]:
            people.learn(version)
            server.exchanges.clear()
            stack.import_records(version.records())
            stack.drain()
            return list(server.exchanges)

        exchanges, statuses = run(catalog), stack.statuses()
        written = sum(token_counter()(to_json(people.in_full(e.call))) for e in exchanges)
        again = run(catalog.edited())
    first = bill([e for e in exchanges if not e.call.repair and not _is_reading(e.call)])
    total = bill(exchanges)
    return {
        **first,
        "floor": floor,
        "ratio": round(first["cost"] / floor, 4),
        "largest_answer": max((exchange.usage.output for exchange in exchanges), default=0),
        "answers_over_limit": sum(e.usage.output > e.call.max_tokens for e in exchanges),
        "repairs": bill([exchange for exchange in exchanges if exchange.call.repair]),
        "readings": bill([exchange for exchange in exchanges if _is_reading(exchange.call)]),
        "with_repairs": {**total, "ratio": round(total["cost"] / floor, 4)},
        "in_full": round((total["input_tokens"] + OUTPUT_WEIGHT * written) / floor, 4),
        "edited": {**bill(again), "share": round(bill(again)["cost"] / max(first["cost"], 1), 4)},
        "source": catalog.source,
        "languages": catalog.languages,
        "keys": len(catalog.strings),
        "distinct_texts": len(catalog.distinct()),
        "records": dict(statuses),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--languages", help="with commas between; default: up to seven, as printed")
    parser.add_argument("--clean", action="store_true", help="only keys that have no finding")
    parser.add_argument("--objections", type=int, default=0, help="to 1 value in so many")
    arguments = parser.parse_args()
    languages = arguments.languages.split(",") if arguments.languages else ()
    try:
        catalog = Catalog.read(arguments.catalog, languages)
    except (KeyError, TypeError, AttributeError):
        parser.error(f'{arguments.catalog} is not {{"strings": {{key: {{language: text}}}}}}')
    except (OSError, ValueError) as error:
        parser.error(f"{arguments.catalog}: {error}")
    try:
        result = measure(catalog.clean() if arguments.clean else catalog, arguments.objections)
    except GlosslineError as error:
        parser.error(error.message)
    if arguments.json:
        print(json.dumps(result))
    else:
        for name, value in result.items():
            print(f"{name.replace('_', ' '):20}{json.dumps(value)}")


if __name__ == "__main__":
    main()
