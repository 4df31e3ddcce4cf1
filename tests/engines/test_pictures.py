import pytest

from glossline.ports.engine import Message, Picture
from tests.engines.asking import REMOTE, engine_at, request
from tests.support.models.model_server import ModelServer


@pytest.mark.parametrize("name", REMOTE)
def test_pictures_reach_the_provider_whole_and_in_order(name):
    jpegs = [bytes(range(256)), b"second"]
    message = Message("user", "Read these.", tuple(Picture(jpeg, 28, 28) for jpeg in jpegs))
    with ModelServer(lambda call: {"city": "Ulm"}) as server:
        engine_at(server, name).ask(request(messages=(message,)))
    [received] = server.calls[0].asked.messages
    assert received.text == "Read these."
    assert [picture.jpeg for picture in received.pictures] == jpegs
