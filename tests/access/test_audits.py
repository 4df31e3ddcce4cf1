"""An editor whose groups are limited audits only what they allow, and learns nothing else."""

import pytest

from tests.access.callers import BOUND, signed_in
from tests.support.stack import job, refusal


@pytest.fixture
def drawn(stack):
    stack.deploy(BOUND)
    stack.fill(*(job(service, save={"service": service}) for service in ("shop", "blog")))
    stack.api.audit("job", 100)


@pytest.mark.usefixtures("drawn")
def test_a_limited_editor_sees_counts_and_judges_only_their_own_drawn_values(stack):
    editor = signed_in(stack, "german-shop")
    page = editor.review_queue("job", "*", audit=True)
    assert [(cell.id, cell.language) for cell in page.cells] == [("shop", "de")]
    assert page.looked_at == 1
    editor.review("job", [page.cells[0].decision("approve")])
    report = stack.api.quality("job")
    assert (report.total.audited, report.waiting) == (1, 9)
    assert refusal(editor.quality, "job") == (403, "not_allowed")
    assert refusal(editor.audit, "job", 1) == (403, "not_allowed")
