"""Prove that a list's items each come from one row of a table, and each value from its column.

A value is judged only if the text has it nowhere outside the table, and only in a property that
has a column to itself. So a table whose columns are the items, a heading above a group of rows
and a value from the prose around the table are all left alone.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from glossline.extraction.grounding.indexes.tables import Table, TableCell
from glossline.extraction.grounding.indexes.words import WordSpan, tokens_of
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused
from glossline.extraction.grounding.places import Leaves, ValuePlaces, item_of
from glossline.extraction.grounding.roles import Role
from glossline.extraction.schema import ScalarValue
from glossline.extraction.schema.values import dotted, shown
from glossline.text.json_values import Path
from glossline.text.lookups import grouped

# A property's column is proved once this many items have taken their values from it.
_LEAST_WITNESSES = 4
# A value that stands in more cells than this does not tell which row its item is from.
_MOST_TELLING_CELLS = 200


class _Occurrences:
    """The cells that state one value. Items that repeat the value share them."""

    def __init__(self, spans: list[WordSpan], places: ValuePlaces) -> None:
        cells = [places.index.tables.cell_at(span.start) for span in spans]
        self.count = len(cells)
        self.cells = [cell for cell in cells if cell]
        self.is_only_in_cells = len(self.cells) == self.count
        by_table = grouped((cell.table, cell.column) for cell in self.cells)
        self._columns = {table: set(columns) for table, columns in by_table.items()}
        self._by_row = grouped(((cell.table, cell.row), cell) for cell in self.cells)

    def is_only_in(self, table: Table) -> bool:
        return self.is_only_in_cells and self._columns.keys() == {table}

    def columns(self, table: Table, row: int | None = None) -> set[int]:
        """The columns that hold the value, in one row or in any."""
        if row is None:
            return self._columns.get(table, set())
        return {cell.column for cell in self._by_row.get((table, row), ())}


@dataclass(frozen=True, slots=True)
class _ItemValue:
    leaf: ScalarValue
    role: Role
    occurrences: _Occurrences

    @property
    def is_name(self) -> bool:
        return isinstance(self.leaf.value, str) and any(map(str.isalpha, self.leaf.value))


@dataclass(frozen=True, slots=True)
class _PlacedItem:
    """An item of a list, with the row that it was taken from."""

    path: Path
    values: list[_ItemValue]
    table: Table
    row: int

    def columns_with(self, value: _ItemValue) -> set[int]:
        """The columns of its row that hold the value."""
        return value.occurrences.columns(self.table, self.row)


_Column = list[tuple[_PlacedItem, _ItemValue]]
"""The values that a list's items give for one property."""


def check_rows(leaves: Leaves, places: ValuePlaces) -> Iterator[tuple[Path, Outcome]]:
    """Check that list items from a table keep to their rows and columns, and do not repeat."""
    leaves_by_item = grouped((item_of(leaf.path), (leaf, role)) for leaf, role in leaves)
    leaves_by_item.pop((), None)  # The values that are in no list.
    if not (leaves_by_item and places.index.tables.has_cells):
        return
    placed = _placed_items(leaves_by_item, places)
    by_list_and_table = grouped(((item.path[:-1], item.table), item) for item in placed)
    for items in by_list_and_table.values():
        yield from _check_repeats(items, leaves_by_item)
        yield from _check_columns(items)


def _placed_items(
    leaves_by_item: Mapping[Path, Leaves], places: ValuePlaces
) -> Iterator[_PlacedItem]:
    """Each item that has a value in a table, with the row that holds most of its values."""
    occurrences: dict[tuple[int, str], _Occurrences] = {}
    for path, leaves in leaves_by_item.items():
        values = []
        for leaf, role in leaves:
            key = (id(role), repr(leaf.value))
            if key not in occurrences:
                occurrences[key] = _Occurrences(places.of(leaf.value, role), places)
            if occurrences[key].count:
                values.append(_ItemValue(leaf, role, occurrences[key]))
        if cell := _cell_in_best_row(values):
            yield _PlacedItem(path, values, cell.table, cell.row)


def _cell_in_best_row(values: list[_ItemValue]) -> TableCell | None:
    """A cell of the row that holds most of an item's values.

    In a tie, the row with the item's name wins, and then the row with its rarer value.
    """
    candidates: list[TableCell] = []
    for value in sorted(values, key=lambda value: (not value.is_name, value.occurrences.count)):
        if len(value.occurrences.cells) <= _MOST_TELLING_CELLS:
            candidates += value.occurrences.cells

    def values_in_row(cell: TableCell) -> int:
        return sum(1 for value in values if value.occurrences.columns(cell.table, cell.row))

    return max(candidates, key=values_in_row, default=None)


def _check_repeats(
    items: list[_PlacedItem], leaves_by_item: Mapping[Path, Leaves]
) -> Iterator[tuple[Path, Outcome]]:
    """An item may not be listed more often than the text states its rarest value."""
    times_listed: Counter[tuple[tuple[str, object], ...]] = Counter()
    for item in items:
        content = tuple((dotted(leaf.path), leaf.value) for leaf, _ in leaves_by_item[item.path])
        times_listed[content] += 1
        rarest = min(item.values, key=lambda value: value.occurrences.count)
        occurrences = rarest.occurrences
        if times_listed[content] <= occurrences.count or not occurrences.is_only_in_cells:
            continue
        problem = f"it repeats an item, and the table has no further {shown(rarest.leaf.value)}"
        if any(table.may_reach_down(row, column) for table, row, column in occurrences.cells):
            yield item.path, Doubted(problem, "table")
        else:
            yield item.path, Refused(problem, "list each row once")


