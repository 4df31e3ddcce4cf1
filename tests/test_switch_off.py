"""The trial that switches rules off one at a time."""

from bench import grounding_rules, unit_rules
from bench.trials.switch_off import Result, Rule, trial
from glossline.text import locales

DIGITS = Rule("other digits", "glossline.text.locales:_OTHER_DIGIT")
COMMAS = Rule("other commas", "glossline.text.locales:_OTHER_COMMA")


def judge(text):
    return "read" if locales.plain(text) == "12" else "missed"


def test_a_rule_is_credited_with_the_cases_that_change_without_it():
    results = trial([DIGITS, COMMAS], ["12", "١٢", "١٣"], judge)
    assert results == [
        Result("other digits", 2, {"missed": 1, "read": -1}),
        Result("other commas", 0, {}),
    ]
    assert judge("١٢") == "read"


def test_every_rule_of_grounding_that_a_trial_names_exists():
    rules = grounding_rules.RULES + unit_rules.RULES
    assert [result.reached or 0 for result in trial(rules, [], str)] == [0] * len(rules)
