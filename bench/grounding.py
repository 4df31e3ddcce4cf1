"""Measure how grounding tells right values from invented ones, when a model insists on its answer.

    python bench/grounding.py FILE.jsonl [--list]

A file of labelled texts has `set`, `text`, `language`, `schema`, `gold` (the right row) and `wrong`
(a list of `field`, `value`, `kind` and `type`) on each line. `bench/public_sets.py` builds one.
A wrong value is misplaced if it is another value of the same text (`kind` is `same_text`), and
otherwise invented. Wrong enums and booleans are not counted.

Asked for a quote, the model gives the line's `quotes` for that field, or else the whole text, even
for a wrong value. The second reading never objects, so the figures are those of code alone.

A file of job ads has `title`, `text`, `format`, `lang` and `labels`. For its HTML ads this measures
what HTML to text saves, and grounds the salaries through the job example's configuration.
"""

import argparse
import html
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from glossline.config.extraction import ExtractConfig
from glossline.engines.mock import MockEngine
from glossline.errors import Park
from glossline.extraction.document import readable
from glossline.extraction.extractor import Extractor
from glossline.extraction.row import ExtractedRow, Subject
from glossline.ports.engine import Answer, Request, StopReason, Usage

EXAMPLE = Path(__file__).parent.parent / "examples" / "jobs"
DRAWS = 20
INVENTIONS: dict[str, Callable[[random.Random], int]] = {
    "any, 20,000 to 250,000": lambda rng: rng.randint(20_000, 250_000),
    "whole thousands": lambda rng: rng.randint(20, 250) * 1000,
    "whole ten thousands": lambda rng: rng.randint(2, 25) * 10_000,
    "monthly, whole hundreds": lambda rng: rng.randint(10, 150) * 100,
    "hourly, 15 to 150": lambda rng: rng.randint(15, 150),
}

Ad = dict[str, Any]
Labelled = dict[str, Any]


def job_extractor() -> Extractor:
    job = yaml.safe_load((EXAMPLE / "glossline.yaml").read_text())["types"]["job"]
    schema = json.loads((EXAMPLE / job["extract"]["schema"]).read_text())
    config = ExtractConfig.model_validate(job["extract"] | {"schema": schema})
    return Extractor(config, job["formats"])


def subject(ad: Ad) -> Subject:
    return Subject({"title": ad["title"], "description": ad["text"]}, ad["lang"], {})


def own_prose(ad: Ad) -> str:
    """The words inside `<main>` with no layout at all: what no conversion may drop."""
    main = re.search(r"<main\b.*</main>", ad["text"], re.DOTALL)
    markup = r"<!--.*?-->|<(script|style|svg)\b.*?</\1>|<[^>]*>"
    words = re.sub(markup, " ", main[0] if main else ad["text"], flags=re.DOTALL)
    return " ".join(html.unescape(words).split())


def requests_for(extractor: Extractor, ad: Ad) -> list[Request]:
    requests = []

    def ask(request: Request) -> Answer:
        requests.append(request)
        return MockEngine().ask(request)

    extractor.extract(subject(ad), ask)
    return requests


def is_stored(extractor: Extractor, ad: Ad, salary: float) -> bool:
    """Whether the salary is stored when a model insists on it."""
    answer = Answer(
        {"category": "other", "salary_min": salary}, StopReason.COMPLETE, "insistent", Usage()
    )
    try:
        row = extractor.extract(subject(ad), lambda _: answer)
    except Park:
        return False
    return isinstance(row, ExtractedRow) and row.values["salary_min"].value == salary


def measure_tokens(extractor: Extractor, ads: list[Ad]) -> None:
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer  # It takes seconds to load.

    tokenizer = Tekkenizer.from_file(str(files("mistral_common") / "data" / "tekken_240911.json"))

    def count(*texts: str) -> int:
        return sum(len(tokenizer.encode(text, bos=False, eos=False)) for text in texts)

    def billed(request: Request) -> int:
        schema = json.dumps(request.schema, separators=(",", ":"))
        return count(request.system, schema, *(message.text for message in request.messages))

    requests = [request for ad in ads for request in requests_for(extractor, ad)]
    raw = count(*(ad["text"] for ad in ads))
    print(f"{len(ads)} HTML ads, {raw:,} tokens raw")
    for name, tokens in {
        "bare words of <main>": count(*map(own_prose, ads)),
        "as text": count(*(readable(ad["text"], "html") for ad in ads)),
        "with prompt and schema": sum(billed(r) for r in requests if r.purpose == "extract"),
        "with the prefilter too": sum(map(billed, requests)),
    }.items():
        print(f"  {name}: {tokens:,} ({tokens / raw:.1%} of raw)")


