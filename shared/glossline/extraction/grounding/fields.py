"""Ground one top-level field: check each value in it, and sort what the checks say into tiers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from babel.numbers import is_currency

from glossline.config.extraction import ExtractConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import BadConfig, Finding
from glossline.extraction.grounding.evidence import Evidence, Quotes
from glossline.extraction.grounding.field_units import unit_named, unit_of_sibling, unit_siblings
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.outcomes import (
    Doubted,
    Outcome,
    Refused,
    Replaced,
    Unfound,
    not_stated,
)
from glossline.extraction.grounding.places import ValuePlaces
from glossline.extraction.grounding.roles import Role, name_words
from glossline.extraction.grounding.rows import check_rows
from glossline.extraction.grounding.values.scalars import check_scalar
from glossline.extraction.paths import steps_of
from glossline.extraction.schema import Fix, ReadAnswer, RowSchema, ScalarValue
from glossline.extraction.schema.shapes import Shape, child_of
from glossline.extraction.schema.values import dotted, path_in, spell
from glossline.text.json_values import Path
from glossline.text.paths import value_at

_MOST_REASONS = 5
_QUOTE_IT = "quote the words that give it, or answer null"
_COMMON_NUMBERS = range(101)
"""Many records have such a whole number by chance, so to repeat one is no sign of copying."""


@dataclass(slots=True)
class Grounded:
    """One top-level value after grounding."""

    value: Any
    findings: list[Finding] = field(default_factory=list)
    unfound: dict[Finding, Path] = field(default_factory=dict)
    """Those of the findings that a quote could lift, each with the path of its value."""
    doubts: list[Doubt] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    evidence: dict[Path, Evidence] = field(default_factory=dict)
    found: dict[Path, Evidence] = field(default_factory=dict)
    """Where code itself finds each value. The model's quote, in `evidence`, comes first."""
    reasons: list[str] = field(default_factory=list)
    """Why code has changed or dropped a value."""

    @property
    def is_derived(self) -> bool:
        """Whether some value in it rests on the model's quote alone."""
        return any(doubt.code == "derived" for doubt in self.doubts)

    @property
    def notes(self) -> dict[str, Any]:
        """What provenance keeps."""
        notes: dict[str, Any] = {}
        for path, evidence in self.evidence.items():
            if len(path) == 1:
                notes["evidence"] = evidence
            else:
                notes.setdefault("evidence_at", {})[spell(path)] = evidence
        if self.reasons:
            notes["reason"] = "; ".join(self.reasons[:_MOST_REASONS])
        return notes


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
                message = (
                    f"{options.unit!r} is not a unit that Glossline can convert; use an English"
                    " name or a symbol, such as kg, l/min or N·m"
                )
                raise BadConfig(f"fields.{path}.unit", message)
            if not below:
                for alias, meaning in options.aliases.items():
                    self._check_alias(name, alias, meaning)
        top_level = [place for place in schema.places(*schema.fields) if len(place.path) == 1]
        self.quotable = [place.path for place in top_level if self.role(place).takes_a_quote]
        """The paths of the plain top-level fields for which a quote may stand in."""

    def role(self, leaf: ScalarValue) -> Role:
        """How a field's values are checked, from its schema, name and options alone."""
        parent = self._shape_at(_owner(leaf.path))
        siblings = frozenset(parent.properties if parent else ())
        return Role.of(leaf, self._config.options_at(leaf.path), siblings)

    def ground(
        self,
        name: str,
        reading: ReadAnswer,
        index: TextIndex,
        *,
        last: bool,
        partial: bool,
        trusts_quotes: bool,
        lessons: Collection[TextIndex] = (),
    ) -> Grounded:
        """Check one field's value against the text. Returns it with findings, doubts and evidence.

        `last`: no repair follows, so a failed value becomes null where that is allowed.
        `partial`: the value comes from one excerpt of a long text.
        `trusts_quotes`: a value that is not found is kept if the model's quote is in the text.
        `lessons`: other records that the model was shown. A value found only in them is refused.
        """
        result = Grounded(reading.values[name])
        leaves = list(self._with_roles(name, reading, index))
        quotes = Quotes(self._schema, reading, index)
        outcomes = list(quotes.check_required(leaves))
        for leaf, role, outcome in _check_leaves(leaves, reading, index):
            is_in_question = isinstance(outcome, Unfound | Doubted)
            if is_in_question and _is_from_a_lesson(leaf.value, role, index, lessons):
                outcome = Refused(not_stated(leaf.value))
            elif isinstance(outcome, Unfound) and not role.takes_a_quote:
                outcome = Refused(outcome.problem)
            elif isinstance(outcome, Unfound) and trusts_quotes:
                outcome = quotes.excuse(leaf, role) or outcome
            outcomes.append((leaf.path, outcome))
        outcomes += _check_lists((name,), self._schema.root.child(name), result.value, index)
        places = ValuePlaces(index)
        outcomes += check_rows(leaves, places)
        result.evidence = quotes.evidence
        self._apply(name, outcomes, result, last=last)
        if last:
            self._drop_invalid(name, result, partial=partial)
        # A changed value may have lost items, so its leaves and their places are read again.
        if result.value is not reading.values[name]:
            changed = replace(reading, values={**reading.values, name: result.value})
            leaves, places = list(self._with_roles(name, changed, index)), ValuePlaces(index)
        result.found = dict(places.evidence(leaves))
        return result

    def _apply(
        self, name: str, outcomes: list[tuple[Path, Outcome]], result: Grounded, *, last: bool
    ) -> None:
        """Record each outcome in the result, as a finding, a doubt or a change of the value."""
        changes: dict[Path, Any] = {}
        for path, outcome in outcomes:
            where = spell(path)
            match outcome:
                case Refused(problem) | Unfound(problem) if last and self._may_be_null(path):
                    changes[path] = None
                    result.reasons.append(f"{where}: {problem}")
                case Refused(problem, advice):
                    message = f"{where}: {problem}; {advice}"
                    result.findings.append(Finding("ungrounded", message, name))
                case Unfound(problem):
                    finding = Finding("ungrounded", f"{where}: {problem}; {_QUOTE_IT}", name)
                    result.findings.append(finding)
                    result.unfound[finding] = path
                case Doubted(problem, code, ask_model):
                    result.doubts.append(Doubt(code, f"{where}: {problem}.", name, ask_model))
                case Replaced(value, kind, reason):
                    result.fixes.append(Fix(name, kind))
                    changes.setdefault(path, value)
                    if reason:
                        result.reasons.append(f"{where}: {reason}")
        self._change(name, result, changes)

    def _drop_invalid(self, name: str, result: Grounded, *, partial: bool) -> None:
        """Make null each optional value that breaks its schema, if `if_ungrounded` allows it."""
        leaves = self._schema.leaves(name, result.value)
        paths = {spell(path): path for path in [(name,), *(leaf.path for leaf in leaves)]}
        changes: dict[Path, Any] = {}
        for finding in self._schema.validate(name, result.value, partial=partial):
            path = paths.get(path_in(finding.message))
            shape = self._shape_at(path) if path else None
            if path and shape and not shape.required and self._may_be_null(path):
                changes[path] = None
                result.reasons.append(finding.message)
        self._change(name, result, changes)

    def _may_be_null(self, path: Path) -> bool:
        return self._config.options_at(path).if_ungrounded == "null"

    def _change(self, name: str, result: Grounded, changes: Mapping[Path, Any]) -> None:
        """Make the changes. What becomes null takes its evidence and its doubts with it."""
        if not changes:
            return
        result.value = self._changed(name, result.value, changes)
        nulled = {path for path, value in changes.items() if value is None}
        if result.value is None:
            result.evidence.clear()
            result.doubts.clear()
        nulled_as_text = set(map(spell, nulled))
        result.doubts = [
            doubt for doubt in result.doubts if path_in(doubt.message) not in nulled_as_text
        ]
        kept = (path for path in result.evidence if path not in nulled)
        result.evidence = {_moved_up(path, nulled): result.evidence[path] for path in kept}

    def _check_alias(self, name: str, alias: str, meaning: Any) -> None:
        """Raise BadConfig if what an alias stands for breaks the field's schema."""
        value = self._schema.fix(name, meaning)
        # An alias for one item of a list need not be a whole valid list.
        prefix = f"{name}[" if isinstance(value, list) else name
        for finding in self._schema.validate(name, value):
            if finding.message.startswith(prefix):
                raise BadConfig(f"fields.{name}.aliases.{alias}", finding.message)

    def _shape_at(self, path: Path) -> Shape | None:
        shape: Shape | None = self._schema.root
        for step in path:
            shape = child_of(shape, step)
        return shape

    def _with_roles(
        self, name: str, reading: ReadAnswer, index: TextIndex
    ) -> Iterator[tuple[ScalarValue, Role]]:
        """Each scalar in the field, with its role. List items share one unless units differ."""
        roles: dict[tuple[Any, ...], Role] = {}
        siblings: dict[Path, dict[tuple[str, ...], Any]] = {}
        for leaf in self._schema.leaves(name, reading.values[name]):
            key = (dotted(leaf.path), id(leaf.schema) if leaf.schema else None, leaf.description)
            if key not in roles:
                roles[key] = self.role(leaf)
            role = roles[key]
            if not (role.options.unit or isinstance(leaf.value, bool)):
                owner = _owner(leaf.path)
                if owner not in siblings:
                    members = value_at(reading.values, owner)
                    by_words = {name_words(member): value for member, value in members.items()}
                    siblings[owner] = unit_siblings(by_words)
                if unit := unit_of_sibling(role.words, siblings[owner], index.language):
                    role = roles.setdefault((*key, unit), replace(role, unit=unit))
            yield leaf, role

    def _changed(self, name: str, value: Any, changes: Mapping[Path, Any]) -> Any:
        """The value with the changes, or None if a new null makes a valid value invalid.

        If any change is inside an item of a list, the result is kept even so: one bad item must not
        cost the whole list. Validation reports it later.
        """
        changed = _rewritten(value, (name,), changes)
        is_in_an_item = any(isinstance(step, int) for path in changes for step in path[:-1])
        if is_in_an_item or None not in changes.values():
            return changed
        is_invalid = bool(self._schema.validate(name, changed))
        if is_invalid and not self._schema.validate(name, value):
            return None
        return changed


