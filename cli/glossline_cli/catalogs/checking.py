"""The gate's checks, run over catalogs or a file of pairs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from glossline.config.base import LanguageTag
from glossline.config.translation import Term, TranslateConfig
from glossline.errors import Finding
from glossline.translation.units import NO_TERMS, Unit, check_answer, check_correction, check_unit
from glossline.verdicts import Doubt, Verdict
from glossline_cli.catalogs.formats import SUFFIXES
from glossline_cli.catalogs.pairs import Pair, catalog_pairs
from glossline_cli.files import ReadOptions, read_pairs

_UNFINISHED = {
    "missing": Doubt("missing", "There is no translation."),
    "stale": Doubt("stale", "The translation is fuzzy, or its source has changed since."),
    "mock": Doubt("mock", "The text is the mock's, and no real translation."),
}


class _Line(BaseModel):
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


def verdicts(
    path: Path, source_language: str | None, encoding: str, *, strict: bool = False
) -> Iterator[tuple[str, Verdict]]:
    """Where each translation is, and its verdict. `strict` also doubts a catalog's gaps."""
    if _is_catalog(path, encoding):
        for pair in catalog_pairs(path, source_language=source_language, with_gaps=strict):
            yield pair.location, _check_pair(pair, strict)
        return
    for line in read_pairs(path, ReadOptions(encoding=encoding)):
        verdict = _bad_line(line.error or "") if line.body is None else _check_line(line.body)
        yield f"{path}:{line.number}", verdict


def _is_catalog(path: Path, encoding: str) -> bool:
    if path.is_file() and path.suffix.lower() == ".json":
        first = next(read_pairs(path, ReadOptions(encoding=encoding)), None)
        return not (first and first.body and "target_lang" in first.body)
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def _check_pair(pair: Pair, strict: bool) -> Verdict:
    """Only a model's text is held to the checks of meaning. For a person's they are warnings."""
    unit = Unit(pair.source, pair.source_lang, pair.target_lang)
    if pair.state == "missing":
        verdict = Verdict()
    elif pair.state == "mock":
        verdict = Verdict(tuple(check_unit(unit, pair.target, NO_TERMS)))
    elif pair.state == "model":
        verdict = check_answer(unit, pair.target, NO_TERMS)
    else:
        verdict = check_correction(unit, pair.target, NO_TERMS)
    if pair.flaw:
        verdict = Verdict((*verdict.findings, Finding("placeholder_syntax", pair.flaw)))
    if strict and pair.state in _UNFINISHED:
        return Verdict(verdict.findings, (*verdict.doubts, _UNFINISHED[pair.state]))
    return verdict


def _check_line(body: dict[str, Any]) -> Verdict:
    try:
        line = _Line.model_validate(body)
    except ValidationError as error:
        faults = {str(fault["loc"][0]): fault["msg"] for fault in reversed(error.errors())}
        listed = (f"{key}: {text.removeprefix('Value error, ')}" for key, text in faults.items())
        return _bad_line("; ".join(sorted(listed)))
    unit = Unit(line.source, line.source_lang, line.target_lang, line.context, line.max_length)
    return check_answer(unit, line.target, line.config())


def _bad_line(message: str) -> Verdict:
    return Verdict((Finding("bad_line", message),))
