"""An editor corrects leaves on the page as any other cell."""

from tests.cli.review.browsing import words
from tests.support.nested import dish, prosemirror, settings, slate

SENTENCE = "body[0].children in German"


def test_a_sentence_is_corrected_as_tagged_text_and_shown_when_set_aside(stack, local):
    stack.deploy(settings())
    stack.fill(dish(body=slate()))
    browser, text = local(), "<g1>Waschen</g1> und <g2>unseren Ratgeber</g2> lesen"
    browser.record().save(SENTENCE, text)
    assert text in words(browser.record().cell(SENTENCE))
    assert stack.texts("body")[0]["children"]["de"][0] == {"text": "Waschen", "bold": True}
    stack.fill(dish(body=[]))
    assert "1 set-aside correction" in browser.record().text


def test_each_leaf_is_shown_once_and_a_sentence_as_tagged_text(stack, local):
    stack.deploy(settings())
    stack.fill(dish(body=prosemirror()))

    page = local().record()

    shown = [cell.get("aria-label") for cell in page.all("article")]
    assert {f"{leaf} in German" for leaf in stack.record()["leaves"]} <= set(shown)
    assert "Wash it <g1>by hand</g1><x2/>" in page.text
    assert "<g1>" in words(page.cell("body.content[0].content in German"))
    assert not page.all("dl[@class='card others']")
