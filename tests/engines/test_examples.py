import pytest

from glossline.translation import prompts
from glossline.translation.units import Unit
from tests.engines.asking import REMOTE, engine_at
from tests.support.models.translating import settle


@pytest.mark.parametrize("name", REMOTE)
def test_only_a_server_of_ones_own_is_sent_an_example_of_the_rows(server, name):
    settle([Unit("Basket", "en", "de")], engine_at(server, name).ask)
    call = server.calls[0]
    assert (prompts.example_for(call.messages[0].text) in call.system) is (name == "openai")