def measure_grounding(extractor: Extractor, ads: list[Ad]) -> None:
    labels = [(ad, str(ad["labels"][key])) for ad in ads for key in ("salary_min", "salary_max")]
    in_text = sum(label.lstrip("$") in readable(ad["text"], "html") for ad, label in labels)
    amounts = [(ad, float(re.sub(r"[^0-9.]", "", label))) for ad, label in labels]
    accepted = sum(is_stored(extractor, ad, amount) for ad, amount in amounts)
    print(f"{len(labels)} labelled salaries: {in_text} in the text, {accepted} accepted")

    rng = random.Random(0)
    print("Invented salaries refused")
    for name, invent in INVENTIONS.items():
        drawn = [(ad, invent(rng)) for ad in ads for _ in range(DRAWS)]
        invented = [pair for pair in drawn if pair not in amounts]
        refused = sum(not is_stored(extractor, ad, salary) for ad, salary in invented)
        print(f"  {name}: {refused:,} of {len(invented):,} ({refused / len(invented):.1%})")


@cache
def extractor_for(schema: str) -> Extractor:
    config = ExtractConfig.model_validate({"from": ["text"], "schema": json.loads(schema)})
    return Extractor(config, {})


def insist(line: Labelled, said: dict[str, Any]) -> ExtractedRow | Park:
    def ask(request: Request) -> Answer:
        asked = request.schema["properties"].get("quotes", {}).get("properties", {})
        quotes = {name: line.get("quotes", {}).get(name, line["text"]) for name in asked}
        answer = said | {"quotes": quotes} if request.purpose == "extract" else {"wrong": []}
        return Answer(answer, StopReason.COMPLETE, "insistent", Usage())

    record = Subject({"text": line["text"]}, line["language"], {}, line.get("written_at"))
    try:
        row = extractor_for(json.dumps(line["schema"])).extract(record, ask)
    except Park as park:
        return park
    assert isinstance(row, ExtractedRow)
    return row


def fate(row: ExtractedRow | Park, field: str, value: Any) -> str:
    """`stored`, `doubted` or `lost`. A doubt on a list counts against each of its items."""
    stored = None if isinstance(row, Park) else row.values[field]
    if not stored or value not in (
        stored.value if isinstance(stored.value, list) else [stored.value]
    ):
        return "lost"
    return "doubted" if stored.notes.get("doubts") else "stored"


def fates(line: Labelled) -> Iterator[tuple[str, str, str, Any]]:
    """For each right value and each wrong one: which it is, its fate, its field and itself."""
    row = insist(line, line["gold"])
    for field, gold in line["gold"].items():
        schema = line["schema"]["properties"][field]
        is_choice = "enum" in schema.get("items", schema) or schema["type"] == "boolean"
        for value in gold if isinstance(gold, list) else [gold] * (gold is not None):
            yield "choice" if is_choice else "right", fate(row, field, value), field, value
    for wrong in line["wrong"]:
        if wrong["type"] not in ("enum", "boolean"):
            # It is the only value of its row, so that no other value's failure hides it.
            field, _, item = wrong["field"].partition(".")
            row = insist(line, {field: [wrong["value"]] if item else wrong["value"]})
            kind = "misplaced" if wrong["kind"] == "same_text" else "invented"
            yield kind, fate(row, field, wrong["value"]), field, wrong["value"]


def count_fates(
    lines: list[Labelled], *, lists_misses: bool = False
) -> dict[str, dict[str, Counter[str]]]:
    """For each set and for `all`, what became of the right values, choices and wrong values."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for line in lines:
        for kind, outcome, field, value in fates(line):
            for name in (line["set"], "all"):
                counts[name][kind][outcome] += 1
            is_a_miss = outcome != "stored" if kind == "right" else outcome == "stored"
            if lists_misses and is_a_miss and kind in ("right", "invented"):
                print(f"{kind} {outcome}: {line['id']} {field}={value!r} | {line['text'][:160]!r}")
    return counts


def measure_labelled(lines: list[Labelled], *, lists_misses: bool) -> None:
    counts = count_fates(lines, lists_misses=lists_misses)
    print(
        "set: invented stored with no doubt | right lost, doubted | misplaced stored with no doubt"
    )
    for name, kinds in sorted(counts.items(), key=lambda pair: pair[0] == "all"):
        invented, right, misplaced = kinds["invented"], kinds["right"], kinds["misplaced"]
        print(
            f"{name}: {share(invented, 'stored')} of {invented.total():,}"
            f" | {share(right, 'lost')}, {share(right, 'doubted')} of {right.total():,}"
            f" | {share(misplaced, 'stored')} of {misplaced.total():,}"
        )


def share(counts: Counter[str], outcome: str) -> str:
    return f"{counts[outcome] / max(counts.total(), 1):.1%}"


def measure_ads(ads: list[Ad]) -> None:
    extractor = job_extractor()
    measure_tokens(extractor, ads)
    if paid := [ad for ad in ads if {"salary_min", "salary_max"} <= ad["labels"].keys()]:
        measure_grounding(extractor, paid)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--list", action="store_true", help="print each value that went wrong")
    arguments = parser.parse_args()
    text = arguments.file.read_text(encoding="utf-8")
    lines = [json.loads(line) for line in text.split("\n") if line]
    if lines and "gold" in lines[0]:
        measure_labelled(lines, lists_misses=arguments.list)
    elif ads := [ad for ad in lines if ad.get("format") == "html"]:
        measure_ads(ads)
    else:
        parser.error("the file has no labelled text, and no ad whose format is html")


if __name__ == "__main__":
    main()
