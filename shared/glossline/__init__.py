"""Glossline fills in a saved record's translations and typed fields.

The library's names are imported on first use, so a cold start pays nothing for them.
"""

from importlib import import_module

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` stays unloaded.
if TYPE_CHECKING:
    from glossline.client.api import Client
    from glossline.client.filling import fill
    from glossline.client.patches import apply_patch, apply_waiting, set_by_person
    from glossline.client.patches.copying import own_fields, row_from_record
    from glossline.client.patches.plain import plain_view
    from glossline.contracts.record_replies import Receipt, RecordView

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
    "Client": "glossline.client.api",
    "Receipt": "glossline.contracts.record_replies",
    "RecordView": "glossline.contracts.record_replies",
    "apply_patch": "glossline.client.patches",
    "apply_waiting": "glossline.client.patches",
    "set_by_person": "glossline.client.patches",
    "own_fields": "glossline.client.patches.copying",
    "row_from_record": "glossline.client.patches.copying",
    "plain_view": "glossline.client.patches.plain",
    # It reads YAML and runs the local stack, which comes with the wheel and not with the layer.
    "fill": "glossline.client.filling",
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
