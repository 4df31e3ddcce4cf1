"""Writing the queue in the format that a file's name asks for."""

from collections.abc import Iterable
from typing import IO

from glossline.contracts.replies import TypeSummary
from glossline.contracts.review_replies import ReviewCell
from glossline.errors import Invalid
from glossline_cli.review.files import workbook, xliff

XLIFF = (".xlf", ".xliff")
_NONE_FITS_XLIFF = "XLIFF holds only translations, so choose a language"
_NONE_FITS_A_WORKBOOK = "every value is too long for a workbook, so use XLIFF"


def export_queue(
    type_name: str,
    cells: Iterable[ReviewCell],
    suffix: str,
    out: IO[bytes],
    summary: TypeSummary | None,
) -> tuple[int, list[ReviewCell]]:
    """Write the cells. Returns how many were written, and those that the format cannot hold."""
    if suffix.lower() not in (".xlsx", *XLIFF):
        raise Invalid("usage", "a reviewer's file is a workbook (.xlsx) or XLIFF (.xlf)")
    is_xliff = suffix.lower() in XLIFF
    fits = xliff.fits if is_xliff else workbook.fits
    fitting: list[ReviewCell] = []
    left_out: list[ReviewCell] = []
    for cell in cells:
        if fits(cell):
            fitting.append(cell)
        else:
            left_out.append(cell)
    if not fitting:
        cause = _NONE_FITS_XLIFF if is_xliff else _NONE_FITS_A_WORKBOOK
        raise Invalid("nothing_to_export", cause if left_out else "the queue is empty")
    if is_xliff:
        xliff.write(type_name, fitting, out)
    else:
        workbook.write(type_name, fitting, out, summary)
    return len(fitting), left_out
