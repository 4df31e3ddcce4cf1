from pathlib import Path

import pytest

from glossline.config.compiled import from_compiled, to_compiled
from glossline.entry import wiring
from glossline.errors import BadConfig
from glossline.local.configuration import checked, load_config

ROOT = Path(__file__).parents[2]
LABEL = "types:\n  label:\n    translate: {fields: [text], languages: [de]}\n"
JOB = "types:\n  job:\n    extract: {from: [text], schema: %s}\n"


def load(tmp_path, text):
    (tmp_path / "glossline.yaml").write_text(text, "utf-8")
    return load_config(tmp_path / "glossline.yaml")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "types"),
        ("types: [", "line 1"),
        (LABEL + "    trustd: true", "types.label.trustd: is not a known key"),
        (LABEL + "  label: {}", "line 4: label is set twice"),
        (LABEL.replace("[de]", "[de, german]"), "types.label.translate.languages.1"),
        (LABEL.replace("[de]", "[uz, uz-Latn]"), "twice"),
        (LABEL + "    formats: {txt: html}", "types.label.formats.txt"),
        (LABEL + "engine: openai", "needs a model"),
        (LABEL + "model: new\nbudget: {daily_usd: 5}", "new has no known price"),
        ("types: {label: {}}", "needs `translate`"),
        (JOB % "absent.json", "types.job.extract.schema"),
        (JOB % "{properties: {text: {type: string}}}", "text"),
        (JOB % "{properties: {a: {$ref: 'https://example.com/a'}}}", "properties.a"),
    ],
)
def test_a_bad_configuration_names_the_key_and_the_cause(tmp_path, text, named):
    with pytest.raises(BadConfig) as caught:
        load(tmp_path, text)
    assert named in caught.value.message


def test_no_is_norwegian(tmp_path):
    config = load(tmp_path, LABEL.replace("[de]", "[no]") + "    trusted: True")
    assert (config.types["label"].translate.languages, config.types["label"].trusted) == (
        ("no",),
        True,
    )


@pytest.mark.parametrize("path", [ROOT / "glossline.yaml", *ROOT.glob("examples/*/glossline.yaml")])
def test_the_compiled_configuration_equals_the_file(path):
    config = load_config(path)
    assert from_compiled(to_compiled(config)) == config


def choices(environ):
    translate = {"fields": ["text"], "timeout": 5}
    types = {
        "plain": {"translate": translate},
        "direct": {"engine": "anthropic", "translate": translate},
        "light": {"translate": {**translate, "engine": "converse"}},
    }
    config = wiring.with_overrides(
        checked({"engine": "bedrock", "model": "m", "types": types}), environ
    )
    return [tuple(dict(config.choice(name, "translate")).values()) for name in types]


def test_a_model_is_inherited_only_by_engines_that_know_its_id():
    assert choices({}) == [("bedrock", "m", 5), ("anthropic", None, 5), ("converse", "m", 5)]


def test_the_environment_overrides_every_level():
    assert set(choices({"GLOSSLINE_ENGINE": "openai", "GLOSSLINE_MODEL": "x"})) == {
        ("openai", "x", 5)
    }
    with pytest.raises(BadConfig, match="GLOSSLINE_ENGINE"):
        choices({"GLOSSLINE_ENGINE": "claude"})


def test_a_model_named_with_no_engine_is_bedrocks():
    types = {"direct": {"engine": "anthropic", "translate": {"fields": ["text"]}}}
    config = checked({"model": "eu.anthropic.claude-haiku-5-5", "types": types})
    assert config.choice("direct", "translate").model is None


@pytest.mark.parametrize(
    "level", ["[%s]", "{<<: [%s]}", "{? [%s] : 1}"], ids=["lists", "merges", "keys"]
)
def test_nested_aliases_are_refused_before_they_are_expanded(tmp_path, level):
    lines = [f"a{n}: &a{n} " + level % ", ".join([f"*a{n - 1}"] * 9) for n in range(1, 30)]
    with pytest.raises(BadConfig, match=r"line \d+: the aliases stand for more than"):
        load(tmp_path, "\n".join(["a0: &a0 {x: y}", *lines, LABEL]))


def test_a_long_text_counts_each_time_that_it_is_aliased(tmp_path):
    with pytest.raises(BadConfig, match="aliases"):
        load(tmp_path, f"a: &a {'x' * 10_000}\nb: [{', '.join(['*a'] * 300)}]")


def test_an_alias_inside_its_own_anchor_is_refused(tmp_path):
    with pytest.raises(BadConfig, match=r"line 1: the alias \*a"):
        load(tmp_path, "types: &a {label: *a}")


def test_types_can_share_settings_through_aliases(tmp_path):
    text = LABEL.replace("translate:", "translate: &shared")
    config = load(tmp_path, text + "  tag:\n    translate: {<<: *shared, languages: [fr]}")
    shared = config.types["tag"].translate
    assert (tuple(shared.fields), shared.languages) == (("text",), ("fr",))
