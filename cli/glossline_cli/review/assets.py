"""The page's styles, icon and script, which cost a browser one request between them.

A browser fetches files side by side, and in Lambda each such request starts a cold instance.
"""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

_FOLDER = Path(__file__).with_name("static")
_IMPORT_OR_EXPORT = re.compile(r"^import [^;]+;$|^export ", re.MULTILINE)
_FIRST_MODULE, _LAST_MODULE = "shared.js", "review.js"


def _read(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text("utf-8") for name in names)


def _joined_modules() -> str:
    """All the modules as one. So no two of them may declare the same name."""
    others = {path.name for path in _FOLDER.glob("*.js")} - {_FIRST_MODULE, _LAST_MODULE}
    return _IMPORT_OR_EXPORT.sub("", _read(_FIRST_MODULE, *sorted(others), _LAST_MODULE))


SCRIPT = _joined_modules()
ICON_URL = "data:image/svg+xml," + quote(_read("icon.svg"))
STYLES = _read("page.css", "cells.css")
STYLES_HASH = "sha256-" + b64encode(sha256(STYLES.encode()).digest()).decode()
"""Lets the Content Security Policy allow these styles inside a page, and no others."""
