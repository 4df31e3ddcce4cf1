"""Ground one top-level field: check each value in it, and sort what the checks say into tiers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from babel.numbers import is_currency

from glossline.config.extraction import ExtractConfig
from glossline.errors import BadConfig, Finding
from glossline.extraction.grounding.evidence import Quotes, ValueToQuote, labels_of
from glossline.extraction.grounding.field_units import about_units, unit_named, unit_of_sibling
from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, Replaced, Unfound
from glossline.extraction.grounding.scalars import check_scalar
from glossline.extraction.grounding.treatments import Role, name_words
from glossline.extraction.paths import steps_of
from glossline.extraction.schema import Fix, Reading, RowSchema, ScalarValue
from glossline.extraction.schema.shapes import Shape
from glossline.extraction.schema.values import dotted, spell
from glossline.text.json_values import Path
from glossline.text.paths import value_at
from glossline.verdicts import Doubt

_MOST_REASONS = 5


@dataclass(slots=True)
class Grounded:
    """One top-level value after grounding."""

    value: Any
    notes: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)


class Grounding:
    """One type's grounding. It never changes once built, so threads may share it."""

    def __init__(self, config: ExtractConfig, schema: RowSchema) -> None:
        self._config, self._schema = config, schema
        for path, options in config.fields.items():
            name, *below = steps_of(path, schema, f"fields.{path}")
            if options.grounding == "evidence" and path not in schema.quoted:
                raise BadConfig(
                    f"fields.{path}.grounding", "needs a property that the schema lists"
                )
            if options.unit and not (unit_named(options.unit) or is_currency(options.unit)):
                message = f"{options.unit!r} is not a unit that Glossline can convert"
                raise BadConfig(f"fields.{path}.unit", message)
            for alias, meaning in () if below else options.aliases.items():
                self._check_alias(name, alias, meaning)

    def role(self, leaf: ScalarValue) -> Role:
        """What a place of the schema is for. The leaf's value is not read."""
        parent = self._shape_at(_owner(leaf.path))
        siblings = frozenset(parent.properties if parent else ())
        return Role.of(leaf, self._config.options_at(leaf.path), siblings)

    def ground(self, name: str, reading: Reading, index: TextIndex, *, last: bool) -> Grounded:
        """Check one field. On the `last` answer, what may become null does so."""
        result = Grounded(reading.values[name])
        leaves = list(self._with_roles(name, reading, index))
        outcomes = [
            *_check_leaves(leaves, reading, index),
            *_check_lists((name,), self._schema.root.child(name), result.value, index),
            *self._check_quotes(name, leaves, reading, index, result.notes),
        ]
        changes: dict[Path, Any] = {}
        reasons: list[str] = []
        for path, outcome in outcomes:
            if isinstance(outcome, Unfound):
                outcome = Refused(outcome.problem)
            match outcome:
                case Refused() if last and self._config.options_at(path).if_ungrounded == "null":
                    changes[path] = None
                    result.notes.get("evidence_at", {}).pop(spell(path), None)
                    reasons.append(f"{spell(path)}: {outcome.problem}")
                case Refused(problem, advice):
                    message = f"{spell(path)}: {problem}; {advice}"
                    result.findings.append(Finding("ungrounded", message, name))
                case Doubted(problem, code, ask_model):
                    result.doubts.append(Doubt(code, f"{spell(path)}: {problem}.", name, ask_model))
                case Replaced(value, kind, reason):
                    result.fixes.append(Fix(name, kind))
                    changes.setdefault(path, value)
                    reasons += [f"{spell(path)}: {reason}"] if reason else []
        if changes:
            result.value = self._changed(name, result.value, changes)
        if changes and result.value is None:
            result.notes.clear()
            result.doubts.clear()
        if reasons:
            result.notes["reason"] = "; ".join(reasons[:_MOST_REASONS])
        return result

    def _check_alias(self, name: str, alias: str, meaning: Any) -> None:
        value = self._schema.fix(name, meaning)
        # An alias for one item of a list need not be a whole valid list.
        about = f"{name}[" if isinstance(value, list) else name
        for finding in self._schema.validate(name, value):
            if finding.message.startswith(about):
                raise BadConfig(f"fields.{name}.aliases.{alias}", finding.message)

    def _shape_at(self, path: Path) -> Shape | None:
        shape: Shape | None = self._schema.root
        for step in path:
            shape = shape and shape.child(step)
        return shape

    def _with_roles(
        self, name: str, reading: Reading, index: TextIndex
    ) -> Iterator[tuple[ScalarValue, Role]]:
        """Each leaf with its role. All the items of a list share one, unless their units differ."""
        roles: dict[tuple[Any, ...], Role] = {}
        siblings: dict[Path, dict[tuple[str, ...], Any]] = {}
        for leaf in self._schema.leaves(name, reading.values[name]):
            key = (dotted(leaf.path), id(leaf.schema) if leaf.schema else None, leaf.description)
            role = roles.get(key) or roles.setdefault(key, self.role(leaf))
            if not (role.options.unit or isinstance(leaf.value, bool)):
                owner = _owner(leaf.path)
                if owner not in siblings:
                    beside = value_at(reading.values, owner).items()
                    siblings[owner] = about_units({name_words(k): v for k, v in beside})
                if unit := unit_of_sibling(role.words, siblings[owner], index.language):
                    role = roles.setdefault((*key, unit), replace(role, unit=unit))
            yield leaf, role

    def _check_quotes(
        self,
        name: str,
        leaves: list[tuple[ScalarValue, Role]],
        reading: Reading,
        index: TextIndex,
        notes: dict[str, Any],
    ) -> Iterator[tuple[Path, Outcome]]:
        """Place the quote of each value that needs one, and put its evidence in `notes`."""
        quoted: dict[Path, Role | None] = {}
        for leaf, role in leaves:
            for depth, step in enumerate(leaf.path, start=1):
                if isinstance(step, str) and dotted(leaf.path[:depth]) in self._schema.quoted:
                    quoted[leaf.path[:depth]] = role if depth == len(leaf.path) else None
        if not quoted:
            return
        quotes = Quotes(index)
        uses = Counter((path.rpartition(".")[0], quote) for path, quote in reading.quotes.items())
        for path, own_role in quoted.items():
            quote, shape = reading.quotes.get(spell(path), ""), self._shape_at(path)
            is_in_list = any(isinstance(step, int) for step in path)
            beside = value_at(reading.values, path[:-1]).values()
            claim = ValueToQuote(
                quote,
                labels_of(str(path[-1]), shape.description if shape else ""),
                value_at(reading.values, path),
                own_role,
                [one for one in beside if isinstance(one, str)] if is_in_list else None,
                is_reused=uses[spell(path[:-1]), quote] > 1,
            )
            evidence, outcome = quotes.place(claim)
            if evidence and path == (name,):
                notes["evidence"] = evidence
            elif evidence:
                notes.setdefault("evidence_at", {})[spell(path)] = evidence
            yield path, outcome

    def _changed(self, name: str, value: Any, changes: Mapping[Path, Any]) -> Any:
        """The value with the changes, or null if they make it invalid.

        A whole list is never given up for a null in one of its objects. Validation reports that.
        """
        changed = _rewritten(value, (name,), changes)
        is_in_an_item = any(isinstance(step, int) for path in changes for step in path[:-1])
        if is_in_an_item or None not in changes.values():
            return changed
        broke = self._schema.validate(name, changed) and not self._schema.validate(name, value)
        return None if broke else changed


