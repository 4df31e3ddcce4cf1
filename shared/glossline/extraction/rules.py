"""Values that code can read straight from a caller's label or a page's JSON-LD."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glossline.config.extraction import ExtractConfig, Rule, label_of
from glossline.errors import BadConfig
from glossline.extraction.checks import Checks
from glossline.extraction.json_ld import Thing
from glossline.extraction.row import Extracted, Subject
from glossline.extraction.schema import RowSchema
from glossline.text.values import to_sorted_json


class Rules:
    def __init__(self, config: ExtractConfig, schema: RowSchema, checks: Checks) -> None:
        self._rules, self._schema, self._checks = config.rules, schema, checks
        self._aliases = config.aliases
        for field, rules in config.rules.items():
            if field not in schema.fields:
                raise BadConfig(f"rules.{field}", f"the schema has no top-level field {field!r}")
            for index, rule in enumerate(rules):
                for label, value in (rule.map or {}).items():
                    if findings := schema.validate(field, schema.fix(field, value, config.aliases)):
                        raise BadConfig(f"rules.{field}.{index}.map.{label}", findings[0].message)

    def apply(self, subject: Subject, things: Sequence[Thing]) -> dict[str, Extracted]:
        """The values that rules give for open fields. If one fails a check, the model is asked."""
        ruled: dict[str, Extracted] = {}
        for field in self._rules:
            if field not in subject.known:
                first = next(self._offers(field, subject.fields, things), None)
                if first:
                    ruled[field] = first
        row = {**subject.known, **{field: offer.value for field, offer in ruled.items()}}
        faulty = {finding.field for finding in self._checks.findings(row, ruled)}
        if not faulty <= ruled.keys():
            return {}  # The schema refuses the combination, and does not say which value.
        return {field: offer for field, offer in ruled.items() if field not in faulty}

    def _offers(
        self, field: str, fields: Mapping[str, Any], things: Sequence[Thing]
    ) -> Iterator[Extracted]:
        """The valid value of each of the field's rules that gives one, in the rules' order."""
        for rule in self._rules[field]:
            values = rule_values(rule, fields, things)
            if not values:
                continue
            # Several values fill a list. Any other field refuses them, and the next rule is tried.
            given = values[0] if len(values) == 1 else _flat(values)
            value = self._schema.fix(field, given, self._aliases)
            is_given = value is not None or rule.map  # Only a map can say "null" on purpose.
            if is_given and not self._schema.validate(field, value):
                yield Extracted(value, model=None, notes={"rule": rule.field or rule.json_ld})


def rule_values(rule: Rule, fields: Mapping[str, Any], things: Sequence[Thing]) -> list[Any]:
    """The distinct values that a rule gives for a record, not yet checked."""
    values = _labels(rule, fields, things)
    if rule.map is not None:
        values = [rule.map[key] for key in map(label_of, values) if key in rule.map]
    return list({to_sorted_json(value): value for value in values}.values())


def _labels(rule: Rule, fields: Mapping[str, Any], things: Sequence[Thing]) -> list[Any]:
    """What the rule reads: a caller's field, or JSON-LD facts such as `JobPosting.title`."""
    if rule.json_ld:
        kind, _, wanted = rule.json_ld.partition(".")
        facts = (fact for thing in things if kind in thing.types for fact in thing.facts)
        return [value for path, value in facts if path == wanted]
    return [label for label in _flat([fields.get(rule.field or "")]) if label is not None]


def _flat(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]
