"""The permission to call models follows the configuration."""

import shutil
from pathlib import Path

import pytest
from cfnlint.api import lint
from cfnlint.decode import cfn_yaml

from glossline.errors import BadConfig
from glossline.local.configuration import checked, load_config
from glossline_cli.deploying.template import Template
from glossline_cli.project import permissions

ROOT = Path(__file__).parents[2]
HERE = "us-east-1:123456789012"
LABELS = {"translate": {"fields": ["text"], "languages": ["de"]}}
APPLICATION = "arn:aws:bedrock:eu-west-1:111122223333:application-inference-profile/abc"
SECRET = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:key"


def config(**settings):
    return checked({"types": {"label": LABELS}, **settings})


def with_key(**provider):
    return config(engine="anthropic", providers={"anthropic": provider})


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copy(ROOT / "template.yaml", tmp_path))


def allowed(path):
    """Each resource in the file's model policy, with the profile that it must be reached by."""
    policy = cfn_yaml.loads(path.read_text())["Resources"]["CallModelsPolicy"]["Properties"]
    return {
        s["Resource"]: s.get("Condition", {})
        .get("StringEquals", {})
        .get("bedrock:InferenceProfileArn")
        for s in Template().resolve(policy["PolicyDocument"]["Statement"])
        if s["Effect"] == "Allow"
    }


def test_the_committed_template_fits_the_committed_configuration(copy):
    changed = permissions.rewrite(copy, load_config(ROOT / "glossline.yaml"))
    assert not changed, "run `glossline permissions`"


def test_a_regional_profile_reaches_its_model_only_through_itself(copy):
    permissions.rewrite(
        copy,
        config(
            model="eu.anthropic.claude-sonnet-5-6", providers={"bedrock": {"region": "eu-west-1"}}
        ),
    )
    profile = (
        "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.anthropic.claude-sonnet-5-6"
    )
    assert allowed(copy) == {
        profile: None,
        "arn:aws:bedrock:*::foundation-model/anthropic.claude-sonnet-5-6": profile,
    }


@pytest.mark.parametrize(
    ("settings", "resources"),
    [
        (config(engine="mock"), {}),
        (
            config(engine="converse", model="qwen.qwen3-32b-v1:0"),
            {"arn:aws:bedrock:us-east-1::foundation-model/qwen.qwen3-32b-v1:0": None},
        ),
        (
            config(model=APPLICATION),
            {APPLICATION: None, "arn:aws:bedrock:*::foundation-model/*": APPLICATION},
        ),
        (
            with_key(api_key_secret="team/key"),
            {f"arn:aws:secretsmanager:{HERE}:secret:team/key-??????": None},
        ),
        (with_key(api_key_secret=SECRET), {SECRET: None, f"{SECRET}-??????": None}),
        (with_key(api_key_parameter="/a/key"), {f"arn:aws:ssm:{HERE}:parameter/a/key": None}),
        (with_key(api_key_parameter="key:3"), {f"arn:aws:ssm:{HERE}:parameter/key": None}),
        (
            with_key(api_key_parameter="arn:aws:ssm:eu-west-1:111122223333:parameter/key"),
            {"arn:aws:ssm:eu-west-1:111122223333:parameter/key": None},
        ),
        (config(engine="openai", model="m", providers={"openai": {"base_url": "http://m/v1"}}), {}),
    ],
)
def test_the_policy_allows_what_is_configured_and_nothing_else(copy, settings, resources):
    permissions.rewrite(copy, settings)
    assert allowed(copy) == resources
    permissions.check(copy, settings)


def test_the_models_of_every_type_task_and_prefilter_are_allowed(copy):
    prefilter = {"question": "Is it a job?", "model": "vendor.small"}
    schema = {"type": "object", "properties": {"team": {"type": "string"}}}
    extract = {"from": ["text"], "schema": schema, "model": "vendor.large", "prefilter": prefilter}
    types = {"label": LABELS, "job": {"extract": extract}}
    permissions.rewrite(copy, checked({"model": "vendor.usual", "types": types}))
    assert {arn.rpartition(".")[2] for arn in allowed(copy)} == {"usual", "large", "small"}