def _check_columns(items: list[_PlacedItem]) -> Iterator[tuple[Path, Outcome]]:
    """Check that each property keeps to its usual column, in the row of each item."""
    table = items[0].table
    by_property: dict[str, _Column] = grouped(
        (dotted(value.leaf.path), (item, value)) for item in items for value in item.values
    )
    usual_columns = {name: _usual_column(table, given) for name, given in by_property.items()}
    properties_using = Counter(usual_columns.values())
    # Several items from one row read it across, as in a table with a column for each year.
    has_one_item_a_row = len({item.row for item in items}) == len(items)
    for name, given in by_property.items():
        column = usual_columns[name]
        if column is None:
            continue
        items_in_column = sum(1 for item, value in given if column in item.columns_with(value))
        uses = Counter(value.leaf.value for _, value in given)
        for item, value in given:
            found_in = item.columns_with(value)
            if not value.occurrences.is_only_in(table):
                continue
            if column in found_in:
                yield value.leaf.path, _check_header(item, value)
            elif properties_using[column] > 1 or not table.text(item.row, column):
                continue  # A shared column or an empty cell proves nothing.
            elif not found_in:  # No column of the item's row has it.
                yield value.leaf.path, _judge_other_row(item, value, column, uses[value.leaf.value])
            elif has_one_item_a_row and table.has_columns:
                is_of_another_property = any(properties_using[other] for other in found_in)
                is_sure = is_of_another_property or items_in_column >= _LEAST_WITNESSES
                yield value.leaf.path, _judge_other_column(item, value, column, is_sure=is_sure)


def _usual_column(table: Table, given: _Column) -> int | None:
    """The column that holds at least half of a property's values, or None.

    Of several, the one with most values in their items' own rows wins, then one named like it.
    """
    in_own_row: Counter[int] = Counter()
    in_any_row: Counter[int] = Counter()
    for item, value in given:
        in_own_row.update(item.columns_with(value))
        in_any_row.update(value.occurrences.columns(table))
    usual = [column for column, count in in_any_row.items() if 2 * count >= len(given)]
    _, first_value = given[0]

    def rank(column: int) -> tuple[int, bool]:
        return in_own_row[column], _is_named(table, column, first_value.role)

    return max(usual, key=rank, default=None)


def _judge_other_row(item: _PlacedItem, value: _ItemValue, column: int, uses: int) -> Outcome:
    """Judge a value that is not in its item's row, but in its `column` of another row.

    It is refused only if the two cells surely differ, and the item's other values prove which row
    is its own. `uses` counts the items that give this value.
    """
    table = item.table
    source = next((cell for cell in value.occurrences.cells if cell.column == column), None)
    if not source:
        return None
    expected, taken = table.text(item.row, column), table.text(source.row, column)
    if tokens_of(expected) == tokens_of(taken):
        return None
    if value.is_name:
        # A model may give one spelling for two, such as `New York` for `NYC` too.
        surely_differs = uses == 1 and tokens_of(taken) == tokens_of(value.leaf.value)
    elif _has_digits(expected):
        surely_differs = _have_one_form(expected, taken)
    else:
        return None  # A dash, `free` or a ditto mark may well mean the same.
    others = [other.occurrences for other in item.values if other is not value]
    is_row_proved = any(
        other.is_only_in(table) and other.columns(table, item.row) for other in others
    )
    if not is_row_proved and not all(other.columns(table) for other in others):
        return None  # Its true row may have merged cells, and so not be read as part of the table.
    problem = (
        f"{shown(value.leaf.value)} is from another row; this item's row has {shown(expected)}"
    )
    if surely_differs and is_row_proved:
        return Refused(problem, "take each item from one row")
    return Doubted(problem, "table")


def _judge_other_column(
    item: _PlacedItem, value: _ItemValue, column: int, *, is_sure: bool
) -> Outcome:
    """Judge a value that is in its item's row, but not in its property's usual column."""
    table = item.table
    other = min(item.columns_with(value))
    expected = table.text(item.row, column)
    if not tokens_of(expected) or not (value.is_name or _has_digits(expected)):
        return None  # Its own column has a dash or `n/a`, so another may stand in.
    problem = (
        f"{shown(value.leaf.value)} is from {table.column_name(other)}, "
        f"but other items take it from {table.column_name(column)}"
    )
    # A column with gaps, such as one for a reduced price, may stand in for the usual one.
    if is_sure and table.is_full(other):
        return Refused(problem, "keep to one column")
    return Doubted(problem, "table")


def _check_header(item: _PlacedItem, value: _ItemValue) -> Outcome:
    """Doubt a `price` taken from the column `Total`, if the table has a column `Price`."""
    table, used = item.table, item.columns_with(value)
    named = [column for column in range(len(table.header)) if _is_named(table, column, value.role)]
    if not (named and table.has_columns) or used.intersection(named):
        return None
    if not tokens_of(table.text(item.row, named[0])):
        return None
    source, expected = table.column_name(min(used)), table.column_name(named[0])
    return Doubted(f"{shown(value.leaf.value)} is from {source}, and not {expected}", "table")


def _is_named(table: Table, column: int, role: Role) -> bool:
    """Whether the column's header is the field's name: `Unit price` for `unit_price`."""
    return bool(table.header) and tokens_of(table.header[column]) == tokens_of(" ".join(role.words))


def _has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _have_one_form(cell: str, other: str) -> bool:
    """Whether cells have the same letters, so that other digits mean another value.

    `12.50 EUR` and `31.00 EUR` surely differ. `1 kg` and `1000 g` may not.
    """
    return list(filter(str.isalpha, cell)) == list(filter(str.isalpha, other))
