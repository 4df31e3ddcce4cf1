"""What every engine promises, the mock included."""

from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from glossline.config.extraction import Prefilter
from glossline.documents.reading import Page
from glossline.documents.transcribing import request_for
from glossline.engines import mock
from glossline.extraction import prompts
from glossline.ports.engine import Message, Request, StopReason
from glossline.translation import prompts as translation_prompts
from tests.engines.asking import REMOTE, SCHEMA, engine_at
from tests.support.models.model_server import ModelServer

pytestmark = pytest.mark.parametrize("name", [*REMOTE, "mock"])


def translation(text):
    question = translation_prompts.Question(
        "en", (translation_prompts.AskedText("1", text, ("de", "ru")),)
    )
    system, user = translation_prompts.write_request(question, {})
    return Request("translate", system, (Message("user", user),), translation_prompts.SCHEMA, 200)


AD = {"text": "City: Łódź"}
EXTRACTION = Request(
    "extract", prompts.EXTRACT, (Message("user", prompts.tagged(AD)),), SCHEMA, 200
)
REQUESTS = {
    "translate": translation("Basket 🙂"),
    "extract": EXTRACTION,
    "repair": prompts.repair(EXTRACTION, {"city": ""}, ()),
    "prefilter": prompts.prefilter(Prefilter(question="Is it a job ad?"), AD),
    "transcribe": request_for(Page(1, "", (280, 280)), b"jpeg"),
    "probe": prompts.probe(SCHEMA),
}


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


def test_an_engine_that_is_set_up_misses_nothing(engine):
    assert engine.configured() is None


@pytest.mark.parametrize("asked", REQUESTS.values(), ids=REQUESTS)
def test_an_answer_fits_the_schema_names_its_model_and_counts_its_tokens(engine, asked):
    answer = engine.ask(asked)
    assert answer.stop is StopReason.COMPLETE
    assert answer.json == mock.answer(asked)
    jsonschema.validate(answer.json, asked.schema)
    assert answer.model == engine.model != ""
    assert answer.usage.input > 0
    assert answer.usage.output > 0


def test_calls_side_by_side_each_get_their_own_answer(engine):
    asked = [translation(f"Basket {number}") for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        answers = [answer.json for answer in pool.map(engine.ask, asked)]
    assert answers == [mock.answer(each) for each in asked]


def test_a_longer_text_costs_more(server, name):
    engine = engine_at(server, name)
    short, long = (engine.ask(translation("Basket " * n)).usage for n in (1, 50))
    assert long.input > short.input
    assert long.output > short.output
