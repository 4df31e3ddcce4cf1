"""Check values against the user's full schema, in which null stands for an absent property."""

import functools
import re
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from fractions import Fraction
from itertools import islice
from typing import Any

import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from glossline.errors import Finding
from glossline.extraction.schema.dialect import Schema
from glossline.extraction.schema.formats import FORMATS, conforms
from glossline.extraction.schema.shapes import Shape
from glossline.extraction.schema.values import clipped, is_number, shown, spell
from glossline.text.json_values import Path

MAX_FINDINGS = 10
PATTERN_SECONDS = 1.0
IS_REQUIRED = "is required, and cannot be null"

_Errors = Iterator[ValidationError]
# What each reference found in each value, during one check.
_checked: ContextVar[dict[tuple[str, int], list[ValidationError]]] = ContextVar("checked")
_SHORTFALLS = ("required", "dependentRequired", "minProperties", "minItems", "contains")
_MUST = {
    "type": "be of type {}",
    "enum": "be one of {}",
    "const": "be {}",
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be above {}",
    "exclusiveMaximum": "be below {}",
    "minLength": "have at least {} characters",
    "maxLength": "have at most {} characters",
    "minItems": "have at least {} items",
    "maxItems": "have at most {} items",
    "minProperties": "have at least {} entries",
    "maxProperties": "have at most {} entries",
}


def _matches(pattern: str, text: str) -> bool:
    # `regex` knows \p{L} and named groups, and can give up on a pattern that backtracks badly.
    return regex.search(pattern, text, timeout=PATTERN_SECONDS) is not None


def _keys_of(value: Any) -> Collection[str]:
    return value.keys() if isinstance(value, dict) else ()


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> _Errors:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError(f"{shown(value)} must match the pattern {pattern}")


def _patterned_keys(validator: Any, patterns: Schema, value: Any, schema: Schema) -> _Errors:
    for key in _keys_of(value):
        for pattern, wanted in patterns.items():
            if _matches(pattern, key):
                yield from validator.descend(value[key], wanted, path=key)


def _other_keys(validator: Any, wanted: Schema | bool, value: Any, schema: Schema) -> _Errors:
    """Validate `additionalProperties`: the keys that no property or pattern covers."""
    patterns = schema.get("patternProperties", ())
    for key in _keys_of(value):
        if key in schema.get("properties", ()) or any(_matches(p, key) for p in patterns):
            continue
        if wanted is False:
            advice = f"; keys must match {' or '.join(patterns)}" if patterns else ""
            yield ValidationError(f"is not allowed here{advice}", path=[key])
        else:
            yield from validator.descend(value[key], wanted, path=key)


def _reference(validator: Any, reference: str, value: Any, schema: Schema) -> _Errors:
    # Validate `$ref` with a cache, or a recursive union would recheck each subtree at every level.
    checked, key = _checked.get(), (reference, id(value))
    if key not in checked:
        errors = Draft202012Validator.VALIDATORS["$ref"](validator, reference, value, schema)
        checked[key] = list(islice(errors, MAX_FINDINGS))
    # Copies, because an error's path grows on its way up.
    yield from map(ValidationError.create_from, checked[key])


def _multiple_of(validator: Any, step: float, value: Any, schema: Schema) -> _Errors:
    # In binary floating point, 19.99 is no multiple of 0.01.
    if is_number(value) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{shown(value)} must be a multiple of {step}")


def _format(validator: Any, name: str, value: Any, schema: Schema) -> _Errors:
    if isinstance(value, str) and not conforms(value, name):
        yield ValidationError(f"{shown(value)} must be a valid {name} ({FORMATS[name][0]})")


def _required(validator: Any, names: list[str], value: Any, schema: Schema) -> _Errors:
    for name in names:
        if isinstance(value, dict) and name not in value:
            yield ValidationError(IS_REQUIRED, path=[name])


def _required_together(validator: Any, needs: Schema, value: Any, schema: Schema) -> _Errors:
    for given, names in needs.items():
        if given in _keys_of(value):
            yield from _required(validator, names, value, schema)


def _not(validator: Any, banned: Schema, value: Any, schema: Schema) -> _Errors:
    if validator.evolve(schema=banned).is_valid(value):
        names = " together with ".join(banned.get("required", ()))
        problem = f"must not have {names}" if names else f"{shown(value)} is not allowed"
        yield ValidationError(problem)


def _one_branch(validator: Any, branches: list[Schema], value: Any, schema: Schema) -> _Errors:
    """Validate `oneOf`, with a message that tells the model what to change."""
    fitting = [branch for branch in branches if validator.evolve(schema=branch).is_valid(value)]
    if not fitting:
        yield from _any_branch(validator, branches, value, schema)
    elif len(fitting) > 1:
        names = [name for branch in fitting for name in branch.get("required", ())]
        advice = f"only one of {', '.join(names)}" if names else "values that fit only one"
        yield ValidationError(f"fits several alternatives that exclude each other; give {advice}")


