"""The `checks` of a type: comparisons such as `low <= high` or `sum(items[].amount) == total`.

Python's parser reads the arithmetic, and this module walks the tree. Nothing is executed.
"""

import ast
import operator
import re
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from glossline.errors import BadConfig, Finding
from glossline.extraction.paths import Steps, bindings, steps_of
from glossline.extraction.schema import RowSchema
from glossline.extraction.schema.values import is_number, shown

_SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_TOTALS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": sum,
    "min": min,
    "max": max,
    "count": lambda values: Decimal(len(values)),
}
_COMPARISON = re.compile(rf"([^<>=!]+)({'|'.join(_SIGNS)})([^<>=!]+)")
_ARITHMETIC = re.compile(r" [-+/] |[*(]")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MAX_CHARACTERS = 500
_CENT_EXPONENT = -2
_GRAMMAR = f"expected fields, numbers, + - * /, abs() and {'(), '.join(_TOTALS)}() of a list"


class _Evaluated(NamedTuple):
    value: Any
    terms: int = 1
    """How many figures went into it. The text may have rounded each of them."""


_KnownTotals = dict[tuple[ast.Call, int], _Evaluated]
"""The totals worked out so far, by their call and the `id` of the object they are taken within."""


class _Total(NamedTuple):
    """A `sum(...)` or the like."""

    paths: list[Steps]
    scope: Steps
    """What it is taken within: each order for `orders.total == sum(orders.lines.amount)`."""


