"""Prove that a list's items each come from one row of a table, and each value from its column.

A value is judged only if the text has it nowhere outside the table, and only in a property that
has a column to itself. So a table whose columns are the items, a heading above a group of rows
and a value from the prose around the table are all left alone.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused
from glossline.extraction.grounding.places import Leaves, Places, item_of
from glossline.extraction.grounding.tables import Cell, Table
from glossline.extraction.grounding.treatments import Role
from glossline.extraction.grounding.words import tokens_of
from glossline.extraction.schema import ScalarValue
from glossline.extraction.schema.values import dotted, shown
from glossline.text.json_values import Path
from glossline.text.lookups import grouped

# With no header to name a property's column, this many other items must have used it.
_LEAST_WITNESSES = 4


@dataclass(frozen=True, slots=True)
class _Value:
    leaf: ScalarValue
    role: Role
    cells: list[Cell | None]
    """The cell of each place that states it. None for a place that is in no table's body."""

    @property
    def name(self) -> str:
        return dotted(self.leaf.path)

    def is_only_in(self, table: Table) -> bool:
        return all(cell and cell.table is table for cell in self.cells)

    def columns(self, table: Table, row: int | None = None) -> set[int]:
        """The columns that hold it, in one row or in any."""
        own = (cell for cell in self.cells if cell and cell.table is table)
        return {cell.column for cell in own if row is None or cell.row == row}


@dataclass(frozen=True, slots=True)
class _Item:
    path: Path
    values: list[_Value]
    table: Table
    row: int


def check_rows(leaves: Leaves, places: Places) -> Iterator[tuple[Path, Outcome]]:
    in_lists = grouped((item_of(leaf.path), (leaf, role)) for leaf, role in leaves)
    in_lists.pop((), None)
    if not (in_lists and places.index.tables.has_cells):
        return
    items = list(_placed(in_lists, places))
    for same_table in grouped(((item.path[:-1], item.table), item) for item in items).values():
        yield from _check_repeats(same_table, in_lists)
        yield from _check_columns(same_table)


def _placed(items: dict[Path, list[tuple[ScalarValue, Role]]], places: Places) -> Iterator[_Item]:
    """Each item that has a value in a table, with the row that holds most of its values."""
    cell_at = places.index.tables.cell_at
    for path, leaves in items.items():
        values = [
            _Value(leaf, role, [cell_at(place.start) for place in found])
            for leaf, role in leaves
            if (found := places.of(leaf.value, role))
        ]
        # Of two rows that hold as much, the one with the item's name is its own.
        ranked = sorted(values, key=lambda one: (not _is_a_name(one), len(one.cells)))
        votes: Counter[tuple[Table, int]] = Counter()
        for value in ranked:
            votes.update(dict.fromkeys(((c.table, c.row) for c in value.cells if c), 1))
        for (table, row), _ in votes.most_common(1):
            yield _Item(path, values, table, row)


def _is_a_name(value: _Value) -> bool:
    return isinstance(value.leaf.value, str) and any(map(str.isalpha, value.leaf.value))


def _check_repeats(
    items: list[_Item], leaves: dict[Path, list[tuple[ScalarValue, Role]]]
) -> Iterator[tuple[Path, Outcome]]:
    """An item may not be listed more often than the text states its rarest value."""
    seen: Counter[tuple[tuple[str, object], ...]] = Counter()
    for item in items:
        content = tuple((dotted(leaf.path), leaf.value) for leaf, _ in leaves[item.path])
        seen[content] += 1
        rarest = min(item.values, key=lambda value: len(value.cells))
        if seen[content] > len(rarest.cells) and all(rarest.cells):
            problem = f"it repeats an item, and the table has no further {shown(rarest.leaf.value)}"
            cells = filter(None, rarest.cells)
            is_shared = any(table.may_reach_down(row, column) for table, row, column in cells)
            refused = Refused(problem, "list each row once")
            yield item.path, Doubted(problem, "table") if is_shared else refused


