"""Check a call's answers: alone, by row (one text's languages) and by column (one language)."""

import threading
from collections.abc import Mapping

from glossline.checks.verdicts import Verdict
from glossline.config.translation import TranslateConfig
from glossline.contracts.doubts import Doubt
from glossline.ports.engine import MOCK_MODEL
from glossline.text.lookups import grouped
from glossline.translation import gate
from glossline.translation.splitting import AnsweredRows
from glossline.translation.units import Unit, check_answer, check_unit

# `regex` and numpy give up the GIL at every call, so threads that check at once keep switching.
_checking = threading.Lock()


def check_reply(reply: AnsweredRows, config: TranslateConfig) -> dict[Unit, tuple[str, Verdict]]:
    """Each candidate as it would be stored, with its verdict."""
    texts = {unit: gate.tidy(unit.text, text) for unit, text in reply.candidates.items()}
    if reply.model == MOCK_MODEL:  # Its words are in no language.
        verdicts = {unit: Verdict.of(check_unit(unit, texts[unit], config)) for unit in texts}
    else:
        with _checking:
            verdicts = _check_rows(reply, texts, config)
    return {unit: (texts[unit], verdict) for unit, verdict in verdicts.items()}


def _check_rows(
    reply: AnsweredRows, texts: Mapping[Unit, str], config: TranslateConfig
) -> dict[Unit, Verdict]:
    """Check each answer, beside the answers for the same text in the other languages."""
    misplaced = _check_columns(texts, config)
    verdicts = {}
    for row in reply.rows:
        answered = [unit for unit in row.units if unit in texts]
        for unit in answered:
            others = {other.target_lang: texts[other] for other in answered if other is not unit}
            verdict = check_answer(unit, texts[unit], config, others)
            verdicts[unit] = with_doubt(verdict, misplaced.get(unit))
    return verdicts


def _check_columns(texts: Mapping[Unit, str], config: TranslateConfig) -> dict[Unit, Doubt]:
    """Doubt answers that seem to be another text's, or are part of a wrong-language column."""
    from glossline.translation import meaning  # It is slow to import.

    columns = grouped((unit.target_lang, unit) for unit in texts)
    # A column is one language's answers. Those that have the same sources form a table.
    tables: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for tag, units in columns.items():
        table = tables.setdefault(tuple(unit.text for unit in units), {})
        table[tag] = [texts[unit] for unit in units]
    misplaced: dict[Unit, Doubt] = {}
    keep = [*config.do_not_translate, *config.glossary]
    for sources, table in tables.items():
        source_lang = next(iter(texts)).source_lang
        for tag, doubts in meaning.misplaced(sources, table, source_lang, keep).items():
            misplaced |= {columns[tag][row]: doubt for row, doubt in doubts.items()}
    return misplaced


def with_doubt(verdict: Verdict, doubt: Doubt | None) -> Verdict:
    return Verdict.of((*verdict.findings, *verdict.doubts, doubt)) if doubt else verdict
