"""What is to be translated, how an answer is checked, and what can become of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glossline.checks.verdicts import Verdict
from glossline.config.translation import TranslateConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.languages import parse_language
from glossline.translation.terms import glossary_for, kept_terms, terms_spelled_in, tone_for

NO_TERMS = TranslateConfig.model_construct(fields={})
"""The configuration for checking a text that belongs to no type."""


class Unit(NamedTuple):
    """One text that is wanted in one language."""

    text: str
    source_lang: str
    target_lang: str
    context: str | None = None
    max_length: int | None = None


@dataclass(frozen=True, slots=True)
class Translated:
    """A candidate with no findings. Its doubts are stored with it."""

    text: str
    model: str
    repaired: bool
    doubts: tuple[Doubt, ...] = ()
    other: tuple[str, Doubt] | None = None
    """The model's other answer, and the objection for which that one is not stored."""


@dataclass(frozen=True, slots=True)
class Rejected:
    """Why a unit has no translation. Asking again unchanged is not expected to help."""

    code: str
    message: str
    findings: tuple[Finding, ...]
    candidate: str | None

    @classmethod
    def invalid(cls, findings: Sequence[Finding], candidate: str | None) -> "Rejected":
        message = " ".join(finding.message for finding in findings)
        return cls("invalid_answer", message, tuple(findings), candidate)


def check_unit(unit: Unit, text: str, config: TranslateConfig) -> list[Finding]:
    """What is wrong with the structure of `text` as the unit's translation, whoever wrote it."""
    # Imported here, since the functions that only name units would pay for it at each start.
    from glossline.translation import gate

    return gate.check(
        unit.text,
        text,
        unit.source_lang,
        unit.target_lang,
        keep=kept_terms(unit.text, config),
        max_length=unit.max_length,
    )


def check_answer(
    unit: Unit, text: str, config: TranslateConfig, others: Mapping[str, str] | None = None
) -> Verdict:
    """Check structure and meaning. `others` has the text's other translations, by language."""
    findings = check_unit(unit, text, config)
    return Verdict.of((*findings, *_check_meaning(unit, text, config, others)))


def check_correction(unit: Unit, text: str, config: TranslateConfig | None) -> Verdict:
    """Check a person's translation. Broken structure is a finding; its meaning gives only doubts.

    An editor may give Germany another telephone number, so such doubts are shown as warnings.
    """
    config = config or NO_TERMS
    if findings := check_unit(unit, text, config):
        return Verdict(tuple(findings))
    remarks = _check_meaning(unit, text, config, None)
    return Verdict.of(
        Doubt(remark.code, remark.message) if isinstance(remark, Finding) else remark
        for remark in remarks
    )


def _check_meaning(
    unit: Unit, text: str, config: TranslateConfig, others: Mapping[str, str] | None
) -> list[Finding | Doubt]:
    # Imported here, since it takes a tenth of a second and only a real model's answers need it.
    from glossline.translation import gate, meaning

    verdict = meaning.check(
        unit.text,
        text,
        unit.source_lang,
        unit.target_lang,
        context=unit.context,
        glossary=glossary_of(unit, config),
        keep=kept_terms(unit.text, config),
        others=others,
    )
    return [*verdict.findings, *verdict.doubts, *gate.doubts(unit.text, text)]


def glossary_of(unit: Unit, config: TranslateConfig) -> dict[str, str]:
    source, target = parse_language(unit.source_lang), parse_language(unit.target_lang)
    return glossary_for(unit.text, source, target, config)


def fingerprint(unit: Unit, config: TranslateConfig) -> str:
    """A digest of the text and the settings that apply to it: the key of a model's translation."""
    return _digest(unit, config, glossary_of(unit, config))


def editors_fingerprint(unit: Unit, config: TranslateConfig) -> str:
    """The key of an editor's translation. It does not change when terms are matched better."""
    terms = terms_spelled_in(unit.text, parse_language(unit.target_lang), config)
    return _digest(unit, config, terms)


def _digest(unit: Unit, config: TranslateConfig, glossary: Mapping[str, str]) -> str:
    """A hash of the unit's text, languages, context, length limit, terms and tone."""
    target = parse_language(unit.target_lang)
    parts = [
        unit.text,
        parse_language(unit.source_lang).tag,
        target.tag,
        unit.context or None,
        unit.max_length,
        sorted(glossary.items()),
        sorted(set(kept_terms(unit.text, config))),
        tone_for(target, config) or None,
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
