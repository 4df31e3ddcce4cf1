"""Measure what Shopify's taxonomy costs: tokens and calls for a product, and a function's start.

    python -m bench.trials.taxonomy_cost product-taxonomy/ records.jsonl

The folder is a copy of Shopify's repository. Each attribute becomes an enum of all its values. The
records are those of `bench.trials.walks`. A scripted model always picks the way to the label.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from bench.harness.tokens import token_counter
from bench.trials.walks import FORMATS
from glossline.config.compiled import to_compiled
from glossline.config.root import Config
from glossline.extraction.classifying.extractor import ClassifyingExtractor
from glossline.extraction.row import Subject
from glossline.local.configuration import check_extraction, checked
from glossline.pipeline.workers.extract import extractor_for
from glossline.ports.engine import Answer, Request, StopReason, Usage
from glossline.text.values import to_json
from tests.support.taxonomies import question_of, towards

# Prints the CPU seconds that reading the configuration takes, and then preparing its extractor.
_START = """
import sys, time
from pathlib import Path
from glossline.config.compiled import from_compiled
from glossline.pipeline.workers.extract import extractor_for
began = time.process_time()
config = from_compiled(Path(sys.argv[1]).read_text("utf-8"))
read = time.process_time()
extractor_for(config.type("product")).load_taxonomies()
print(read - began, time.process_time() - read)
"""
_STARTS = 5
_LEAVES = 200


def reference_to(name: str) -> dict[str, str]:
    return {"$ref": "#/$defs/" + name.replace("/", "~1")}


def schemas_of(folder: Path) -> dict[str, Any]:
    attributes = yaml.load((folder / "data/attributes.yml").read_text("utf-8"), yaml.CSafeLoader)
    published = json.loads((folder / "dist/en/attributes.json").read_text("utf-8"))["attributes"]
    values = {each["handle"]: [value["name"] for value in each["values"]] for each in published}
    shared = {
        e["friendly_id"]: {"enum": values[e["handle"]]} for e in attributes["base_attributes"]
    }
    shared |= {
        e["friendly_id"]: shared[e["values_from"]] for e in attributes["extended_attributes"]
    }
    schemas: dict[str, Any] = {"$defs": shared}
    for file in sorted(folder.glob("data/categories/*.yml")):
        for category in yaml.load(file.read_text("utf-8"), yaml.CSafeLoader):
            properties = {name: reference_to(name) for name in category["attributes"]}
            schemas[f"gid://shopify/TaxonomyCategory/{category['id']}"] = {"properties": properties}
    return schemas


def configured(taxonomy: Any, schemas: dict[str, Any]) -> Config:
    category = {"taxonomy": taxonomy, "attributes": {"field": "specs", "schemas": "specs.json"}}
    extract = {"from": list(FORMATS), "classify": {"category": category}, "proofread": 0}
    settings = {"types": {"product": {"extract": extract, "formats": FORMATS}}}
    with TemporaryDirectory() as folder:
        (Path(folder) / "specs.json").write_text(json.dumps(schemas), "utf-8")
        began = time.process_time()
        config = checked(settings, Path(folder))
    print(f"A command loads this configuration in {time.process_time() - began:.2f} CPU seconds.")
    return config


def start_seconds(config: Config) -> list[float]:
    """The medians of the two figures that `_START` prints, each time in a new process."""
    with TemporaryDirectory() as folder:
        compiled = Path(folder) / "glossline.json"
        compiled.write_text(to_compiled(config), "utf-8")
        command = [sys.executable, "-c", _START, str(compiled)]
        runs = [subprocess.check_output(command, text=True).split() for _ in range(_STARTS)]
    return [round(median(map(float, figures)), 4) for figures in zip(*runs, strict=True)]


def input_tokens(extractor: ClassifyingExtractor, record: dict[str, str]) -> list[int]:
    """The input tokens of each call for one record: its system text, schema and message."""
    tokens = []

    def ask(request: Request) -> Answer:
        parts = [request.system, to_json(dict(request.schema)), request.messages[0].text]
        tokens.append(sum(map(token_counter(), parts)))
        question = question_of(request)
        answer = towards(record["label"], question["choices"]) if question else {"specs": None}
        return Answer(answer, StopReason.COMPLETE, "scripted", Usage())

    extractor.extract(Subject(record, "en", {}), ask)
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("records", type=Path)
    paths = parser.parse_args()
    tree = str(paths.folder.resolve() / "dist/en/categories.txt")
    print("A function's CPU seconds to read the configuration, and then to load the tree:")
    print("With one category:", start_seconds(configured(["Lamps"], {})))
    print("With the tree:", start_seconds(configured(tree, {})))
    config = configured(tree, schemas_of(paths.folder))
    print("With the tree and its attributes:", start_seconds(config))
    began = time.process_time()
    check_extraction(config.type("product"))
    print(f"A build checks every schema in {time.process_time() - began:.0f} CPU seconds.")

    extractor = extractor_for(config.type("product"))
    assert isinstance(extractor, ClassifyingExtractor)
    taxonomy = extractor.classified["category"].classifier.taxonomy
    print("The whole list:", token_counter()("\n".join(each.path for each in taxonomy)), "tokens")
    leaves = random.Random(0).sample([each for each in taxonomy if not each.children], _LEAVES)
    lines = paths.records.read_text("utf-8").split("\n")
    samples = {
        "Labelled products": [json.loads(line) for line in lines if line],
        "Random leaves, named": [{"title": leaf.name, "label": leaf.path} for leaf in leaves],
        "Random leaves, with no hit": [{"title": "Qqq qq", "label": leaf.path} for leaf in leaves],
    }
    for name, records in samples.items():
        calls = [input_tokens(extractor, record) for record in records]
        totals = [sum(tokens) for tokens in calls]
        print(
            f"{name}: {median(map(len, calls))} calls and {median(totals)} tokens at the median,"
            f" {quantiles(totals, n=10)[-1]:.0f} tokens at the 90th percentile"
        )


if __name__ == "__main__":
    main()
