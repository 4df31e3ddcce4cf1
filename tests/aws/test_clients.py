import pytest

from glossline.aws.clients import Aws
from tests.support.stack import VirtualTime, label


def test_a_batch_is_sent_again_for_as_long_as_it_gets_somewhere():
    aws = Aws(VirtualTime())
    assert aws.send_all(lambda items: items[1:], range(100)) == range(0)
    assert aws.send_all(lambda items: items[-2:], [1, 2, 3]) == [2, 3]


@pytest.mark.parametrize(
    ("code", "metric"),
    [("AccessDeniedException", "Alerts"), ("ThrottlingException", "AwsFailures")],
)
def test_a_failure_that_a_worker_waits_out_is_logged_and_counted(stack, code, metric):
    reply = type("Http", (), {"status_code": 400})(), {"Error": {"Code": code, "Message": "Basket"}}
    replies = []
    hooks = stack.local.emulator.session.events
    hooks.register("before-call.dynamodb.PutItem", lambda **_: next(iter(replies), None))
    stack.save(label("Basket"))
    replies.append(reply)
    stack.step()
    assert code in {line.get("code") for line in stack.logs()}
    assert any(metric in line for line in stack.logs())
    assert "Basket" not in str(stack.logs())
