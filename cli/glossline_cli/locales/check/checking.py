"""The gate's checks, run over catalogs or a file of pairs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from glossline.checks.verdicts import Verdict
from glossline.config.base import LanguageTag
from glossline.config.translation import Term, TranslateConfig
from glossline.contracts.doubts import Doubt
from glossline.contracts.validation import read_model
from glossline.errors import Finding, Invalid
from glossline.translation.units import NO_TERMS, Unit, check_answer, check_correction, check_unit
from glossline_cli.files import ReadOptions, read_pairs
from glossline_cli.locales.check.liberties import is_declared, possible_choices
from glossline_cli.locales.discovery.jobs import CatalogJob
from glossline_cli.locales.discovery.project import Project
from glossline_cli.locales.formats.catalog import digest
from glossline_cli.locales.formats.file_text import EMPTY
from glossline_cli.locales.formats.libraries import escaped
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.formats.plurals import placeholders
from glossline_cli.locales.formats.table import SUFFIXES
from glossline_cli.locales.sync.assumed_language import wrong_assumption
from glossline_cli.locales.sync.lists import list_of
from glossline_cli.locales.sync.pairs import TranslationPair, pairs_in
from glossline_cli.locales.sync.paragraphs import align_paragraphs
from glossline_cli.locales.sync.targets import OpenTarget, open_targets

_UNFINISHED = {
    "missing": Doubt("missing", "There is no translation."),
    "stale": Doubt("stale", "The translation is fuzzy, or its source has changed since."),
    "mock": Doubt("mock", "The text is the mock's, and no real translation."),
}


class _PairLine(BaseModel):
    """A line of a file of pairs. Other keys are ignored."""

    source: str
    target: str
    source_lang: LanguageTag
    target_lang: LanguageTag
    context: str | None = None
    max_length: int | None = Field(default=None, gt=0)
    glossary: dict[Term, Term | dict[LanguageTag, Term]] | None = None
    """For each term, its translation, or a map of translations as in the configuration."""
    do_not_translate: tuple[Term, ...] | None = Field(
        default=None, validation_alias=AliasChoices("do_not_translate", "keep")
    )

    def config(self) -> TranslateConfig:
        if not self.glossary and not self.do_not_translate:
            return NO_TERMS
        glossary = {
            term: {self.target_lang: given} if isinstance(given, str) else given
            for term, given in (self.glossary or {}).items()
        }
        terms = {"glossary": glossary, "do_not_translate": self.do_not_translate or ()}
        return NO_TERMS.model_copy(update=terms)


class Checked(NamedTuple):
    path: Path
    line: int
    location: str
    verdict: Verdict
    identity: str | None = None
    """The same while the texts and the key are. None for a line that cannot be read."""
    language: str | None = None
    source: str | None = None
    target: str | None = None


def check_jobs(
    project: Project, jobs: Sequence[CatalogJob], type_name: str | None, *, strict: bool
) -> Iterator[Checked]:
    """Each translation's verdict. A file that cannot be used is noted in the project's errors."""
    for name, its_jobs in project.by_type(jobs, type_name).items():
        terms = project.config.type(name).translate if project.config and name else None
        for target in open_targets(its_jobs, project.note):
            if target.data and (error := wrong_assumption(target)):
                project.note(error)
            elif target.data or strict:
                yield from _check_catalog(target, terms or NO_TERMS, strict=strict)


def _check_catalog(
    target: OpenTarget, terms: TranslateConfig, *, strict: bool
) -> Iterator[Checked]:
    """Each translation's verdict. `strict` also doubts missing, stale and mock texts."""
    if is_page(target.path):
        target = align_paragraphs(target)
    path, language = target.path, target.spelling
    for pair in pairs_in(target, with_gaps=strict and not target.is_override):
        message, verdict = pair.message, _check_pair(pair, target, terms)
        if strict and pair.state in _UNFINISHED:
            verdict = Verdict(verdict.findings, (*verdict.doubts, _UNFINISHED[pair.state]))
        if message.flaw:
            doubts = tuple(doubt for doubt in verdict.doubts if doubt.code != message.flaw.code)
            verdict = Verdict((*verdict.findings, message.flaw), doubts)
        identity = ""  # Only a fault needs one, for the baseline.
        if verdict.findings or verdict.doubts:
            identity = f"{digest(pair.source, pair.target, language)} {message.key}"
        texts = language, pair.source, pair.target
        yield Checked(path, message.line, pair.location, verdict, identity, *texts)
    groups = {message.group for message in target.messages()}
    for key, source, items, *_ in target.catalog.lists():
        if len(items) > len(source) and list_of(key, groups):
            cause = f"The list has {len(items)} items, and its source has {len(source)}."
            verdict = Verdict((), (Doubt("list_length", cause),))
            yield Checked(path, 1, f"{path} ({key})", verdict, f"{len(items)} {key}", language)


