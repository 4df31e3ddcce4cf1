"""The routes that call a model or open a file while somebody waits: the preview function's."""

from base64 import b64encode

from pydantic import NonNegativeInt, PositiveInt

from glossline.contracts import replies
from glossline.contracts.events import Name, RecordSubmitted
from glossline.contracts.files import PagePicture
from glossline.contracts.record_replies import RecordView
from glossline.contracts.validation import read_json, read_save
from glossline.entry.http import Api, ApiRequest, Parameters, from_cursor, to_cursor
from glossline.entry.records_api import as_callers, with_path
from glossline.pipeline.operations.doctor import diagnose
from glossline.pipeline.operations.pictures import picture_of
from glossline.pipeline.operations.preview import preview
from glossline.pipeline.operations.queries import fitted_view

api = Api()


class DoctorStep(Parameters):
    cursor: str | None = None


class PageQuery(Parameters):
    field: Name
    page: PositiveInt = 1
    file: NonNegativeInt = 0
    """The file's index, in a field that holds a list."""


@api.route("GET", "/pages/{type}/{id}", query=PageQuery)
def get_page_picture(request: ApiRequest) -> PagePicture:
    """Draw one page of a record's file, as the `page` and `box` of its evidence mean it."""
    query = request.query(PageQuery)
    jpeg = picture_of(request.services, request.key, query.field, query.file, query.page)
    return PagePicture(media_type="image/jpeg", data=b64encode(jpeg).decode())


@api.route("POST", "/preview/{type}", body=RecordSubmitted)
def preview_record(request: ApiRequest) -> RecordView:
    """Fill one record at once, and store nothing. The body may leave out `type` and `id`."""
    body = with_path({"id": "preview", **read_json(request.raw)}, type=request.path("type"))
    save = read_save(as_callers(request, body), request.services.config)
    record = preview(request.services, save, request.deadline)
    return RecordView.model_validate(fitted_view(record))


@api.route("POST", "/doctor", body=DoctorStep)
def run_doctor(request: ApiRequest) -> replies.Diagnosis:
    """Check each model with one tiny call, and warm each schema."""
    step = from_cursor(request.body(DoctorStep).cursor, NonNegativeInt)
    checks, step = diagnose(request.services, step or 0)
    return replies.Diagnosis(checks=checks, cursor=to_cursor(step))
