import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.errors import Park
from glossline.extraction import excerpts
from glossline.extraction.document import Document
from glossline.extraction.excerpts import Excerpt
from glossline.extraction.prompts import untagged
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.text.tokens import estimate_tokens
from tests.support.extraction import (
    NUMBER,
    STRING,
    STRINGS,
    Script,
    doubts,
    extractor,
    parked,
    record_of,
    subject,
    values,
)
from tests.support.models.long_texts import (
    CONTRACT,
    HEADER,
    INVOICE,
    contract,
    invoice,
    read_like_a_model,
)

INVOICES, CONTRACTS = extractor({}, **INVOICE), extractor({}, **CONTRACT)
FILLER = "The carrier shall keep the goods dry and whole at all times.\n\n" * 4_000
TWO_EXCERPTS = subject(f"Ghent, 12 crates.\n\n{FILLER}{FILLER[:100_000]}\n\nLille, 14 crates.")


class Reader:
    """Answers from the excerpt that it is shown, and is cut off at `max_tokens`."""

    def __init__(self, read=read_like_a_model, window=10**9):
        self.read, self.window, self.requests, self.texts = read, window, [], []

    def __call__(self, request):
        text = untagged(request.messages[0].text)["text"]
        if len(text) > self.window:
            raise Park("too_large", "It does not fit.")
        self.requests.append(request)
        self.texts.append(text)
        answer = self.read(text, request.schema)
        if estimate_tokens(json.dumps(answer, separators=(",", ":"))) > request.max_tokens:
            return Answer(None, StopReason.CUT_OFF, "reader", Usage())
        return Answer(answer, StopReason.COMPLETE, "reader", Usage())


def test_a_long_table_comes_back_whole_with_its_header_in_every_excerpt():
    (text, expected), model = invoice(700), Reader()
    row = INVOICES.extract(subject(text), model)
    assert (values(row), doubts(row), row.repaired) == (expected, {}, False)
    assert len(model.texts) == len(INVOICES.estimate(subject(text))) > 3
    assert all(shown.startswith(f"Supplier: Tarn Joinery\n{HEADER}") for shown in model.texts)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("code,note,amount\n", "K-{0},Sold as seen.,1.{0}\n"),
        ("code;amount;note\n", "K-{0};1,{0};Sold as seen.\n"),
        ("In millions\nregion\t2026\t2027\n", "North\t{0}\t7\n"),
        ("Spare parts:\n\n", "- Hinge no. {0}\r\n\r\n"),
    ],
)
def test_tables_of_other_layouts_are_cut_between_rows_under_their_header(header, row):
    rows = [row.format(number) for number in range(10, 610)]
    whole = Excerpt.whole(Document({"text": header + "".join(rows)}, (), ("en",)))
    shown = [excerpt.document.texts["text"] for excerpt in whole.split(item_tokens=20)]
    assert len(shown) > 2
    assert "".join(text.removeprefix(header) for text in shown) == "".join(rows)
    assert all(text.startswith(header) for text in shown)


def test_a_doubt_from_a_later_excerpt_names_the_item_by_its_place_in_the_whole_list():
    def renaming(text, schema):
        answer = read_like_a_model(text, schema)
        for item in answer["items"]:
            item["name"] = "Walnut Sideboard" if item["code"] == "K-70140" else item["name"]
        return answer

    row = INVOICES.extract(subject(invoice(150)[0]), Reader(renaming))
    (doubt,) = row.values["items"].notes["doubts"]
    assert doubt["message"].startswith("items[140].name: ")


def test_an_excerpt_of_which_the_model_lists_only_the_start_gives_a_doubt():
    def tiring(text, schema):
        answer = read_like_a_model(text, schema)
        return answer | {"items": answer["items"][:8]}

    row = extractor({}, schema=INVOICE["schema"]).extract(subject(invoice(200)[0]), Reader(tiring))
    assert list(doubts(row)) == ["items"]


def test_equal_rows_of_a_table_stay_apart():
    text = f"Supplier: Tarn\n{HEADER}" + "| K-1 | Felt pad | 2.50 |\n" * 500 + "Total: 1250.00"
    assert len(values(INVOICES.extract(subject(text), Reader()))["items"]) == 500


def test_a_long_contract_is_merged_and_a_party_named_twice_is_one():
    (text, expected), model = contract(400_000), Reader()
    row = CONTRACTS.extract(subject(text), model)
    assert (values(row), doubts(row), len(model.requests)) == (expected, {}, 2)
    assert "".join(model.texts) == text


def test_a_fault_in_one_row_costs_the_repair_of_one_excerpt():
    def misread_once(text, schema):
        answer = read_like_a_model(text, schema)
        if "K-70400" in text and model.texts.count(text) == 1:
            answer["items"][5]["amount"] = 7777.77
        return answer

    (text, expected), model = invoice(700), Reader(misread_once)
    assert values(INVOICES.extract(subject(text), model)) == expected
    assert sum(request.repair for request in model.requests) == 1


def test_a_sum_is_checked_on_the_merged_row():
    text = invoice(400)[0].rpartition("Total")[0] + "Total: 77.00"
    assert {f.code for f in parked(INVOICES, subject(text), Reader()).findings} == {"cross_field"}


def test_a_required_field_that_no_excerpt_gives_is_asked_for_once_more():
    model = Reader()
    park = parked(INVOICES, subject(invoice(400)[0].rpartition("Total")[0]), model)
    assert [finding.field for finding in park.findings] == ["total"]
    assert sum(request.repair for request in model.requests) == 1


