import pytest

from glossline.config.engines import Price
from glossline.engines.models import bedrock_resources, price_of

HAIKU = "anthropic.claude-haiku-5-5"
BEDROCK = "arn:${AWS::Partition}:bedrock"
ACCOUNT = "arn:aws:bedrock:eu-west-1:123456789012"
LIST_PRICE = Price(input=0.1, output=0.5, cache_read=0.01, long_prompt=5)
REGIONAL_PRICE = Price(input=0.11, output=0.55, cache_read=0.011, long_prompt=5)


@pytest.mark.parametrize(
    ("model", "price"),
    [
        ("claude-haiku-5-5", LIST_PRICE),
        (f"global.{HAIKU}", LIST_PRICE),
        (f"eu.{HAIKU}", REGIONAL_PRICE),
        (f"{ACCOUNT}:inference-profile/eu.{HAIKU}", REGIONAL_PRICE),
        ("us-gov.anthropic.claude-sonnet-5", Price(input=2.4, output=12, cache_read=0.24)),
        ("claude-haiku-4-5-20251001", Price(input=1, output=5, cache_read=0.1)),
        ("qwen.qwen3-32b-v1:0", Price(input=0.15, output=0.6)),
        ("deepseek.v3.2", Price(input=0.62, output=1.85)),
        ("global.anthropic.claude-fable-5-1", Price(input=10, output=50, cache_read=0.25)),
        ("claude-fable-5", Price(input=10, output=50, cache_read=1)),
        ("mock", Price(input=0, output=0)),
        ("claude-sonnet-5-9", None),
        (f"{ACCOUNT}:application-inference-profile/abc", None),
    ],
)
def test_a_model_has_its_list_price_or_none(model, price):
    assert price_of(model) == price


@pytest.mark.parametrize("geography", ["global", "eu", "us-gov", "apac"])
def test_a_profile_needs_itself_and_its_model_in_any_region(geography):
    assert bedrock_resources(f"{geography}.{HAIKU}") == (
        BEDROCK + ":${AWS::Region}:${AWS::AccountId}:inference-profile/" + f"{geography}.{HAIKU}",
        f"{BEDROCK}:*::foundation-model/{HAIKU}",
    )


def test_a_bare_id_needs_only_its_model_in_the_providers_region():
    expected = (None, f"{BEDROCK}:us-west-2::foundation-model/deepseek.v3.2")
    assert bedrock_resources("deepseek.v3.2", "us-west-2") == expected


@pytest.mark.parametrize(
    ("resource", "model"),
    [(f"inference-profile/eu.{HAIKU}", HAIKU), ("application-inference-profile/abc", "*")],
)
def test_a_profiles_arn_is_allowed_as_it_is(resource, model):
    arn = f"{ACCOUNT}:{resource}"
    assert bedrock_resources(arn) == (arn, f"{BEDROCK}:*::foundation-model/{model}")


def test_provisioned_throughput_needs_only_its_arn():
    arn = f"{ACCOUNT}:provisioned-model/abcdefghijkl"
    assert bedrock_resources(arn) == (None, arn)
