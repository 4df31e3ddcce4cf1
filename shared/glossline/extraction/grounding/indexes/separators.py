"""Whether the comma in `1,250` is a decimal sign or groups thousands. CLDR says, by language."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, lru_cache

from babel import Locale, localedata
from babel.numbers import get_decimal_symbol, get_group_symbol

from glossline.extraction.grounding.indexes.quantities import Quantities, Quantity
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused
from glossline.extraction.schema.values import shown
from glossline.text.languages import parse_language
from glossline.text.locales import locale_of

_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}(?![.,]?[0-9])")
_OTHER_SIGN = {",": ".", ".": ","}
# In `2,400.50` the comma groups thousands. In `3.5` the point is probably a decimal sign.
_GROUPING = re.compile(r"[0-9]([.,])[0-9]{3}[.,][0-9]")
_FRACTION = re.compile(r"(?<![0-9.,])[0-9]+([.,])[0-9]{1,2}(?![.,]?[0-9]|\.)")


class Separators:
    """How one text's decimal sign is to be read."""

    def __init__(self, text: str, languages: tuple[str, ...], *, is_assumed: bool) -> None:
        """Work out the decimal sign from the record's language, or else the configured locale.

        Those are the first and last of `languages`. `is_assumed` means the first is only a default.
        """
        of_record, configured = languages[0], languages[-1]
        # A configured locale is declared, and names the region that a bare language lacks.
        language = parse_language(of_record)
        configured_fits = is_assumed or language.code == parse_language(configured).code
        self._tag = configured if configured_fits and not language.region else of_record
        self._is_declared = not is_assumed or len(languages) > 1
        self._sign = get_decimal_symbol(locale_of(self._tag))
        self._text = text
        is_in_cldr = locale_of(self._tag).language == parse_language(self._tag).code
        # The numbers were read in the record's language, so another sign would find no reading.
        was_read_with_it = self._sign == get_decimal_symbol(locale_of(of_record))
        text_groups_with_it = self._sign in _GROUPING.findall(text)
        self._applies = is_in_cldr and was_read_with_it and not text_groups_with_it

    def settled(self, quantities: Quantities) -> Quantities:
        """The quantities, with wrong-sign readings marked as unlikely: 1250 for German `1,250`."""
        if not self._applies:
            return quantities
        return Quantities(list(map(self._with_misreadings, quantities.all)))

    def check(self, value: Decimal, quantities: Quantities) -> Outcome:
        """Object to 1250 if the text has it only as `1,250`, in a language where that is 1.25."""
        places = quantities.written_as(value)
        is_always_misread = all(value in self._misreadings(place) for place in places)
        if not (self._applies and places and is_always_misread):
            return None
        written = shown(self._text[places[0].start : places[0].end])
        language = locale_of(self._tag).english_name
        problem = (
            f"the text says {written}, and in {language} {shown(self._sign)} is a decimal sign"
        )
        # Scales print `1,000 kg`, but whoever writes `10,000 users` does not mean ten.
        is_round_count = value % 1000 == 0 and not places[0].units
        is_proved = self._is_proved and not is_round_count
        return Refused(problem) if is_proved else Doubted(problem, "scale")

    @cached_property
    def _is_proved(self) -> bool:
        """Whether the language is declared, and neither it nor the text leaves any doubt."""
        is_mixed = _OTHER_SIGN.get(self._sign) in _FRACTION.findall(self._text)
        return self._is_declared and not is_mixed and not _groups_with(self._tag, self._sign)

    def _with_misreadings(self, quantity: Quantity) -> Quantity:
        misread = self._misreadings(quantity)
        return replace(quantity, unlikely=(*quantity.unlikely, *misread)) if misread else quantity

    def _misreadings(self, quantity: Quantity) -> list[Decimal]:
        """The readings that mistake the decimal sign: 1250 for German `1,250`."""
        digits = _TWO_WAYS.match(self._text, quantity.start)
        if not digits or self._sign not in digits[0]:
            return []
        # Whatever their language, people who write `10.000` seldom mean ten.
        if digits[0].endswith("000") and not self._is_proved:
            return []
        return [value for value in quantity.values if value / 1000 in quantity.values]


@lru_cache(maxsize=256)
def _groups_with(tag: str, sign: str) -> bool:
    """Whether the tag names no region, and some region groups thousands with the sign.

    For example, bare `es` may mean Mexico, which groups with `,`.
    """
    locale = locale_of(tag)
    if locale.territory:
        return False
    prefix = f"{locale.language}_"
    regional = (name for name in localedata.locale_identifiers() if name.startswith(prefix))
    return any(get_group_symbol(Locale.parse(name)) == sign for name in sorted(regional))