def test_excerpts_that_disagree_give_a_doubt_and_no_further_call():
    model = Script({"city": "Ghent", "crates": 12}, {"city": "Lille", "crates": None})
    extraction = extractor({"city": STRING, "crates": NUMBER})
    row = extraction.extract(TWO_EXCERPTS, model)
    assert (values(row), doubts(row)) == ({"city": "Ghent", "crates": 12}, {"city": ["conflict"]})
    assert '"Ghent" and "Lille"' in row.values["city"].notes["doubts"][0]["message"]
    assert len(model.requests) == 2


@pytest.mark.parametrize(("first", "doubted"), [(14, {}), (77, {"crates": ["conflict"]})])
def test_a_value_that_one_excerpt_states_outweighs_one_that_another_does_not(first, doubted):
    model = Script({"crates": first}, {"crates": 14})
    row = extractor({"crates": NUMBER}).extract(TWO_EXCERPTS, model)
    assert (values(row), doubts(row), len(model.requests)) == ({"crates": 14}, doubted, 2)


def test_a_value_that_no_excerpt_states_fails_the_row():
    park = parked(extractor({"crates": NUMBER}), TWO_EXCERPTS, Script({"crates": 77}))
    assert [finding.code for finding in park.findings] == ["ungrounded"]


def test_an_item_that_spans_excerpts_is_one_item_with_its_lists_joined():
    loads = {"type": "array", "items": record_of(who=STRING, crates={"items": NUMBER})}
    model = Script(*({"loads": [{"who": "carrier", "crates": [n]}]} for n in (12, 14)))
    row = extractor({"loads": loads}).extract(TWO_EXCERPTS, model)
    assert values(row) == {"loads": [{"who": "carrier", "crates": [12, 14]}]}


def test_a_merged_list_keeps_within_max_items_and_says_so():
    model = Script({"cities": ["Ghent"]}, {"cities": ["Lille"]})
    row = extractor({"cities": STRINGS | {"maxItems": 1}}).extract(TWO_EXCERPTS, model)
    assert (values(row), doubts(row)) == ({"cities": ["Ghent"]}, {"cities": ["too_many_items"]})


def test_evidence_from_a_later_excerpt_counts_into_the_whole_text():
    def quoting(text, schema):
        answer = read_like_a_model(text, schema)
        for item in answer["items"]:
            item["quotes"] = {"amount": "{code} | {name} | {amount:.2f}".format(**item)}
        total = answer["total"]
        return answer | {"quotes": {"total": f"Total: {total:.2f}" if total else ""}}

    evidence = {"grounding": "evidence"}
    extraction = extractor({}, **INVOICE, fields={"items.amount": evidence, "total": evidence})
    text = invoice(150)[0]
    row = extraction.extract(subject(text), Reader(quoting))
    last, total = row.values["items"].notes["evidence_at"]["items[149].amount"], row.values["total"]
    assert text[last["start"] : last["end"]] == last["quote"]
    assert last["quote"].startswith("K-70149")
    assert text[total.notes["evidence"]["start"] :].startswith("Total")


def test_a_list_in_prose_that_is_cut_off_is_read_again_in_excerpts():
    def read(text, schema):
        return {"paid": [{"amount": int(word)} for word in text.split() if word.isdigit()]}

    amounts = [3_000 + number % 700 for number in range(1_500)]
    text = " ".join(f"Then she paid {amount} more." for amount in amounts)
    extraction = extractor({"paid": {"type": "array", "items": record_of(amount=NUMBER)}})
    row = extraction.extract(subject(text), Reader(read))
    assert [item["amount"] for item in values(row)["paid"]] == amounts


def test_a_model_with_a_small_window_gets_smaller_excerpts():
    text, expected = contract(60_000)
    assert values(CONTRACTS.extract(subject(text), Reader(window=20_000))) == expected


@pytest.mark.parametrize(
    "text", ["Go", invoice(2_000)[0], FILLER * 2], ids=["short", "table", "prose"]
)
def test_a_model_that_is_always_cut_off_gets_at_most_five_times_the_first_calls_tokens(text):
    model = Script(StopReason.CUT_OFF)
    assert parked(INVOICES, subject(text), model).findings[0].code == "cut_off"
    assert sum(r.max_tokens for r in model.requests) <= 5 * model.requests[0].max_tokens


@given(
    st.lists(st.sampled_from([StopReason.CUT_OFF, StopReason.UNREADABLE, {"x": [77]}]), min_size=1)
)
def test_no_run_of_bad_answers_gets_more_than_ten_times_the_first_calls_tokens(answers):
    model = Script(*answers)
    parked(extractor({"x": {"type": "array", "items": NUMBER}}), subject("Nothing"), model)
    assert sum(r.max_tokens for r in model.requests) <= 10 * model.requests[0].max_tokens


def test_a_text_of_too_many_lines_is_refused_before_any_call(monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_LINES", 100)
    assert parked(INVOICES, subject("a\n" * 101), Script()).code == "too_large"


BLOCKS = st.sampled_from(
    [
        "Word. ",
        "x" * 2_500,
        "\n",
        "\r\n\r\n",
        "名前。",
        "a | b\n",
        "a | 1\n" * 25,
        "- item 2\n" * 25,
    ]
)


@settings(max_examples=60)
@given(st.lists(st.lists(BLOCKS, min_size=1, max_size=9).map("".join), min_size=1, max_size=2))
def test_excerpts_hold_every_character_once_and_their_offsets_lead_back(texts):
    document = Document({f"f{index}": text for index, text in enumerate(texts)}, (), ("en",))
    pieces = Excerpt.whole(document).split(item_tokens=300, text_tokens=200)
    assert "".join(line.text for piece in pieces for line in piece.lines) == "".join(texts)
    for piece in pieces:
        for field, shown in piece.document.texts.items():
            for start in (0, len(shown) - 1):
                found = piece.located({"field": field, "start": start, "end": start + 1})
                assert document.texts[field][found["start"] : found["end"]] == shown[start]
