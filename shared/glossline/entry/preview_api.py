"""The routes that call a model while somebody waits, served by the preview function."""

from pydantic import NonNegativeInt

from glossline import replies
from glossline.entry.http import Answer, Api, ApiRequest, Parameters, from_cursor, to_cursor
from glossline.entry.records_api import with_path
from glossline.events import RecordSubmitted
from glossline.pipeline.operations.doctor import diagnose
from glossline.pipeline.operations.preview import preview
from glossline.pipeline.operations.queries import fitted_view
from glossline.validation import read_json, read_save

api = Api()


class DoctorStep(Parameters):
    cursor: str | None = None


@api.route("POST", "/preview/{type}", body=RecordSubmitted, reply="RecordView")
def preview_record(call: ApiRequest) -> Answer:
    """Fill one record at once, and store nothing. The body may leave out `type` and `id`."""
    body = with_path({"id": "preview", **read_json(call.raw)}, type=call.path("type"))
    return fitted_view(preview(call.services, read_save(body, call.services.config), call.deadline))


@api.route("POST", "/doctor", body=DoctorStep, reply="Diagnosis")
def run_doctor(call: ApiRequest) -> Answer:
    """Check each model with one tiny call, and warm each schema."""
    step = from_cursor(call.body(DoctorStep).cursor, NonNegativeInt)
    checks, step = diagnose(call.services, step or 0)
    return replies.Diagnosis(checks=checks, cursor=to_cursor(step))