def _check_leaves(
    leaves: list[tuple[ScalarValue, Role]], reading: Reading, index: TextIndex
) -> Iterator[tuple[Path, Outcome]]:
    """A long table repeats its values, so each is checked once for each role."""
    known: dict[tuple[int, Any, Any], Outcome] = {}
    for leaf, role in leaves:
        key = (id(role), leaf.value, said := reading.clamped.get(leaf.path, leaf.value))
        if key not in known:
            known[key] = check_scalar(leaf.value, said, role, index)
        yield leaf.path, known[key]


def _owner(path: Path) -> Path:
    """The path of the object whose property holds the value."""
    return path[: max(depth for depth, step in enumerate(path) if isinstance(step, str))]


def _check_lists(
    path: Path, shape: Shape | None, value: Any, index: TextIndex
) -> Iterator[tuple[Path, Outcome]]:
    """Compare each list with the text's tables. A list within a list is only a part of one."""
    if not shape:
        return
    if (sequence := shape.sequence) and not (shape.untyped or sequence.positions):
        if not value:
            names = (str(path[-1]), *sequence.items.properties)
            yield path, index.tables.check_empty({w for one in names for w in name_words(one)})
        elif isinstance(value, list):
            yield path, index.tables.check_list(value, sequence.max_items)
    members = value if isinstance(value, dict) else {}
    for name, child in shape.properties.items():
        yield from _check_lists((*path, name), child, members.get(name), index)


def _rewritten(value: Any, path: Path, changes: Mapping[Path, Any]) -> Any:
    """The value with the changes made. An item that becomes null leaves its list."""
    if path in changes:
        return changes[path]
    if isinstance(value, dict):
        return {key: _rewritten(item, (*path, key), changes) for key, item in value.items()}
    if isinstance(value, list):
        kept = (index for index in range(len(value)) if changes.get((*path, index), True))
        return [_rewritten(value[index], (*path, index), changes) for index in kept]
    return value
