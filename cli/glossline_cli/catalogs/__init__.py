"""Locale catalogs, in the formats that `formats.py` lists."""

from glossline_cli.catalogs.pairs import Pair, catalog_pairs
from glossline_cli.catalogs.planning import Entry, FillPlan, Stale, plan
from glossline_cli.catalogs.writing import FilledText, Written

__all__ = ["Entry", "FillPlan", "FilledText", "Pair", "Stale", "Written", "catalog_pairs", "plan"]
