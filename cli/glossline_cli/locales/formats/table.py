"""The one table of catalog formats. A format is a module of its own, and a row here."""

from pathlib import Path

from glossline.errors import Invalid
from glossline_cli.locales.formats import properties as java
from glossline_cli.locales.formats.android import catalog as android
from glossline_cli.locales.formats.apple import strings as apple
from glossline_cli.locales.formats.apple.stringsdict import read_stringsdict
from glossline_cli.locales.formats.apple.xcstrings import read_xcstrings
from glossline_cli.locales.formats.catalog import CatalogFormat, Holds
from glossline_cli.locales.formats.json import catalog as json
from glossline_cli.locales.formats.layouts import POSIX, Naming, locate_gettext
from glossline_cli.locales.formats.pages import layouts as pages
from glossline_cli.locales.formats.pages.catalog import read_page
from glossline_cli.locales.formats.po import catalog as po
from glossline_cli.locales.formats.xliff.catalog import read_xliff
from glossline_cli.locales.formats.yaml import catalog as yaml

FORMATS = (
    CatalogFormat((".json",), json.read_json, json.locate, json.is_catalog),
    CatalogFormat((".arb",), json.read_arb, Naming(POSIX, separator="_").locate),
    CatalogFormat((".po", ".pot"), po.read_po, locate_gettext, holds=Holds.PAIRS),
    CatalogFormat((".xml",), android.read_android, android.locate, android.is_catalog),
    CatalogFormat((".strings",), apple.read_strings, apple.locate),
    CatalogFormat((".stringsdict",), read_stringsdict, apple.locate),
    CatalogFormat((".xcstrings",), read_xcstrings, lambda *_: None, holds=Holds.ALL),
    CatalogFormat((".xlf", ".xliff"), read_xliff, Naming(separator=".").locate, holds=Holds.PAIRS),
    CatalogFormat((".yml", ".yaml"), yaml.read_yaml, is_catalog=yaml.is_catalog),
    CatalogFormat((".properties",), java.read_properties, java.locate, java.is_catalog),
    CatalogFormat(pages.SUFFIXES, read_page, pages.locate, pages.is_catalog),
)

SUFFIXES = {suffix: file_format for file_format in FORMATS for suffix in file_format.suffixes}


def is_catalog(path: Path) -> bool:
    file_format = SUFFIXES.get(path.suffix.lower())
    is_hidden = path.name.startswith(".")
    return file_format is not None and not is_hidden and file_format.is_catalog(path)


def format_of(path: Path) -> CatalogFormat:
    if file_format := SUFFIXES.get(path.suffix.lower()):
        return file_format
    raise Invalid("bad_catalog", f"{path} is not a catalog; name a {', '.join(SUFFIXES)} file.")