def check_pairs(path: Path, encoding: str) -> Iterator[Checked]:
    for line in read_pairs(path, ReadOptions(encoding=encoding)):
        location, body = f"{path}:{line.number}", line.body
        if body is None:
            yield Checked(path, line.number, location, _bad_line(line.error or ""))
            continue
        identity = digest(json.dumps(body, sort_keys=True))
        texts = (str(body.get(key, "")) for key in ("target_lang", "source", "target"))
        yield Checked(path, line.number, location, _check_line(body), identity, *texts)


def holds_catalogs(path: Path, encoding: str) -> bool:
    """Whether the path is a catalog or a folder, and not a file of pairs, which may be JSON too."""
    if path.is_file() and path.suffix.lower() == ".json":
        first = next(read_pairs(path, ReadOptions(encoding=encoding)), None)
        holds_pairs = first and first.body and "target_lang" in first.body
        return not holds_pairs
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def _check_pair(pair: TranslationPair, file: OpenTarget, terms: TranslateConfig) -> Verdict:
    """The verdict for a translation. The checks depend on who wrote it.

    A fault of meaning fails a model's text. In a person's it is a doubt, as are harmless changes.
    """
    if pair.state == "missing" or pair.target == EMPTY:
        return Verdict()
    source, text = file.catalog.question(pair.source), file.catalog.question(pair.target)
    unit, settings = Unit(source, pair.source_lang, pair.target_lang), file.source.settings
    if pair.state == "mock":
        return Verdict(tuple(check_unit(unit, text, terms)))
    if pair.state == "model":
        return check_answer(unit, text, terms)
    verdict = check_correction(unit, text, terms)
    if escaped(text, source, settings.syntax) != text:
        cause = f"{settings.syntax} reads a sign in it as syntax, which the source does not have."
        return Verdict((Finding("placeholder_syntax", cause),))
    message = pair.message
    is_gettext = message.key_holds_source and not message.plural
    if is_gettext and verdict.findings and file.catalog.fault(message, text):
        return verdict  # msgfmt would refuse it, so it cannot pass as the translator's choice.
    excused = possible_choices(verdict.findings, pair, settings)
    findings = tuple(finding for finding in verdict.findings if finding not in excused)
    added = placeholders(text) - placeholders(source) if excused else ()
    if added and all(is_declared(one, settings.arguments) for one in added):
        excused = [finding for finding in excused if finding.code != "placeholder_added"]
    new_doubts = [Doubt(finding.code, finding.message) for finding in excused]
    return Verdict(findings, (*new_doubts, *verdict.doubts))


def _check_line(body: dict[str, Any]) -> Verdict:
    try:
        line = read_model(_PairLine, body)
    except Invalid as error:
        return _bad_line(error.message)
    unit = Unit(line.source, line.source_lang, line.target_lang, line.context, line.max_length)
    return check_answer(unit, line.target, line.config())


def _bad_line(message: str) -> Verdict:
    return Verdict((Finding("bad_line", message),))
