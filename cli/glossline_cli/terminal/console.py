"""Results go to stdout; progress, notices and summaries go to stderr."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# Wrapping cells is slow, so a longer table has one line for each row.
_MOST_WRAPPED_ROWS = 500


def emit(result: Any) -> None:
    """Print a result as one line of JSON."""
    sys.stdout.write(json.dumps(result, ensure_ascii=False) + "\n")


def show(line: str) -> None:
    sys.stdout.write(printable(line) + "\n")


def result(data: Any, line: str, *, as_json: bool) -> None:
    if as_json:
        emit(data)
    else:
        show(line)


def note(line: str) -> None:
    sys.stdout.flush()
    sys.stderr.write(printable(line) + "\n")


def printable(text: str) -> str:
    """The text with its control characters escaped, so that a record cannot drive the terminal."""
    return text if text.isprintable() else "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    is_control_or_surrogate = unicodedata.category(character) in ("Cc", "Cs")
    return repr(character).strip("'") if is_control_or_surrogate else character


def _cell_text(value: Any) -> str:
    return "" if value is None else printable(str(value))


def table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print rows under their headers. Cells are shown as plain text, never as markup."""
    from rich import box
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    lines = [list(map(_cell_text, row)) for row in (headers, *rows)]
    if len(lines) > _MOST_WRAPPED_ROWS:
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            show("   ".join(map(set_cell_size, line, widths)).rstrip())
        return
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in lines[0]:
        grid.add_column(Text(header), overflow="fold")
    for line in lines[1:]:
        grid.add_row(*map(Text, line))
    Console(width=None if sys.stdout.isatty() else 160).print(grid)


def dollars(amount: float | None) -> str:
    if amount is None:
        return "an unknown price"
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:,.4f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and nothing elsewhere. Call what it yields with the number done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    label_column, bar_column, *_ = Progress.get_default_columns()
    columns = (label_column, bar_column, MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