def _check_leaves(
    leaves: list[tuple[ScalarValue, Role]], reading: ReadAnswer, index: TextIndex
) -> Iterator[tuple[ScalarValue, Role, Outcome]]:
    """Each leaf with its outcome. A value that a long table repeats is checked once for a role."""
    known: dict[tuple[int, Any, Any], Outcome] = {}
    for leaf, role in leaves:
        # `given` is what the model gave, before code clamped it to the schema's bounds.
        given = reading.clamped.get(leaf.path, leaf.value)
        key = (id(role), leaf.value, given)
        if key not in known:
            known[key] = _check_leaf(leaf.value, given, role, index)
        yield leaf, role, known[key]


def _check_leaf(value: Any, given: Any, role: Role, index: TextIndex) -> Outcome:
    """Check one value. It fails only if it also fails with the field's name left out.

    The name and the description only give guesses, such as kg for `weight_kg`. A value that fails
    only by such a guess is doubted.
    """
    outcome = check_scalar(value, given, role, index)
    if not isinstance(outcome, Refused | Unfound):
        return outcome
    unguessed = check_scalar(value, given, role.without_guesses(), index)
    return unguessed if isinstance(unguessed, Refused | Unfound) else Doubted(outcome.problem)


def _is_from_a_lesson(
    value: Any, role: Role, index: TextIndex, lessons: Collection[TextIndex]
) -> bool:
    """Whether only a lesson (a corrected record shown as an example) states the value."""
    # A number up to 100 may well be in a lesson by chance.
    if value in _COMMON_NUMBERS:
        return False
    is_in_a_lesson = any(ValuePlaces(lesson).of(value, role) for lesson in lessons)
    return is_in_a_lesson and not ValuePlaces(index).of(value, role)


