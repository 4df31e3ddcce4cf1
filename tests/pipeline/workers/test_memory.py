from dataclasses import replace

from glossline.errors import Wait
from glossline.pipeline.workers.bundles import pack, unpack
from tests.support.stack import SETTINGS, job, label, with_type


def article(paragraphs=20, edited=None):
    return "\n\n".join(
        f"Paragraph {n} {'now says' if n == edited else 'says'} that the night shift bakes bread "
        "for the morning, and that the ovens must be warm long before the first customer comes."
        for n in range(paragraphs)
    )


def tokens(stack):
    rows = stack.api.call("GET", "/usage")["rows"]
    return sum(row["input_tokens"] + row["output_tokens"] for row in rows)


def sent(stack):
    return [
        request.messages[0].text
        for request in stack.model.requests
        if request.purpose == "translate"
    ]


def test_a_trusted_type_shares_calls_and_asks_for_a_text_once(stack):
    stack.bulk(
        [label(text, id=str(n)) for n, text in enumerate(["Yes", "No", "Yes"])], start_now=True
    )
    stack.drain()
    [asked] = sent(stack)
    assert asked.count("Yes") == 1
    assert stack.texts(id="0") == stack.texts(id="2")


def test_a_hit_makes_no_call_and_keeps_the_name_of_its_model(stack):
    stack.fill(label("Basket"))
    stack.deploy({**SETTINGS, "model": "model-b"})
    stack.fill(label("Basket", id="2"))
    assert stack.model.calls() == 1
    assert stack.record(id="2")["provenance"]["text"]["de"]["model"] == "model-a"
    assert stack.api.call("GET", "/usage")["saved_calls"]["memory"] == 1


def test_an_untrusted_record_shares_nothing_unless_its_whole_input_is_identical(stack):
    bodies = [job("1", summary="Bake"), job("2", summary="Sell"), job("3", summary="Bake")]
    stack.bulk(bodies, start_now=True)
    stack.drain()
    assert sorted('Bake"' in text for text in sent(stack)) == [False, True]
    assert all("Baker" in text for text in sent(stack))


def test_one_text_in_two_contexts_is_translated_twice(stack):
    for id, context in enumerate(["button", "noun"]):
        stack.fill(label("Request", id=str(id), context={"text": context}))
    assert ["button" in text for text in sent(stack)] == [True, False]


def test_texts_that_differ_only_in_a_tag_each_keep_their_own(stack):
    for id in "12":
        stack.fill(label(f'Hi <x id="{id}"/>', id=id))
        assert stack.texts(id=id)["de"].endswith(f'<x id="{id}"/>')


def test_only_a_glossary_entry_that_applies_changes_the_key(stack):
    stack.fill(label("Basket"), label("Help", id="2"))
    stack.deploy(with_type("label", translate={"glossary": {"basket": {"de": "Korb"}}}))
    stack.model.requests.clear()
    stack.fill(label("Basket", id="3"), label("Help", id="4"))
    [asked] = sent(stack)
    assert "Basket" in asked
    assert "Help" not in asked


def test_an_editors_value_outranks_the_models_until_it_is_released(stack):
    stack.fill(label("Basket"))
    models = stack.texts()["de"]
    stack.correct("text", "de", "Korb")
    stack.fill(label("Basket", id="2"))
    assert stack.texts(id="2")["de"] == "Korb"
    stack.fill(label("Basket", id="3", force_update=True))
    assert stack.texts(id="3")["de"] == models
    stack.release("text", "de")
    stack.fill(label("Basket", id="4"))
    assert stack.texts(id="4")["de"] == models


def test_an_editors_value_stays_in_its_record_in_an_untrusted_type(stack):
    stack.fill(job())
    stack.correct("title", "de", "Bäcker", type="job")
    stack.fill(job("2"))
    assert stack.texts("title", "job", "2")["de"] != "Bäcker"


def test_a_hit_passes_the_gate_again(stack):
    stack.fill(label("Gate {door}"))
    memory = stack.services.memory
    held = memory.recall(memory.left_by(stack.stored().key))
    [(key, bundle)] = held.items()
    broken = {name: replace(answer, text="Tor") for name, answer in unpack(bundle).items()}
    memory.remember({key: pack(broken)})
    stack.fill(label("Gate {door}", id="2"))
    assert stack.texts(id="2") == stack.texts()


def test_editing_one_paragraph_of_twenty_costs_at_most_15_percent(stack):
    stack.deploy(
        {**SETTINGS, "types": {"job": {"translate": SETTINGS["types"]["job"]["translate"]}}}
    )
    stack.fill(job(summary=article()))
    first, before = tokens(stack), stack.texts("summary", "job")["de"].split("\n\n")
    stack.fill(job(summary=article(edited=7)))
    after = stack.texts("summary", "job")["de"].split("\n\n")
    assert tokens(stack) - first <= 0.15 * first
    assert [n for n in range(20) if before[n] != after[n]] == [7]


def test_the_segments_of_an_interrupted_long_text_are_paid_for_once(stack):
    stack.model.next(None, Wait("throttled", "slow down"))
    stack.fill(label(article(120)))
    answered = [text for n, text in enumerate(sent(stack)) if n != 1]
    assert len(answered) > 2
    assert sum(text.count("Paragraph ") for text in answered) == 120
    assert stack.record()["status"] == "done"


def test_a_text_with_no_words_needs_no_call(stack):
    stack.fill(label("{count}"))
    assert (stack.texts()["de"], stack.model.calls()) == ("{count}", 0)
