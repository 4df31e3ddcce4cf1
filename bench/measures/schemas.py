"""How many real schemas compile within the provider's rules, and what they cost.

python -m bench.measures.schemas SCHEMAS.jsonl      (each line: {"id": ..., "schema": {...}})
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from glossline.errors import BadConfig
from glossline.extraction.schema import RowSchema
from glossline.text.tokens import estimate_tokens
from tests.support.models.schemas import on_the_wire, read_all
from tests.support.models.strict_schema import violations


def tokens(schema: Any) -> int:
    return estimate_tokens(json.dumps(schema, ensure_ascii=False, separators=(",", ":")))


def measure(name: str, schema: Any) -> Counter[str]:
    try:
        row = RowSchema(schema)
    except BadConfig as refusal:
        print(f"{name}: refused: {refusal.message}")
        return Counter(refused=1)
    faults = [fault for part in row.parts for fault in violations(part.wire)]
    silence = read_all(row, {i: on_the_wire(None, part.wire) for i, part in enumerate(row.parts)})
    if silence.findings or any(value is not None for value in silence.values.values()):
        faults.append("an answer that gives nothing does not read as a row of nulls")
    if faults:
        print(f"{name}: broken: {faults[0]}")
        return Counter(broken=1)
    return Counter(
        compiled=1,
        calls=len(row.parts),
        schema_tokens=tokens(schema),
        wire_tokens=sum(tokens(part.wire) for part in row.parts),
    )


def measure_schemas(lines: Iterable[Mapping[str, Any]]) -> Counter[str]:
    return sum((measure(line["id"], line["schema"]) for line in lines), Counter())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemas", type=Path)
    with parser.parse_args().schemas.open(encoding="utf-8") as lines:
        total = measure_schemas(map(json.loads, lines))
    for figure in ("compiled", "refused", "broken", "calls", "schema_tokens", "wire_tokens"):
        print(f"{figure.replace('_', ' '):14}{total[figure]:>10,}")
    return 1 if total["broken"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
