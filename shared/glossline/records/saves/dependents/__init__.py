"""Cells whose input is another cell: attributes of a category, translations of a summary."""
