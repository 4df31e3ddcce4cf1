"""Flask's test client, used as the page's script uses the server."""

import json
from html.parser import HTMLParser
from urllib.parse import urlencode
from xml.etree.ElementTree import TreeBuilder

SECRET = "s3cret"
_VOID = {"img", "input", "link", "meta"}


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, {name: value or "" for name, value in attrs})
        if tag in _VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        if self.cdata_elem != "style":
            self.tree.data(data)


def parsed(html):
    parser = _Parser()
    parser.feed(html)
    return parser.tree.close()


def words(element):
    return " ".join("".join(element.itertext()).split())


class Page:
    def __init__(self, http, response):
        self._http, self.status = http, response.status_code
        self.root = parsed(response.text)
        self.text = words(self.root)

    def all(self, path):
        return self.root.findall(f".//{path}")

    def cell(self, name):
        [cell] = [cell for cell in self.all("article") if cell.get("aria-label") == name]
        return cell

    def follow(self, text):
        [link] = [link for link in self.all("a") if words(link) == text]
        return Page(self._http, self._http.get(link.get("href")))

    def press(self, text):
        [button] = [button for button in self.all("button") if words(button) == text]
        return self._http.post(button.get("data-post")).json

    def change(self, name, action, dry_run=False, **more):
        key = json.loads(self.cell(name).find("div").get("data-key"))
        body = {**key, "changes": [{**key, "action": action, **more}], "dry_run": dry_run}
        reply = self._http.post(f"/{SECRET}/changes", json=body).json
        return reply["results"][0] if "results" in reply else {"problems": [reply["problem"]]}

    def save(self, name, *typed, dry_run=False):
        if " in " in name:
            return self.change(name, "correct", dry_run, typed_paragraphs=[["", *typed]])
        return self.change(name, "correct", dry_run, form={"typed": typed})


class Browser:
    def __init__(self, app):
        self.http = app.test_client()

    def open(self, path="", **query):
        return Page(self.http, self.http.get(f"/{SECRET}/{path}?{urlencode(query)}"))

    def record(self, type="label", id="1"):
        return self.open("record", type=type, id=id)
