import pytest
from pydantic import ValidationError

from tests.support.models.translating import options


@pytest.mark.parametrize(
    "settings",
    [
        {"tone": {"german": "Use du."}},
        {"glossary": {" ": {"de": "Korb"}}},
        {"glossary": {"basket": {"de": ""}}},
        {"do_not_translate": [""]},
    ],
)
def test_a_setting_that_could_never_apply_is_refused_by_name(settings):
    with pytest.raises(ValidationError, match=next(iter(settings))):
        options(**settings)
