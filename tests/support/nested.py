"""A type with nested fields, and rich-text documents of five editors."""

from tests.support.stack import SETTINGS

FIELDS = {
    "title": None,
    "seo.title": None,
    "steps[]": None,
    "sizes[].label": None,
    "variants[].name": {"key": "sku"},
    "body..text": None,
}


def settings(fields=FIELDS, **more):
    translate = {"fields": fields, "languages": ["de", "fr"]}
    return {**SETTINGS, "types": {"label": {"translate": translate, **more}}}


def dish(id="1", **fields):
    return {"type": "label", "id": id, "fields": fields}


def prosemirror(href="https://example.com/care"):
    def run(text, *marks):
        return {"type": "text", "text": text, **({"marks": list(marks)} if marks else {})}

    sentence = [
        run("Wash it "),
        run("by hand", {"type": "bold"}),
        {"type": "hardBreak"},
        run("and read "),
        run("our guide", {"type": "link", "attrs": {"href": href}}),
        run(" if 1 < 2 & more."),
    ]
    return {
        "type": "doc",
        "content": [
            {"type": "paragraph", "content": sentence},
            {"type": "heading", "attrs": {"level": 2}, "content": [run("Good to know")]},
            {"type": "codeBlock", "content": [run("print the label")]},
            {"type": "paragraph"},
        ],
    }


def lexical():
    def run(text, format=0, type="text"):
        return {"type": type, "text": text, "format": format, "mode": "normal", "version": 1}

    link = {"type": "link", "url": "https://example.com", "children": [run("our guide")]}
    sentence = [run("Wash it ", 1), run("and read "), link, run("#wool", type="hashtag")]
    return {"root": {"type": "root", "children": [{"type": "paragraph", "children": sentence}]}}


def slate():
    link = {"type": "link", "url": "https://example.com", "children": [{"text": "our guide"}]}
    sentence = [{"text": "Wash it", "bold": True}, {"text": " and read "}, link, {"text": ""}]
    return [{"type": "paragraph", "children": sentence}]


def contentful():
    def run(text, *marks):
        return {
            "nodeType": "text",
            "value": text,
            "marks": [{"type": m} for m in marks],
            "data": {},
        }

    def node(kind, *content, **data):
        return {"nodeType": kind, "data": data, "content": list(content)}

    target = {"sys": {"id": "pump-7", "type": "Link", "linkType": "Entry"}}
    warning = [run("The pump is "), run("not", "bold"), run(" for drinking water.")]
    advice = [
        run("Read "),
        node("hyperlink", run("our guide"), uri="https://example.com"),
        run(" and type "),
        run("start", "code"),
        run(" on the "),
        node("embedded-entry-inline", target=target),
        run(""),
    ]
    return node(
        "document",
        node("heading-2", run("Good to know")),
        node("paragraph", *warning),
        node("embedded-entry-block", target=target),
        node("unordered-list", node("list-item", node("paragraph", *advice))),
    )


def portable_text():
    def span(key, text, *marks):
        return {"_type": "span", "_key": key, "text": text, "marks": list(marks)}

    def block(key, *children, definitions=()):
        return {"_type": "block", "_key": key, "children": [*children], "markDefs": [*definitions]}

    warning = [
        span("a", "The pump is "),
        span("b", "not", "strong"),
        span("c", " for drinking water."),
    ]
    advice = [
        span("d", "Read "),
        span("e", "our guide", "link1"),
        span("f", " and type "),
        span("g", "start", "code"),
        span("h", " on the "),
        {"_type": "mention", "_key": "i", "text": "Pump 7"},
    ]
    link = {"_type": "link", "_key": "link1", "href": "https://example.com"}
    return [
        block("b1", span("j", "Good to know")),
        block("b2", *warning),
        {"_type": "image", "_key": "b3", "asset": {"_type": "reference", "_ref": "image-7"}},
        block("b4", *advice, definitions=[link]),
    ]
