"""The routes that watch and steer backfills, served by the operate function."""

from glossline.contracts.events import Name
from glossline.contracts.spending_replies import BackfillList, BackfillView
from glossline.contracts.validation import read_model
from glossline.entry.http import Api, ApiRequest, Parameters
from glossline.pipeline.operations import backfills

api = Api()


class _Path(Parameters):
    backfill: Name


@api.route("GET", "/backfills")
def list_backfills(request: ApiRequest) -> BackfillList:
    """The newest 20 imports, dropped files and reprocesses, and any other that is paused."""
    return BackfillList(backfills=backfills.recent(request.services))


@api.route("GET", "/backfills/{backfill}")
def get_backfill(request: ApiRequest) -> BackfillView:
    """A backfill's progress, cost and time left."""
    return backfills.get(request.services, _backfill(request))


@api.route("POST", "/backfills/{backfill}/pause")
def pause_backfill(request: ApiRequest) -> BackfillView:
    """Make no more calls for a backfill until it is resumed."""
    return backfills.pause(request.services, _backfill(request))


@api.route("POST", "/backfills/{backfill}/resume")
def resume_backfill(request: ApiRequest) -> BackfillView:
    """End a backfill's pause."""
    return backfills.resume(request.services, _backfill(request))


@api.route("POST", "/backfills/{backfill}/cancel")
def cancel_backfill(request: ApiRequest) -> BackfillView:
    """Give up a backfill. Its unfilled cells are skipped, and current values stay."""
    return backfills.cancel(request.services, _backfill(request), request.deadline)


def _backfill(request: ApiRequest) -> str:
    return read_model(_Path, {"backfill": request.path("backfill")}).backfill
