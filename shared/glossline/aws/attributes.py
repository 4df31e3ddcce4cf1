"""JSON values as DynamoDB attributes, read back exactly.

boto3's serializer refuses floats and returns every number as a Decimal.
"""

from decimal import Decimal
from typing import Any

Attribute = dict[str, Any]
# DynamoDB's limits, with some room to spare.
_DEEPEST = 28
_KEY_LENGTH = 250
_LARGEST, _SMALLEST = 10**38, 1e-120


class NotNative(Exception):
    """JSON allows this value, but DynamoDB does not."""


def to_attribute(value: Any, depth: int = 0) -> Attribute:
    """The value in DynamoDB's form: `[1]` is `{"L": [{"N": "1"}]}`. May raise NotNative."""
    match value:
        case str():
            return {"S": value}
        case None:
            return {"NULL": True}
        case bool():
            return {"BOOL": value}
        case int() | float():
            if abs(value) >= _LARGEST or 0 < abs(value) < _SMALLEST:
                raise NotNative
            return {"N": repr(value)}
        case list() | tuple() if depth < _DEEPEST:
            return {"L": [to_attribute(item, depth + 1) for item in value]}
        case dict() if depth < _DEEPEST and all(0 < len(key) < _KEY_LENGTH for key in value):
            return {"M": {key: to_attribute(item, depth + 1) for key, item in value.items()}}
    raise NotNative


def from_attribute(attribute: Attribute) -> Any:
    [(kind, value)] = attribute.items()
    match kind:
        case "N":
            number = Decimal(value)
            return int(number) if number == number.to_integral_value() else float(number)
        case "L":
            return [from_attribute(item) for item in value]
        case "M":
            return {key: from_attribute(item) for key, item in value.items()}
    return None if kind == "NULL" else value


def to_item(**values: Any) -> dict[str, Attribute]:
    """An item with these attributes. None leaves one out, which keeps an index sparse."""
    return {name: to_attribute(value) for name, value in values.items() if value is not None}


def from_item(item: dict[str, Attribute]) -> dict[str, Any]:
    return {name: from_attribute(attribute) for name, attribute in item.items()}
