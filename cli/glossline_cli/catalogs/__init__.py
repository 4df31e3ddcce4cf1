"""Locale catalogs: JSON (i18next), ARB and gettext PO."""

from glossline_cli.catalogs.pairs import Pair, catalog_pairs
from glossline_cli.catalogs.planning import Entry, FilledText, FillPlan, Stale, Written, plan

__all__ = ["Entry", "FillPlan", "FilledText", "Pair", "Stale", "Written", "catalog_pairs", "plan"]