class Comparison:
    def __init__(self, text: str, schema: RowSchema, key: str) -> None:
        """Parse a check such as `net + tax == total`. Raises `BadConfig` for the setting `key`."""
        self._text, self._schema, self._key = text, schema, key
        match = _COMPARISON.fullmatch(text)
        if not match or len(text) > _MAX_CHARACTERS:
            raise BadConfig(key, f"expected two short expressions around one of {' '.join(_SIGNS)}")
        self._sign = match[2]
        self._paths: dict[str, Steps] = {}  # `_parse` fills this.
        # `items[].amount` and `items.amount` are the same path.
        self._sides = [self._parse(side.strip().replace("[]", "")) for side in match.group(1, 3)]
        totals: list[ast.Call] = []  # `_visit` fills this with the calls such as `sum(…)`.
        outside_totals = [path for side in self._sides for path in self._visit(side, totals)]
        self._totals = {call: self._total(call, outside_totals) for call in totals}
        # The check runs once for each combination of the values at these paths.
        self._bound = {*outside_totals, *(total.scope for total in self._totals.values())}
        if not self._paths:
            raise BadConfig(key, "names no field")

    @property
    def has_totals(self) -> bool:
        """Whether it needs whole lists, and so cannot be checked on an excerpt."""
        return bool(self._totals)

    def findings(self, row: Mapping[str, Any], blamed: Collection[str]) -> list[Finding]:
        """A finding for each `blamed` field that takes part, if the comparison fails."""
        fields = dict.fromkeys(path[0] for path in self._paths.values() if path[0] in blamed)
        if not fields:
            return []
        totals: _KnownTotals = {}
        for bound in bindings(row, self._bound):
            try:
                left, right = (self._evaluate(side, bound, totals) for side in self._sides)
                if left.value is None or right.value is None or self._holds(left, right):
                    continue
            # Nulls, values of different kinds and division by zero leave nothing to compare.
            except (TypeError, ArithmeticError):
                continue
            values = f"{_shown(left.value)} and {_shown(right.value)}"
            message = f"{self._text} must hold, but the values are {values}"
            return [Finding("cross_field", message, field) for field in fields]
        return []

    def _parse(self, side: str) -> ast.expr:
        """One side's tree. Each path is renamed `_0`, `_1`…, since it need not be a Python name."""

        def name(dotted: str) -> str:
            placeholder = f"_{len(self._paths)}"
            self._paths[placeholder] = steps_of(dotted, self._schema, self._key)
            return placeholder

        is_lone_path = self._schema.has_path(side) and not _ARITHMETIC.search(side)
        if side in self._schema.fields or is_lone_path:
            return ast.Name(name(side))
        fields = "|".join(map(re.escape, sorted(self._schema.fields, key=len, reverse=True)))
        # A field and the steps below it, as in `items.price`, but not a function such as `sum(`.
        path = rf"(?<![\w.])(?:{fields})(?:\.\w+)*(?![\w(])"
        source = re.sub(path, lambda match: name(match[0]), side)
        try:
            return ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError):
            raise BadConfig(self._key, _GRAMMAR) from None

    def _visit(self, node: ast.expr, totals: list[ast.Call] | None) -> list[Steps]:
        """Check an expression, add its totals to `totals`, and return the paths outside them.

        `totals` is None inside a total, where another one is not allowed.
        """
        match node:
            case ast.Name(name) if name in self._paths:
                return [self._paths[name]]
            case ast.Name(name):
                raise BadConfig(self._key, f"the schema has no field {name!r}")
            case ast.Constant(number) if is_number(number):
                return []
            case ast.UnaryOp(ast.USub(), operand) | ast.Call(ast.Name("abs"), [operand], []):
                return self._visit(operand, totals)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return self._visit(left, totals) + self._visit(right, totals)
            case ast.Call(ast.Name(name), [_], []) if name in _TOTALS and totals is not None:
                totals.append(node)
                return []
        raise BadConfig(self._key, _GRAMMAR)

    def _total(self, call: ast.Call, outer: list[Steps]) -> _Total:
        """The paths in a `sum(...)` or the like, and the object within which it is taken.

        `orders.total == sum(orders.lines.amount)` sums within each order: the innermost object
        that also holds one of `outer`, the paths outside the total.
        """
        paths = self._visit(call.args[0], totals=None)
        innermost = max(map(self._innermost_list, paths), key=len, default=())
        if not innermost:
            raise BadConfig(self._key, "a total needs a path through a list: sum(items[].amount)")
        scope = innermost[:-1]
        while scope and not (any(_under(outer, scope)) and all(_under(paths, scope))):
            scope = scope[:-1]
        return _Total(paths, scope)

    def _innermost_list(self, path: Steps) -> Steps:
        """The start of a path, up to the last list that it passes through."""
        shape, depth = self._schema.root, 0
        for count, name in enumerate(path, 1):
            shape = shape.child(name) or shape
            if shape.sequence:
                shape, depth = shape.sequence.items, count
        return path[:depth]

    def _evaluate(
        self, node: ast.expr, bound: Mapping[Steps, Any], totals: _KnownTotals
    ) -> _Evaluated:
        """An expression's value, where `bound` gives the value at each path."""
        match node:
            case ast.Name(name):
                return _Evaluated(_comparable(bound[self._paths[name]]))
            case ast.Constant(number):
                return _Evaluated(_comparable(number), terms=0)
            case ast.UnaryOp(ast.USub(), operand):
                value, terms = self._evaluate(operand, bound, totals)
                return _Evaluated(-value, terms)
            case ast.Call(ast.Name("abs"), [operand]):
                value, terms = self._evaluate(operand, bound, totals)
                return _Evaluated(abs(value), terms)
            case ast.BinOp(left, sign, right):
                one, other = (self._evaluate(side, bound, totals) for side in (left, right))
                value = _OPERATORS[type(sign)](one.value, other.value)
                if isinstance(value, timedelta):  # The difference of two dates is in days.
                    value = _comparable(value / timedelta(days=1))
                return _Evaluated(value, one.terms + other.terms)
            case ast.Call(ast.Name(name)):
                return self._evaluate_total(name, node, bound, totals)
        raise AssertionError("the expression was checked when it was parsed")

    def _evaluate_total(
        self, name: str, call: ast.Call, bound: Mapping[Steps, Any], totals: _KnownTotals
    ) -> _Evaluated:
        """The value of `sum(...)` or the like, worked out once. It is None if there is no total."""
        paths, scope = self._totals[call]
        key = (call, id(bound[scope]))
        if key in totals:
            return totals[key]
        # This is stored first, so that a total that raises on a null item is not tried again.
        totals[key] = _Evaluated(None)
        items = bindings(bound[scope], paths, len(scope))
        values = [self._evaluate(call.args[0], item, totals).value for item in items]
        is_list_null = values == [None]
        if not is_list_null and (values or name == "count"):  # An empty list has only a count.
            terms = len(values) if name == "sum" else 0
            totals[key] = _Evaluated(_TOTALS[name](values), terms)
        return totals[key]

    def _holds(self, left: _Evaluated, right: _Evaluated) -> bool:
        """Whether the sign holds. Except for `<` and `>`, a rounding difference counts as equal."""
        if self._sign not in ("<", ">") and self._differ_by_rounding(left, right):
            right = left
        return _SIGNS[self._sign](left.value, right.value)

    def _differ_by_rounding(self, left: _Evaluated, right: _Evaluated) -> bool:
        """Whether rounding can explain the difference. Never, unless a side does arithmetic.

        The allowance is 0.01 times the square root of the number of terms: 1 cent for
        `net + tax == total`, and 44 cents for a sum of 2,000 rows. With three decimals in a field,
        it is 0.001 times that root, and so on. An integer field may be off by a half.
        """
        is_calculated = any(isinstance(side, ast.BinOp | ast.Call) for side in self._sides)
        values = (left.value, right.value)
        if not (is_calculated and all(isinstance(value, Decimal) for value in values)):
            return False
        sides = zip(self._sides, values, strict=True)
        fields = [(side.id, value) for side, value in sides if isinstance(side, ast.Name)]
        difference: Decimal = abs(left.value - right.value)
        if any(self._is_integer(self._paths[name]) for name, _ in fields):
            return difference <= Decimal("0.5")
        exponents = [value.as_tuple().exponent for _, value in fields]  # -3 for 1.125
        last_digit = Decimal(10) ** min([_CENT_EXPONENT, *exponents])
        return bool(difference <= last_digit * Decimal(left.terms + right.terms).sqrt())

    def _is_integer(self, path: Steps) -> bool:
        return any(
            place.schema["type"] == "integer"
            for place in self._schema.places(path[0])
            if tuple(step for step in place.path if isinstance(step, str)) == path
        )


def _under(paths: list[Steps], start: Steps) -> list[bool]:
    """For each path, whether it begins with `start`."""
    return [path[: len(start)] == start for path in paths]


def _comparable(value: Any) -> Any:
    """Numbers are exact decimals, also if kept in strings, and timestamps compare as instants."""
    if is_number(value) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        return Decimal(str(value))
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _shown(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return f"{value:.15g}" if isinstance(value, Decimal) else shown(value, 200)