def _moved_up(path: Path, gone: Collection[Path]) -> Path:
    """The path with its list indexes lowered, to allow for the removed items in `gone`."""
    moved = list(path)
    for depth, step in enumerate(path):
        if isinstance(step, int):
            removed = [int(other[-1]) for other in gone if other[:-1] == path[:depth]]
            moved[depth] = step - sum(1 for index in removed if index < step)
    return tuple(moved)


def _owner(path: Path) -> Path:
    """The path of the object whose property holds the value."""
    return path[: max(depth for depth, step in enumerate(path) if isinstance(step, str))]


def _check_lists(
    path: Path, shape: Shape | None, value: Any, index: TextIndex
) -> Iterator[tuple[Path, Outcome]]:
    """Doubt each list that seems to miss rows of a table. Lists inside lists are not checked."""
    if not shape:
        return
    sequence = shape.sequence
    if sequence and not (shape.untyped or sequence.positions):
        if not value:
            names = (str(path[-1]), *sequence.items.properties)
            yield path, index.tables.check_empty(set(name_words(" ".join(names))))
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
        items = []
        for index, item in enumerate(value):
            item_path = (*path, index)
            becomes_null = item_path in changes and changes[item_path] is None
            if not becomes_null:
                items.append(_rewritten(item, item_path, changes))
        return items
    return value
