"""A language's plural forms, and the source text that each one translates."""

import gettext
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from glossline.text.languages import PLURAL_CATEGORIES
from glossline.text.locales import locale_of

# The numbers that forms are sampled with. Millions have a form of their own in French and Spanish.
WHOLE = (*range(1, 201), 1000, 1_000_000, 2_000_000, 0)
FRACTIONS = (Decimal("1.5"), Decimal("0.1"), Decimal("2.5"))
MAX_FORMS = 10

# {{name}}, {name}, %{name}, <%= name %>, Apple's %arg, and printf's %s, %1$d or %(name)s.
PLACEHOLDER = re.compile(
    r"\{\{[^{}]*\}\}|%?\{[^{}]*\}|<%=[^<>%]*%>|%%|%arg"
    r"|%(?:\([^()]*\)|[0-9]+\$)?(?:,(?=[0-9.]*[df]\b))?[-+#0'.0-9]*(?:ll?|hh?|[zjt])?[a-zA-Z@]"
)
# A placeholder that is named like a number: {count}, %(total)d.
COUNT_NAME = re.compile(r"[({]\s*(?:count|counter|n|num|number|amount|total)\s*[,:!)}]")


@dataclass(frozen=True, slots=True)
class PluralForm:
    category: str
    numbers: tuple[int, ...]  # a sample; empty for a form that only fractions take
    ordinal: bool = False

    @property
    def is_single(self) -> bool:
        return len(self.numbers) == 1

    @property
    def is_singular(self) -> bool:
        """In Japanese, 1 takes `other`, which is no singular."""
        return self.category != "other" and 1 in self.numbers


@dataclass(frozen=True, slots=True)
class Plural:
    """One plural form of the target language, with the source's texts for it."""

    form: PluralForm
    nearest: str  # what the source says for the same numbers
    general: str  # the source's `other` form
    counted_by: re.Pattern[str] | None = None  # where the format fixes the number's placeholder

    @property
    def source(self) -> str:
        """The text to translate. "One file" will not do for a form that also means 21 files."""
        keeps_number = placeholders(self.nearest) >= placeholders(self.general)
        return self.nearest if self.form.is_single or keeps_number else self.general

    @property
    def instruction(self) -> str:
        form = self.form
        name = f'{"Ordinal" if form.ordinal else "Plural"} form "{form.category}"'
        if form.is_single:
            return f"{name}, used only when the number is {form.numbers[0]}."
        # The first three numbers, the last, and one over 20, where many languages repeat.
        over_twenty = [number for number in form.numbers if number > 20]
        sample = {*form.numbers[:3], *over_twenty[:1], *form.numbers[-1:]}
        if len(form.numbers) > 3:
            sample.discard(2_000_000)
        examples = ", ".join(map(str, sorted(sample))) or "a fraction such as 1.5"
        return (
            f"{name}, used when the number is, for example, {examples}. "
            "Inflect for those numbers, and keep the number's placeholder."
        )

    def source_for(self, target: str) -> str:
        """The source to check `target` against. "One file" may rightly lack the `{count}`."""
        source, used = self.source, placeholders(target)
        if used == placeholders(source):
            return source
        if used == placeholders(self.general):
            return self.general
        if not self.form.is_single:
            return source
        for spelled_out in self._number_placeholders() - used:  # Cut it, and one space.
            pattern = re.escape(spelled_out)
            source = re.sub(f"^{pattern} | ?{pattern}", "", source)
        return source

    def _number_placeholders(self) -> set[str]:
        """The placeholders that show the number which chooses the form."""
        shown = placeholders(self.general)
        if self.counted_by:
            return set(filter(self.counted_by.match, shown))
        # gettext does not say which placeholder is the number, so take the likeliest single one.
        guesses = (
            shown - placeholders(self.nearest),
            set(filter(COUNT_NAME.search, shown)),
            {name for name in shown if name.endswith(("d", "i", "u"))},
            shown,
        )
        return next((guess for guess in guesses if len(guess) == 1), set())


def placeholders(text: str) -> set[str]:
    return set(PLACEHOLDER.findall(text)) - {"%%"}


def category_of(language: str, *, ordinal: bool = False) -> Callable[[int | Decimal], str]:
    """The function that gives a number's plural category in this language."""
    locale = locale_of(language)
    return locale.ordinal_form if ordinal else locale.plural_form


@lru_cache(maxsize=1024)
def cldr_forms(language: str, *, ordinal: bool = False) -> tuple[PluralForm, ...]:
    """The language's forms in CLDR's order, each with its numbers: `one` and `other` in English."""
    rule = category_of(language, ordinal=ordinal)
    numbers: tuple[int | Decimal, ...] = WHOLE if ordinal else (*WHOLE, *FRACTIONS)
    used = {"other", *map(rule, numbers)}
    return tuple(
        PluralForm(category, tuple(n for n in WHOLE if rule(n) == category), ordinal)
        for category in PLURAL_CATEGORIES
        if category in used
    )


def plurals_for(
    texts: Mapping[str, str],
    source_language: str,
    language: str,
    *,
    with_zero: bool = True,
    ordinal: bool = False,
    counted_by: re.Pattern[str] | None = None,
) -> list[Plural]:
    """Each form that `language` needs, given the source's text for each CLDR category.

    `with_zero`: the platform shows a `zero` form for 0 in every language, as all but Android do.
    """
    general = texts.get("other") or next(reversed(list(texts.values())), "")
    if not general:
        return []
    zero = texts.get("zero") if with_zero and not ordinal else None
    forms = cldr_forms(language, ordinal=ordinal)
    if zero and forms[0].category != "zero":
        forms = (PluralForm("zero", (0,)), *forms)
    rule, plurals = category_of(source_language, ordinal=ordinal), []
    for form in forms:
        nearest = None  # what the source says for the same numbers
        if form.category == "zero":
            nearest = zero
        elif form.category != "other" and form.numbers:
            nearest = texts.get(rule(form.numbers[0]))
        plurals.append(Plural(form, nearest or general, general, counted_by))
    return plurals


@lru_cache(maxsize=1024)
def gettext_forms(header: str, language: str) -> tuple[PluralForm, ...]:
    """The forms that a Plural-Forms header defines, or a ValueError."""
    match = re.search(r"nplurals\s*=\s*([0-9]+)\s*;\s*plural\s*=\s*([^;]+)", header)
    if not match or not 0 < int(match[1]) <= MAX_FORMS:
        raise ValueError(header)
    form_count, formula = int(match[1]), match[2].strip()
    try:
        indexes = list(map(gettext.c2py(formula), WHOLE))
    except ArithmeticError as error:
        raise ValueError(header) from error
    rule, forms = category_of(language), []
    for index in range(form_count):
        numbers = tuple(n for n, its_form in zip(WHOLE, indexes, strict=True) if its_form == index)
        example = numbers[0] if numbers else FRACTIONS[0]  # No whole number takes it: a fraction.
        takes_every_number = len(numbers) == len(WHOLE)
        forms.append(PluralForm("other" if takes_every_number else rule(example), numbers))
    return tuple(forms)