def _check_columns(items: list[_Item]) -> Iterator[tuple[Path, Outcome]]:
    by_name = grouped((value.name, (item, value)) for item in items for value in item.values)
    columns = {name: _column_of(given) for name, given in by_name.items()}
    owners = Counter(columns.values())
    # Several items from one row read it across, as in a table with a column for each year.
    has_one_item_a_row = len({item.row for item in items}) == len(items)
    for name, given in by_name.items():
        column = columns[name]
        if column is None:
            continue
        witnesses = sum(column in value.columns(item.table, item.row) for item, value in given)
        uses = Counter(value.leaf.value for _, value in given)
        for item, value in given:
            in_its_row = value.columns(item.table, item.row)
            if not value.is_only_in(item.table):
                continue
            if column in in_its_row:
                yield value.leaf.path, _check_header(item, value, in_its_row)
            elif owners[column] > 1 or not item.table.text(item.row, column):
                continue
            elif not in_its_row:
                yield value.leaf.path, _other_row(item, value, column, uses[value.leaf.value])
            elif has_one_item_a_row and item.table.has_columns:
                is_taken = any(owners[other] for other in in_its_row)
                is_sure = is_taken or witnesses >= _LEAST_WITNESSES
                yield value.leaf.path, _other_column(item, value, column, is_sure=is_sure)


def _column_of(given: list[tuple[_Item, _Value]]) -> int | None:
    """The column that gives a property at least half of its values."""
    table, role = given[0][0].table, given[0][1].role
    in_own_row = Counter(c for item, value in given for c in value.columns(table, item.row))
    in_any_row = Counter(column for _, value in given for column in value.columns(table))
    usual = [column for column, count in in_any_row.items() if 2 * count >= len(given)]
    return max(usual, key=lambda c: (in_own_row[c], _is_named(table, c, role)), default=None)


def _other_row(item: _Item, value: _Value, column: int, uses: int) -> Outcome:
    sources = [cell for cell in value.cells if cell and cell.column == column]
    if not sources:
        return None
    own, source = item.table.text(item.row, column), item.table.text(sources[0].row, column)
    if tokens_of(own) == tokens_of(source):
        return None
    problem = f"{shown(value.leaf.value)} is from another row; this item's row has {shown(own)}"
    if _is_a_name(value):
        # A model may give one spelling for two, such as `New York` for `NYC` too.
        is_sure = uses == 1 and tokens_of(source) == tokens_of(value.leaf.value)
    elif not _has_digits(own):
        return None  # A dash, `free` or a ditto mark may well mean the same.
    else:
        is_sure = _have_one_form(own, source)
    others = [one for one in item.values if one is not value]
    if not any(one.is_only_in(item.table) and one.columns(item.table, item.row) for one in others):
        # Its true row may be a line with merged cells, which is not read as part of the table.
        is_elsewhere = not all(one.columns(item.table) for one in others)
        return None if is_elsewhere else Doubted(problem, "table")
    return Refused(problem, "take each item from one row") if is_sure else Doubted(problem, "table")


def _other_column(item: _Item, value: _Value, column: int, *, is_sure: bool) -> Outcome:
    table = item.table
    other = min(value.columns(table, item.row))
    own = table.text(item.row, column)
    if not tokens_of(own) or not (_is_a_name(value) or _has_digits(own)):
        return None  # Its own column has a dash or `n/a`, so another may stand in.
    problem = (
        f"{shown(value.leaf.value)} is from {table.column_name(other)}, "
        f"but other items take it from {table.column_name(column)}"
    )
    # A column with gaps, such as one for a reduced price, may stand in for the usual one.
    is_sure = (is_sure or _is_named(table, column, value.role)) and table.is_full(other)
    return Refused(problem, "keep to one column") if is_sure else Doubted(problem, "table")


def _check_header(item: _Item, value: _Value, used: set[int]) -> Outcome:
    """Ask about a value that all items take from one column, while another has the field's name."""
    table = item.table
    named = [column for column in range(len(table.header)) if _is_named(table, column, value.role)]
    if (
        not (named and table.has_columns)
        or used.intersection(named)
        or not any(tokens_of(table.text(item.row, named[0])))
    ):
        return None
    source, expected = table.column_name(min(used)), table.column_name(named[0])
    return Doubted(f"{shown(value.leaf.value)} is from {source}, and not {expected}", "table")


def _is_named(table: Table, column: int, role: Role) -> bool:
    return bool(table.header) and tokens_of(table.header[column]) == tokens_of(" ".join(role.words))


def _has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _have_one_form(cell: str, other: str) -> bool:
    """`12.50 EUR` and `31.00 EUR` surely differ. `1 kg` and `1000 g` may not."""
    return list(filter(str.isalpha, cell)) == list(filter(str.isalpha, other))
