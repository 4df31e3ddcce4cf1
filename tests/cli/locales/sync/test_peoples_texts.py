"""Whatever happens to a source and its translation, a person's text stays in the file."""

import json
import random
import re
from itertools import count
from xml.etree import ElementTree

import pytest
import yaml

from glossline_cli.locales.sync import writing


def android(texts):
    def resource(key, value):
        if isinstance(value, str):
            return f'  <string name="{key}">{value}</string>\n'
        items = "".join(f"    <item>{item}</item>\n" for item in value)
        return f'  <string-array name="{key}">\n{items}  </string-array>\n'

    return f"<resources>\n{''.join(resource(*pair) for pair in texts.items())}</resources>\n"


def read_android(text):
    return {
        e.get("name"): e.text or "" if e.tag == "string" else [item.text or "" for item in e]
        for e in ElementTree.fromstring(text)
    }


def lines(pattern):
    return lambda texts: "".join(pattern.format(*pair) for pair in texts.items())


def pairs(pattern):
    return lambda text: dict(re.findall(pattern, text))


def xliff(texts):
    unit = '<trans-unit id="{0}"><source>{0}</source><target>{1}</target></trans-unit>\n'
    return f'<xliff version="1.2"><file><body>\n{lines(unit)(texts)}</body></file></xliff>\n'


# The source's and the target's path, a writer, a reader, and how deep lists may be.
FORMATS = {
    "json": ("en.json", "de.json", json.dumps, json.loads, 3),
    "yaml": ("en.yml", "de.yml", yaml.safe_dump, yaml.safe_load, 3),
    "yaml in brackets": ("en.yml", "de.yml", json.dumps, yaml.safe_load, 3),
    "android": ("values/s.xml", "values-de/s.xml", android, read_android, 1),
    "arb": ("app_en.arb", "app_de.arb", json.dumps, json.loads, 0),
    "properties": ("a.properties", "a_de.properties", lines("{}={}\n"), pairs(r"(\w+)=(.*)"), 0),
    "strings": (
        "en.lproj/a.strings",
        "de.lproj/a.strings",
        lines('"{}" = "{}";\n'),
        pairs(r'"(\w+)" = "(.*)";'),
        0,
    ),
    "gettext": (
        "en.po",
        "de.po",
        lines('msgid "{}"\nmsgstr "{}"\n\n'),
        pairs(r'msgid "(\w+)"\nmsgstr "(.*)"'),
        0,
    ),
    "xliff": ("a.en.xlf", "a.de.xlf", xliff, pairs(r'id="(\w+)".*<target[^>]*>(.*)</target>'), 0),
}
WITH_LISTS = [name for name, row in FORMATS.items() if row[-1]]


class Files:
    def __init__(self, project, name):
        self.project = project
        self.source, self.target, self.dump, self.load, self.depth = FORMATS[name]

    def write(self, source=None, target=None):
        for path, texts in ((self.source, source), (self.target, target)):
            if texts is not None:
                self.project.write(path, self.dump(texts))

    def fill(self, failing=lambda entry: False):
        planned = self.project.plan(self.source, "de")
        planned.apply(self.project.answers(planned, failing=failing))
        return planned

    def read(self):
        return self.load(self.project.text(self.target))


class Editor:
    """Random edits. Each text that it writes is new, but for a few that it repeats."""

    def __init__(self, seed, depth):
        self.random, self.depth, self.numbers = random.Random(seed), depth, count()

    def value(self, word, depth):
        kind = self.random.random()
        if depth and (kind < 0.15 or (depth == self.depth and kind < 0.7)):
            return [self.value(word, depth - 1) for _ in range(self.random.randint(1, 4))]
        if depth and depth < self.depth and kind < 0.4:
            return {name: self.value(word, depth - 1) for name in ("title", "body")}
        return f"{word} {0 if kind > 0.9 else next(self.numbers)}."

    def translate(self, text):
        return self.random.choice([f"Mine{text[1]}", ""])

    def fails(self, entry):
        return self.random.random() < 0.15

    def edit(self, node, word, depth):
        keys = list(node) if isinstance(node, dict) else range(len(node))
        key, action = self.random.choice(keys), self.random.randrange(5)
        if node[key] and isinstance(node[key], list | dict) and self.random.random() < 0.8:
            self.edit(node[key], word, depth - 1)
        elif action == 0 and len(node) > 1:
            del node[key]
        elif action < 3:
            value = node.pop(key) if action == 1 else self.value(word, depth)
            if isinstance(node, list):
                node.insert(self.random.randint(0, len(node)), value)
            else:
                node[f"k{next(self.numbers)}"] = value
        else:
            node[key] = "" if action == 3 and word == "Mine" else self.value(word, 0)


def set_aside(project):
    [stamps] = project.json("glossline.lock").values()
    return sorted(line.split(" ", 4)[4] for key, line in stamps.items() if "(set aside)" in key)


def peoples(texts):
    return sorted(re.findall(r"Mine \d+", json.dumps(texts)))