def test_a_template_that_calls_no_model_is_still_valid(copy):
    permissions.rewrite(copy, config(engine="mock"))
    assert lint(copy.read_text()) == []


def test_a_rewrite_touches_only_its_block(copy):
    before = copy.read_text()
    assert permissions.rewrite(copy, config(model="vendor.other"))
    permissions.rewrite(copy, load_config(ROOT / "glossline.yaml"))
    assert copy.read_text() == before


def test_a_model_that_the_template_does_not_allow_is_refused_with_the_remedy(copy):
    permissions.rewrite(copy, config(model="vendor.model-10"))
    with pytest.raises(BadConfig, match=r"on vendor\.model-1\. .*`glossline permissions`"):
        permissions.check(copy, config(model="vendor.model-1"))


@pytest.mark.parametrize("name", ["*", "a?", "a b", "${X}", "a\n- b", "a #b", "a:"])
def test_a_name_cannot_widen_the_policy_or_break_the_template(copy, name):
    with pytest.raises(BadConfig, match=r"types\.label\.model"):
        permissions.rewrite(copy, config(model=name))
    with pytest.raises(BadConfig, match=r"providers\.anthropic\.api_key_secret"):
        permissions.rewrite(copy, with_key(api_key_secret=name))


def test_an_engine_that_would_have_no_key_is_refused(copy):
    with pytest.raises(BadConfig, match=r"providers\.anthropic: .*api_key_secret"):
        permissions.rewrite(copy, with_key())


def test_a_template_without_the_block_is_refused(copy):
    copy.write_text(copy.read_text().replace("# END permissions", ""))
    with pytest.raises(BadConfig, match="END permissions"):
        permissions.rewrite(copy, config())


SERVICES = {"job-board": {"roles": ["board"], "sources": ["jobs"]}, "shop": {"roles": ["shop"]}}


def test_each_bound_service_gets_a_policy_with_only_its_own_sources(copy):
    before = copy.read_text()
    permissions.rewrite(
        copy, config(services={**SERVICES, "feed": {"sources": ["rss"]}, "app": {}})
    )
    template = cfn_yaml.loads(copy.read_text())

    def statements(name):
        assert template["Outputs"][name]["Value"] == {"Ref": name}
        return template["Resources"][name]["Properties"]["PolicyDocument"]["Statement"]

    routes, outputs, events, key = statements("CallerPolicy")
    condition = events["Condition"]
    assert condition.pop("ForAllValues:StringNotEquals") == {"events:source": ["jobs", "rss"]}
    own = {**condition, "ForAllValues:StringLike": {"events:source": ["jobs"]}}
    own_events = {**events, "Condition": own}
    assert statements("ServicePolicyJobBoard") == [routes, outputs, own_events, key]
    assert statements("ServicePolicyShop") == [routes, outputs, key]
    assert "execute-api" not in str(statements("ServicePolicyFeed"))
    assert "ServicePolicyApp" not in template["Resources"]
    assert lint(copy.read_text()) == []
    permissions.rewrite(copy, load_config(ROOT / "glossline.yaml"))
    assert copy.read_text() == before


def test_a_build_refuses_a_template_that_leaves_a_bound_source_open(copy):
    permissions.rewrite(copy, config())
    with pytest.raises(BadConfig, match="do not fit `services`"):
        permissions.check(copy, config(services=SERVICES))


def test_two_services_whose_policies_would_have_one_name_are_refused(copy):
    with pytest.raises(BadConfig, match="ServicePolicyJobBoard"):
        permissions.rewrite(copy, config(services={**SERVICES, "job_board": {"roles": ["b"]}}))
