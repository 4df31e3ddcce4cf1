"""Glossline fills in a saved record's translations and typed fields.

The library's names are imported on first use, so a cold start pays nothing for them.
"""

from importlib import import_module

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` stays unloaded.
if TYPE_CHECKING:
    from glossline.client import Client
    from glossline.patches import apply_patch, apply_waiting, set_by_person
    from glossline.patches.copying import own_fields, row_from_record
    from glossline.patches.plain import plain_view
    from glossline.record_replies import Receipt, RecordView
    from glossline_cli.library import fill

    __version__: str

__all__ = [
    "Client",
    "Receipt",
    "RecordView",
    "apply_patch",
    "apply_waiting",
    "fill",
    "own_fields",
    "plain_view",
    "row_from_record",
    "set_by_person",
]

_MODULES = {
    "Client": "glossline.client",
    "Receipt": "glossline.record_replies",
    "RecordView": "glossline.record_replies",
    "apply_patch": "glossline.patches",
    "apply_waiting": "glossline.patches",
    "set_by_person": "glossline.patches",
    "own_fields": "glossline.patches.copying",
    "row_from_record": "glossline.patches.copying",
    "plain_view": "glossline.patches.plain",
    # It reads YAML and runs the local stack, so it comes with the wheel and not with the layer.
    "fill": "glossline_cli.library",
}

if not TYPE_CHECKING:  # Hidden, or a misspelt name would pass a type check.

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("glossline.version").VERSION
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
