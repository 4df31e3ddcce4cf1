"""The routes for audits and quality, served by the operate function."""

from pydantic import Field

from glossline import limits
from glossline.config.base import LanguageTag
from glossline.contracts.events import CellName
from glossline.contracts.quality_replies import Drawn, QualityReport
from glossline.entry.http import Api, ApiRequest, Parameters
from glossline.pipeline.operations import accuracy, audit_draw
from glossline.pipeline.operations.filters import Filter, require_filled_field
from glossline.records.review.reviewing import group_of

api = Api()


class AuditSample(Parameters):
    sample: int = Field(ge=1, le=limits.AUDIT_SAMPLE)
    """How many values to draw."""
    field: CellName | None = None
    language: LanguageTag | None = None
    """Left out, the draw is from every language and from the extracted fields."""


class QualityQuery(Parameters):
    margin: float = Field(default=0.05, ge=0.001, le=0.5)
    """How far the interval should reach either way. `more_audits` is counted for this."""


@api.route("POST", "/audits/{type}", body=AuditSample)
def draw_audit(request: ApiRequest) -> Drawn:
    """Draw machine values at random, for the audit queue."""
    body, services, type_name = request.body(AuditSample), request.services, request.path("type")
    require_filled_field(body.field, type_name, services.config.type(type_name))
    chosen = Filter(field=body.field, group=group_of(body.language) if body.language else None)
    drawn = audit_draw.draw(services, type_name, body.sample, chosen, request.deadline)
    return Drawn(drawn=drawn)


@api.route("GET", "/quality/{type}", query=QualityQuery)
def get_quality(request: ApiRequest) -> QualityReport:
    """For each field and language, the share of audited values that were right."""
    margin = request.query(QualityQuery).margin
    return accuracy.report(request.services, request.path("type"), margin)
