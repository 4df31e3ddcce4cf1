"""A search's hit is marked as the text spells it, and is in view."""

import pytest

from tests.support.browser import PHONE, keys
from tests.support.stack import job, label

pytestmark = pytest.mark.browser

FILLER = "Every guest may use the garden. " * 12
HITS_IN_VIEW = """() => [...(CSS.highlights.get("found") ?? [])].filter((hit) => {
    const { x, y, height } = hit.getClientRects()[0] ?? {};
    const there = height && document.elementFromPoint(x + 2, y + height / 2);
    return there && there === hit.startContainer.parentElement;
}).map(String)"""


def sees_hits(page, *hits):
    page.wait_for_function(
        f"(hits) => hits.every((hit) => ({HITS_IN_VIEW})().includes(hit))", arg=hits
    )


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    keys(page, "Enter")


@pytest.mark.parametrize(
    ("typed", "written", "screen"),
    [("Don't", "Don’t", {}), ("еще", "Ещё", PHONE), ("«grosse tür»", "Große  Tür", {})],
)
def test_a_hit_deep_in_a_long_text_is_shown_in_each_list(stack, visit, typed, written, screen):
    paragraphs = [f"{number}. {FILLER}" for number in range(30)]
    paragraphs[24] += f"🥖 {written} {FILLER}"
    stack.fill(label("\n\n".join(paragraphs), languages=["de"]))

    page = visit("queue?type=label&language=de", bypass_csp=True, **screen)
    search(page, typed)
    sees_hits(page, written)

    page = visit("records?type=label", bypass_csp=True, **screen)
    search(page, typed)
    sees_hits(page, written)

    keys(page, "o")
    page.wait_for_url("**/record?*")
    sees_hits(page, written)


@pytest.mark.parametrize("path", ["records?type=job", "queue?type=job&language=fields"])
def test_words_from_two_fields_are_both_marked(stack, visit, path):
    stack.fill(job(title="Night baker", description="We use sourdough."))

    page = visit(f"{path}&search=sourdough+night", bypass_csp=True)

    sees_hits(page, "Night", "sourdough")
