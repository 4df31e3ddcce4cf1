"""Say in words how a field will be checked, and which setting changes that."""

from typing import NamedTuple

from glossline.extraction.grounding.roles import Role
from glossline.extraction.schema import ScalarValue
from glossline.extraction.schema.values import dotted


class FieldCheck(NamedTuple):
    field: str
    check: str
    setting: str
    """The options under `extract.fields.FIELD` that would check it otherwise."""


def explain(place: ScalarValue, role: Role) -> FieldCheck:
    check, setting = _check_and_setting(role)
    if role.options.grounding == "evidence":
        check += "; always needs a quote"
    if role.options.if_ungrounded == "null":
        check += "; null if it fails"
    return FieldCheck(dotted(place.path), check, setting)


def _check_and_setting(role: Role) -> tuple[str, str]:
    grounding = role.options.grounding
    is_number = role.schema.get("type") in ("number", "integer")
    if role.treatment == "classify":
        setting = "grounding: null" if grounding == "evidence" else "grounding: evidence"
        return "a choice, which need not be in the text", setting
    if role.treatment == "judge":
        why = "as set" if grounding == "judgement" else "guessed from its name or schema"
        return f"a judgement, which need not be in the text ({why})", "grounding: stated"
    if grounding == "verbatim":
        return "must be in the text word for word", "grounding: stated"

    check = "must be in the text"
    if role.takes_a_quote:
        check += ", or else is doubted or needs a quote"
    if role.options.unit:
        check += f"; in {role.options.unit}"
    elif role.treatment == "convert" and role.unit:
        check += f"; may be in {role.unit.name} (guessed, so another unit is only doubted)"
    if is_number:
        return check, "grounding: judgement, or unit"
    if "format" in role.schema:
        return check, "grounding: judgement"
    return check, "grounding: judgement, or grounding: verbatim"