def _any_branch(validator: Any, branches: list[Schema], value: Any, schema: Schema) -> _Errors:
    """Validate `anyOf`. Report the errors of the nearest branch, which a repair can act on."""
    failures = []
    for branch in branches:
        if not (errors := list(validator.descend(value, branch))):
            return
        failures.append(errors)
    nearest = min(failures, key=_distance, default=[ValidationError("no value is allowed")])
    # For each branch that fails only for want of some properties: their names.
    lacking = [
        " and ".join(str(error.path[0]) for error in errors)
        for errors in failures
        if all(error.validator == "required" and len(error.path) == 1 for error in errors)
    ]
    for error in nearest:
        if error.message == IS_REQUIRED and len(set(lacking)) > 1:
            error.message = f"give {' or '.join(dict.fromkeys(lacking))}; one of them is required"
        yield error


def _distance(errors: list[ValidationError]) -> tuple[bool, bool, int]:
    """How far a branch is from fitting: by a wrong type, then a wrong `const`, then errors."""
    wrong_type = any(error.validator == "type" and not error.path for error in errors)
    wrong_tag = any(error.validator == "const" for error in errors)
    return wrong_type, wrong_tag, len(errors)


_extend: Any = validators.extend
_Validator = _extend(
    Draft202012Validator,
    {
        "$ref": _reference,
        "pattern": _pattern,
        "patternProperties": _patterned_keys,
        "additionalProperties": _other_keys,
        "multipleOf": _multiple_of,
        "format": _format,
        "required": _required,
        "dependentRequired": _required_together,
        "anyOf": _any_branch,
        "oneOf": _one_branch,
        "not": _not,
    },
)


class Checker:
    """Validates against any shape of one normalised document."""

    def __init__(self, document: Schema) -> None:
        self._validator = _Validator(document, registry=Registry())

    def findings(self, value: Any, shape: Shape, at: Path, *, partial: bool) -> list[Finding]:
        """What is wrong with the value that stands at the path `at` of a row.

        A `partial` value comes from one excerpt of a long text. It may lack what another excerpt
        gives, but each item of its lists must be complete.
        """
        token = _checked.set({})
        try:
            errors = self._errors(value, shape)
        # jsonschema's `unevaluatedProperties` still matches keys with the plainer `re`.
        except (RecursionError, TimeoutError, re.error):
            return [finding(at, "is too complex to check against the schema")]
        finally:
            _checked.reset(token)
        findings = (
            finding((*at, *error.path), _wording(error))
            for error in errors
            if not (partial and _is_shortfall(error))
        )
        return list(dict.fromkeys(findings))[:MAX_FINDINGS]

    def _errors(self, value: Any, shape: Shape) -> list[ValidationError]:
        """The value's errors. It has none if it passes with its nulls either left out or kept."""
        validator = self._validator.evolve(schema=shape.schema)
        as_absent = _without_absent(value, shape, keep_optional=False)
        errors = list(validator.iter_errors(as_absent))
        if not errors:
            return []
        # A nullable property may be required under a condition only, as in `then`.
        as_null = _without_absent(value, shape, keep_optional=True)
        return [] if validator.is_valid(as_null) else errors


def _is_shortfall(error: ValidationError) -> bool:
    """Whether the error is that something is missing, outside any item of a list."""
    in_list = any(isinstance(step, int) for step in error.path)
    return error.validator in _SHORTFALLS and not in_list


def finding(path: Path, problem: str) -> Finding:
    """A finding about the value at a path of the row."""
    field = str(path[0]) if path else None
    return Finding("schema", f"{spell(path) or 'the record'}: {problem}", field)


def _without_absent(value: Any, shape: Shape | None, *, keep_optional: bool) -> Any:
    """The value without the nulls that stand for an absent property.

    A null stays if its property allows null and is required, or with `keep_optional` if it allows
    null at all.
    """
    if not (shape and isinstance(value, dict | list)):
        return value
    clean = functools.partial(_without_absent, keep_optional=keep_optional)
    if isinstance(value, list):
        return [clean(item, shape.child(index)) for index, item in enumerate(value)]
    required = shape.mapping.required if shape.mapping else ()
    kept = {}
    for key, member in value.items():
        child = shape.child(key)
        keeps_null = child and child.nullable and (keep_optional or key in required)
        if member is not None or keeps_null:
            kept[key] = clean(member, child)
    return kept


def _wording(error: ValidationError) -> str:
    keyword, rule = str(error.validator), error.validator_value
    if keyword not in _MUST:
        return clipped(error.message, 400)
    wanted = " or ".join(rule) if keyword == "type" and isinstance(rule, list) else shown(rule, 400)
    return f"{shown(error.instance)} must {_MUST[keyword].format(wanted)}"