@pytest.mark.parametrize("name", FORMATS)
def test_no_edit_of_source_or_target_loses_a_persons_text(project, name, monkeypatch, tmp_path):
    files = Files(project, name)
    for seed in range(25 if files.depth else 6):
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        editor = Editor(seed, files.depth)
        source = {key: editor.value("Text", files.depth) for key in "abc"}
        files.write(
            source, json.loads(re.sub(r"Text( \d+\.)", editor.translate, json.dumps(source)))
        )
        files.fill()
        for _ in range(5):
            target = files.read()
            for _ in range(editor.random.randint(0, 3)):
                editor.edit(source, "Text", files.depth)
            for _ in range(editor.random.choice([0, 0, 1, 2])):
                editor.edit(target, "Mine", files.depth)
            files.write(source, target)
            files.fill(failing=editor.fails)
            after = peoples(project.text(files.target) + project.text("glossline.lock"))
            assert set(after) >= set(peoples(target)), seed
            assert "null" not in json.dumps(files.read()), seed
        files.fill()
        settled = project.text(files.target)
        files.fill()
        assert project.text(files.target) == settled, seed


@pytest.mark.parametrize("name", WITH_LISTS)
@pytest.mark.parametrize(
    ("source", "edited", "german", "kept"),  # With no German, the list is unsettled.
    [
        ("X A B C", None, "de:X a de:B c", ""),
        ("C B A", None, "c de:B a", ""),
        ("A C", None, "a c", ""),
        ("B C", None, "de:B c", "a"),
        ("X A B C2", None, "de:X a de:B de:C2", "c"),
        ("A2 B2 C", None, "de:A2 de:B2 c", "a"),
        ("X A B C", "a2 de:B c", "de:X a2 de:B c", ""),
        ("X A B C", "x a de:B c", "x a de:B c", ""),
        ("X A B C", "x a2 b2 c2", "x a2 b2 c2", ""),
        ("B C", "de:B c", "de:B c", ""),
        ("A C", "a b c", "a c", "b"),
        ("A B C", "c a de:B", "c a de:B", ""),
        ("A B C", "a c", "a de:B c", ""),
        ("A B C", "a x de:B c", None, ""),
        ("X B C", "x de:B c", None, ""),
        ("C B A", "x de:B y", None, ""),
        ("X Y A B C", "x a2 de:B c", None, ""),
    ],
)
def test_a_list_follows_its_source(project, name, source, edited, german, kept):
    files = Files(project, name)
    files.write({"steps": ["A", "B", "C"]}, {"steps": ["a", "", "c"]})
    files.fill()
    files.write({"steps": source.split()}, edited and {"steps": edited.split()})
    for _ in range(2):
        planned = files.fill()
        assert files.read() == {"steps": (german or edited).split()}
        assert (set_aside(project), bool(planned.problems)) == (kept.split(), german is None)


@pytest.mark.parametrize("name", WITH_LISTS)
def test_a_leftover_translates_no_new_item_and_returns_with_its_source(project, name):
    files = Files(project, name)
    files.write({"steps": ["A", "B"]}, {"steps": ["a", "b"]})
    for source, german in [
        ("A B", "a b"),
        ("B", "b"),
        ("B X", "b de:X"),
        ("A X B", "a de:X b"),
    ]:
        files.write({"steps": source.split()})
        planned = files.fill()
        assert files.read() == {"steps": german.split()}
    assert (planned.stale, set_aside(project)) == ([], [])


@pytest.mark.parametrize("name", ["json", "yaml"])
def test_items_move_whole_and_lists_inside_them_follow_too(project, name):
    files = Files(project, name)
    files.write(
        {"plans": [{"name": "A", "price": 1, "has": ["P", "Q"]}, 7]},
        {"plans": [{"name": "a", "price": 2, "has": ["p", "q"], "own": "z"}, 7]},
    )
    files.fill()
    files.write({"plans": [8, {"name": "X", "price": 5}, {"name": "A", "has": ["Q", "P"]}, 7]})
    files.fill()
    moved = {"name": "a", "price": 2, "has": ["q", "p"], "own": "z"}
    assert files.read() == {"plans": [8, {"name": "de:X", "price": 5}, moved, 7]}


def test_comments_and_blocks_move_with_their_yaml_items(project):
    first, second = "  - a # short\n", "  # long\n  - |\n    b\n    b\n"
    project.write("en.yml", "en:\n  steps: [A, B]\n")
    project.write("de.yml", f"de:\n  steps:\n{first}{second}  # the end\n")
    project.fill("en.yml", "de")
    project.write("en.yml", "en:\n  steps: [B, {x: X, y: Y}, A]\n")
    project.fill("en.yml", "de")
    new = "  - x: de:X\n    y: de:Y\n"
    assert project.text("de.yml") == f"de:\n  steps:\n{second}{new}{first}  # the end\n"


def test_a_run_that_dies_before_it_confirms_the_lock_moves_nothing_twice(project, monkeypatch):
    files = Files(project, "json")
    files.write({"steps": ["A", "B"]}, {"steps": ["a", "b"]})
    files.fill()
    files.write({"steps": ["X", "A", "B"]})
    updates = [writing.update_lock, lambda *_: 1 / 0]  # The second would confirm the stamps.
    with monkeypatch.context() as patch:
        patch.setattr(writing, "update_lock", lambda *given: updates.pop(0)(*given))
        with pytest.raises(ZeroDivisionError):
            files.fill()
    files.write({"steps": ["X2", "A", "B"]})
    files.fill()
    assert files.read() == {"steps": ["de:X2", "a", "b"]}
