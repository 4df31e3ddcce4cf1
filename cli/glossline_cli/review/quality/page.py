"""The quality page, and its button that draws values for an audit."""

from typing import Any

from flask import Blueprint, render_template, request

from glossline.contracts.quality_replies import QualityReport
from glossline_cli.review.filters import EXTRACTED, chosen_type
from glossline_cli.review.quality.charts import Scale, week_columns
from glossline_cli.review.site import optional_reply, read_types, site
from glossline_cli.terminal import console
from glossline_cli.terminal import quality as wording

SAMPLE = 100
_MARGINS = {str(margin): wording.points(margin) for margin in (0.1, 0.05, 0.02, 0.01)}

quality = Blueprint("quality", __name__)


@quality.get("/quality")
def page() -> str:
    """A type's accuracy. With `?field=` and `?language=`, the charts are of that line alone."""
    read_types()
    name = chosen_type()
    query = {"margin": request.args.get("margin") or None}
    answer = optional_reply(QualityReport, "/quality/{type}", query, type=name)
    line = None
    if answer.reply:
        asked = request.args.get("field"), request.args.get("language")
        matching = (each for each in answer.reply.lines if (each.field, each.language) == asked)
        line = next(matching, answer.reply.total)
    return render_template(
        "quality/page.html",
        type=name,
        report=answer.reply,
        problem=answer.problem,
        line=line,
        columns=week_columns(line) if line else [],
        scale_fitting=Scale.fitting,
        margins=_MARGINS,
        sample=SAMPLE,
        extracted=EXTRACTED,
        wording=wording,
    )


@quality.post("/audit")
def draw() -> dict[str, Any]:
    named = request.args
    drawn = site().target.client.audit(
        named["type"], SAMPLE, field=named.get("field"), language=named.get("language")
    )
    return {"said": f"Drew {console.counted(drawn, 'value')} for the audit queue."}
