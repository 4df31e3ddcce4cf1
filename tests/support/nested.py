"""A type with nested fields, and rich-text documents of three editors."""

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
