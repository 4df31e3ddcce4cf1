"""The numbers that a text states, however it writes them."""

from glossline.text.numbers.figure import Figure
from glossline.text.numbers.reading import has_sum, read_numbers, with_digits

__all__ = ["Figure", "has_sum", "read_numbers", "with_digits"]
