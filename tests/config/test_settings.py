import pytest

from glossline.config.settings import Overrides, StackSettings
from glossline.errors import BadConfig
from glossline.local.workers import BATCH_SIZES, WORKER_SECONDS
from glossline_cli.deploying.template import Template
from tests.simulation.blueprint import blueprint

DEPLOYED = Template().environment()


def test_the_template_sets_exactly_the_settings():
    names = {f"GLOSSLINE_{name.upper()}" for name in StackSettings.model_fields}
    assert names == {name for name in DEPLOYED if name.startswith("GLOSSLINE_")}
    assert StackSettings.read(DEPLOYED).queue_urls.keys() == blueprint().queues.keys()


def test_the_local_workers_have_the_templates_batches_and_time():
    plan = blueprint()
    assert {task: plan.mappings[f"{task}-bulk"].batch for task in BATCH_SIZES} == BATCH_SIZES
    assert {plan.functions[task].timeout for task in BATCH_SIZES} == {WORKER_SECONDS}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("GLOSSLINE_RECORDS_TABLE", " ", "is not set"),
        ("GLOSSLINE_SWEEP_TARGET", "many", "'many' is refused"),
        ("GLOSSLINE_TIME_SCALE", "0", "greater than 0"),
    ],
)
def test_a_bad_setting_is_named(name, value, cause):
    with pytest.raises(BadConfig, match=f"^{name}: .*{cause}"):
        StackSettings.read({**DEPLOYED, name: value})


def test_an_engine_may_be_in_any_case_and_a_wrong_one_is_told_the_choices():
    assert Overrides.read({"GLOSSLINE_ENGINE": " Mock", "GLOSSLINE_MODEL": ""}) == Overrides(
        engine="mock"
    )
    with pytest.raises(BadConfig, match=r"^GLOSSLINE_ENGINE: 'gpt' .*'bedrock'"):
        Overrides.read({"GLOSSLINE_ENGINE": "gpt"})
