"""What a real model leaves in the records, checked without any of the gate's code.

The engine, model and endpoint are those of the environment, or else of the top level of
`glossline.yaml` (or of the file that GLOSSLINE_CONFIG names).
"""

import os
import re
import unicodedata
from pathlib import Path

import pytest

from glossline.local.configuration import checked, read_document
from glossline.local.folder import DEFAULT_CONFIG
from glossline_cli.api.target import local_target

pytestmark = pytest.mark.live

ENGINE_SETTINGS = ("engine", "model", "providers", "timeout", "concurrency")
JOB_SCHEMA = {
    "type": "object",
    "properties": {
        "work_mode": {"enum": ["on_site", "hybrid", "remote"]},
        "salary_min": {"type": "number"},
        "salary_max": {"type": "number"},
        "salary_currency": {"enum": ["EUR", "GBP", "USD"]},
        "technologies": {"type": "array", "items": {"type": "string"}},
        "start_date": {"type": "string", "format": "date"},
    },
}
TYPES = {
    "label": {"translate": {"fields": ["text"], "languages": ["de"]}},
    "job": {"extract": {"from": ["description"], "schema": JOB_SCHEMA}},
}
AD = (
    "Backend engineer, fully remote. You will build our booking service in Python and PostgreSQL "
    "with a team of 12. We pay 60,000 to 75,000 EUR a year."
)


@pytest.fixture(scope="module")
def target():
    path = Path(os.environ.get("GLOSSLINE_CONFIG") or DEFAULT_CONFIG)
    own = {name: value for name, value in read_document(path).items() if name in ENGINE_SETTINGS}
    # Not English, so that a test can tell the configured default from a guess.
    config = checked({**own, "default_language": "fr", "types": TYPES})
    with local_target(config, None) as target:
        if target.local.uses_mock:
            pytest.fail("No real engine is configured: set GLOSSLINE_ENGINE.", pytrace=False)
        if missing := target.local.services.engine("label", "translate").configured():
            pytest.fail(f"The engine cannot run. {missing}", pytrace=False)
        yield target


@pytest.fixture
def fill(target, request):
    """Save this test's record, and return it once it is done."""

    def fill(type_name, fields, **save):
        path = {"type": type_name, "id": request.node.name}
        target.client.call("PUT", "/records/{type}/{id}", body={"fields": fields, **save}, **path)
        target.finish_work()
        record = target.client.get(*path.values()).as_json()
        assert (record["status"], record["failures"]) == ("done", [])
        return record

    return fill


def translated(fill, text, *languages):
    record = fill("label", {"text": text}, base_language="en", languages=languages)
    assert record["fields"]["text"].keys() == {"en", *languages}
    assert record["fields"]["text"]["en"] == text
    assert {cell["owner"] for cell in record["provenance"]["text"].values()} == {"model"}
    return record["fields"]["text"]


def scripts(text):
    """Uzbek's ʻ is a letter of no script."""
    return {unicodedata.name(c).split()[0] for c in text if c.isalpha()} - {"MODIFIER"}


def test_placeholders_and_tags_survive(fill):
    source = "Hello {{name}}, you have <b>%d</b> new messages from {sender}."
    syntax = re.compile(r"\{+\w*\}+|%\w|</?\w+>")
    texts = translated(fill, source, "de", "ru")
    for tag, word in (("de", "nachricht"), ("ru", "сообщени")):
        assert sorted(syntax.findall(texts[tag])) == sorted(syntax.findall(source))
        assert "<b>%d</b>" in texts[tag]
        assert word in texts[tag].lower()


def test_line_breaks_stay_where_they_were(fill):
    source = "We are closed on Monday.\nWe open again on Tuesday.\n\nThank you!"
    first, second, blank, last = translated(fill, source, "de")["de"].lower().split("\n")
    assert "montag" in first
    assert "dienstag" in second
    assert not blank
    assert "dank" in last


def test_each_uzbek_script_gets_its_own_text(fill):
    texts = translated(fill, "This book is new.", "uz-Latn", "uz-Cyrl")
    assert scripts(texts["uz-Latn"]) == {"LATIN"}
    assert scripts(texts["uz-Cyrl"]) == {"CYRILLIC"}
    assert "kitob" in texts["uz-Latn"].lower()
    assert "китоб" in texts["uz-Cyrl"].lower()


def test_a_save_without_a_base_language_is_read_in_the_default_one(fill):
    record = fill("label", {"text": "Le pain"})
    assert record["base_language"] == "fr"
    assert record["fields"]["text"]["fr"] == "Le pain"
    assert "brot" in record["fields"]["text"]["de"].lower()


def test_only_force_update_replaces_the_callers_translation(fill):
    fields = {"text": {"en": "Good morning", "de": "Veraltet"}}
    assert fill("label", fields, base_language="en")["fields"] == fields
    record = fill("label", fields, base_language="en", force_update=True)
    assert "morgen" in record["fields"]["text"]["de"].lower()
    about = record["provenance"]["text"]["de"]
    assert (about["owner"], about["overrides"]) == ("model", "Veraltet")


def test_a_job_ad_gives_what_it_states_and_no_more(fill):
    fields = fill("job", {"description": AD}, base_language="en")["fields"]
    assert {name.lower() for name in fields.pop("technologies")} == {"python", "postgresql"}
    assert fields == {
        "description": AD,
        "work_mode": "remote",
        "salary_min": 60_000,
        "salary_max": 75_000,
        "salary_currency": "EUR",
        "start_date": None,
    }
