"""Random histories of a project in each format, with runs for any subset of its languages.

Every translation names the source text that it was written for: `de:Text 7.` is the model's,
and `Mine 12 de:Text 7.` is a person's.
"""

import json
import plistlib
import random
import re
from itertools import count
from pathlib import Path

import pytest

from tests.cli.locales.sync.test_peoples_texts import FORMATS

LANGUAGES = ("de", "fr", "it")
SENTENCE = "NSStringLocalizedFormatKey"
PERSONS = re.compile(r"Mine \d+ \w\w:Text \d+\.")


class Keyed:
    """A format with one file for each language."""

    def __init__(self, source, target, dump, load, depth):
        self.source, self.target, self.dump, self.load = source, target, dump, load
        self.has_lists = depth > 0

    def path(self, language):
        return re.sub("(?<![a-z])de", language, self.target) if language else self.source

    def write(self, project, language, texts):
        project.write(self.path(language), self.dump(texts))

    def read(self, project, language):
        return self.load(project.text(self.path(language)))


class StringCatalog(Keyed):
    def write(self, project, language, texts):
        entries = project.json(self.source)["strings"] if Path(self.source).exists() else {}
        for key, entry in entries.items():
            if language is None and key not in texts:
                entry["extractionState"] = "stale"  # as Xcode marks a text that the code has lost
        for key, text in texts.items():
            unit = {"stringUnit": {"state": "translated", "value": text}}
            entries.setdefault(key, {"localizations": {}})["localizations"][language or "en"] = unit
        project.write(self.source, {"sourceLanguage": "en", "strings": entries})

    def read(self, project, language):
        entries = project.json(self.source)["strings"].items()
        units = {key: entry["localizations"].get(language) for key, entry in entries}
        return {key: unit["stringUnit"]["value"] for key, unit in units.items() if unit}


def stringsdict(texts):
    return plistlib.dumps({key: {SENTENCE: text} for key, text in texts.items()}).decode()


def read_stringsdict(text):
    return {key: entry[SENTENCE] for key, entry in plistlib.loads(text.encode()).items()}


def page(texts):
    return "\n\n".join(texts["page"]) + "\n"


def read_page(text):
    return {"page": text.strip().split("\n\n")}


ALL_FORMATS = {name: Keyed(*row) for name, row in FORMATS.items()} | {
    "xcstrings": StringCatalog("a.xcstrings", "a.xcstrings", None, None, 0),
    "stringsdict": Keyed(
        "en.lproj/a.stringsdict", "de.lproj/a.stringsdict", stringsdict, read_stringsdict, 0
    ),
    "markdown": Keyed("a.md", "a.de.md", page, read_page, 1),
    "mdx": Keyed("en/a.mdx", "de/a.mdx", page, read_page, 1),
}


def as_list(value):
    return value if isinstance(value, list) else [value]


class History:
    def __init__(self, project, files, seed):
        self.project, self.files = project, files
        self.random, self.numbers = random.Random(seed), count()
        self.is_page = files.dump is page
        self.source = {} if self.is_page else {key: self.new_text() for key in "abc"}
        if files.has_lists:
            self.source["page" if self.is_page else "steps"] = [self.new_text() for _ in range(4)]
        files.write(project, None, self.source)
        for language in LANGUAGES:
            mine = f"Mine {next(self.numbers)} {language}:Text"
            files.write(
                project, language, json.loads(json.dumps(self.source).replace("Text", mine))
            )
        self.peoples = set(PERSONS.findall(self.everything()))

    def new_text(self):
        return f"Text {next(self.numbers)}."

    def everything(self):
        return "".join(path.read_text() for path in Path().rglob("*") if path.is_file())

    def edit_source(self, spared):
        """Add, remove, reword, rename or move a text. Texts in `spared` keep their words."""
        key = self.random.choice(list(self.source))
        value, action = self.source[key], self.random.randrange(4)
        if isinstance(value, list):
            index, place = self.random.randrange(len(value)), self.random.randrange(len(value))
            if action == 0 and len(value) > 1:
                del value[index]
            elif action == 1:
                value.insert(place, value.pop(index))
            elif action == 2 and value[index] not in spared:
                value[index] = self.new_text()
            else:
                value.insert(place, self.new_text())
        elif action == 0 and len(self.source) > 2:
            del self.source[key]
        elif action == 1:
            self.source[f"k{next(self.numbers)}"] = self.source.pop(key)
        elif action == 2 and value not in spared:
            self.source[key] = self.new_text()
        else:
            self.source[f"k{next(self.numbers)}"] = self.new_text()

    def edit_translation(self):
        """Rewrite one current translation, wherever it stands. Returns its source text."""
        language = self.random.choice(LANGUAGES)
        source = self.random.choice(as_list(self.random.choice(list(self.source.values()))))
        path = self.files.path(language)
        text = self.project.text(path)
        old = re.findall(rf"(?:Mine \d+ )?{language}:{re.escape(source)}", text)
        if len(old) == 1:
            new = f"Mine {next(self.numbers)} {language}:{source}"
            self.project.write(path, text.replace(old[0], new))
            self.peoples = self.peoples - {old[0]} | {new}
        return source

    def run(self, languages, failure_rate):
        planned = self.project.plan(self.files.source, *languages)
        answers = self.project.answers(
            planned, failing=lambda _: self.random.random() < failure_rate
        )
        planned.apply(answers)
        lost = self.peoples - set(PERSONS.findall(self.everything()))
        assert not lost
        return planned

    def check_shown(self, language):
        """Each text is shown for its own source, or else the plan says that it is not."""
        planned = self.project.plan(self.files.source, language)
        assert not planned.requests
        reports = " ".join([*(stale.location for stale in planned.stale), *planned.problems])
        shown = self.files.read(self.project, language)
        for key, value in self.source.items():
            if f"({key})" in reports:
                continue
            wanted, texts = as_list(value), as_list(shown[key])
            sources = [text.partition(":")[2] for text in texts]
            if self.is_page:  # A person's outdated paragraphs stay, and each is listed.
                outdated = [text for text in sources if text not in wanted]
                assert len(outdated) <= len(planned.stale)
                assert len(set(wanted) - set(sources)) <= len(outdated)
                assert [text for text in sources if text in wanted] == [
                    text for text in wanted if text in sources
                ]
            else:
                assert sources == wanted


@pytest.mark.parametrize("name", ALL_FORMATS)
def test_no_persons_text_is_lost_or_shown_for_another_source(project, name, monkeypatch, tmp_path):
    files = ALL_FORMATS[name]
    for seed in range(12 if files.has_lists else 4):
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        history = History(project, files, seed)
        chance = history.random
        history.run(chance.sample(LANGUAGES, 1), failure_rate=0)
        for _ in range(6):
            # If a text and its source both change between runs, the text counts as updated.
            edited = {history.edit_translation() for _ in range(chance.randint(0, 3))}
            for _ in range(chance.randint(0, 3)):
                history.edit_source(spared=edited)
            files.write(project, None, history.source)
            languages = chance.sample(LANGUAGES, chance.randint(1, 3))
            failure_rate = chance.choice([0, 0, 0.3])
            history.run(languages, failure_rate)
            if not failure_rate:
                for language in languages:
                    history.check_shown(language)
        history.run(LANGUAGES, failure_rate=0)
        settled = history.everything()
        history.run(LANGUAGES, failure_rate=0)
        assert history.everything() == settled, seed
