"""The one table of catalog formats. A format is a module of its own, and a row here."""

from pathlib import Path

from glossline.errors import Invalid
from glossline_cli.catalogs import (
    android_catalog,
    json_catalog,
    page_catalog,
    page_layouts,
    po_catalog,
    properties_catalog,
    strings_catalog,
    xcstrings_catalog,
    xliff_catalog,
    yaml_catalog,
)
from glossline_cli.catalogs.layouts import POSIX, Naming
from glossline_cli.catalogs.slots import Format, Holds

FORMATS = (
    Format("JSON", (".json",), json_catalog.read_json, json_catalog.locate),
    Format("ARB", (".arb",), json_catalog.read_arb, Naming(POSIX, separator="_").locate),
    Format("gettext", (".po", ".pot"), po_catalog.read_po, po_catalog.locate, Holds.PAIRS),
    Format(
        "Android",
        (".xml",),
        android_catalog.read_android,
        android_catalog.locate,
        is_catalog=android_catalog.is_catalog,
    ),
    Format(
        "Apple strings",
        (".strings",),
        strings_catalog.read_strings,
        strings_catalog.locate,
        is_catalog=strings_catalog.is_catalog,
    ),
    Format("String catalog", (".xcstrings",), xcstrings_catalog.read_xcstrings, holds=Holds.ALL),
    Format(
        "XLIFF",
        (".xlf", ".xliff"),
        xliff_catalog.read_xliff,
        Naming(separator=".").locate,
        Holds.PAIRS,
    ),
    Format("YAML", (".yml", ".yaml"), yaml_catalog.read_yaml, is_catalog=yaml_catalog.is_catalog),
    Format(
        "Java properties",
        (".properties",),
        properties_catalog.read_properties,
        properties_catalog.locate,
        is_catalog=properties_catalog.is_catalog,
    ),
    Format(
        "Markdown",
        page_layouts.PAGE_SUFFIXES,
        page_catalog.read_page,
        page_layouts.locate_page,
        is_catalog=page_layouts.is_catalog,
    ),
)

SUFFIXES = tuple(suffix for row in FORMATS for suffix in row.suffixes)


def find_format(path: Path) -> Format | None:
    return next((row for row in FORMATS if path.suffix.lower() in row.suffixes), None)


def is_catalog(path: Path) -> bool:
    row = find_format(path)
    return row is not None and not path.name.startswith(".") and row.is_catalog(path)


def format_of(path: Path) -> Format:
    if row := find_format(path):
        return row
    raise Invalid("bad_catalog", f"{path} is not a catalog; name a {', '.join(SUFFIXES)} file.")
