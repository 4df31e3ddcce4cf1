"""Build the inputs of the translation benchmarks from public repositories.

    python -m bench.public_data CLONES DATA

CLONES holds a clone of each repository below. For any that it lacks, the command is printed.
Files are read at a fixed commit, so the result is always the same. DATA receives:

| File | Holds |
|---|---|
| `catalog.json` | Overseerr's whole catalog, for `catalog_cost.py` |
| `pairs.jsonl` | A sample of people's translations, most with syntax, for `gate.py` |
| `tuning.jsonl`, `unseen.jsonl` | Applications' catalogs in their own order, for `meaning.py` |
| `news.jsonl` | Sentences from the news, in their own order |

The checks were tuned on `tuning.jsonl` before they first met `unseen.jsonl`. All texts keep the
licences of their projects, whose translators wrote them.
"""

import argparse
import io
import json
import random
import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml
from babel.messages.pofile import read_po

from glossline.text.languages import parse_language

Pair = dict[str, Any]
Texts = dict[str, str]

CATALOG_LANGUAGES = ("de", "fr", "ru", "pl", "ar", "ko", "ja", "zh-Hans", "zh-Hant")
PAIRS_WITH_SYNTAX, PLAIN_PAIRS = 600, 400
"""How many pairs of each project `pairs.jsonl` takes."""

_LONGEST_SOURCE = 600
_SYNTAX = re.compile(r"[{%<\n@]|://")


@dataclass(frozen=True)
class Project:
    repository: str
    commit: str
    files: str
    """The path of the translations, with `*` for the language."""
    source: str = "en"
    """What stands for `*` in the path of the English texts."""

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


OVERSEERR = Project("sct/overseerr", "46a9b244", "src/i18n/locale/*.json")
WITH_SYNTAX = (
    OVERSEERR,
    Project("excalidraw/excalidraw", "4872083c04", "packages/excalidraw/locales/*.json"),
    Project("liberapay/liberapay.com", "cc5be724e", "i18n/core/*.po"),
    Project("TeamNewPipe/NewPipe", "79767f95f", "app/src/main/res/values*/strings.xml", ""),
)
TUNING = (
    Project("FreeTubeApp/FreeTube", "9351cbd7e", "static/locales/*.yaml", "en-US"),
    Project("louislam/uptime-kuma", "6398a9581", "src/lang/*.json"),
    Project("filebrowser/filebrowser", "833d9088", "frontend/src/i18n/*.json"),
    Project("gethomepage/homepage", "b2a52ff2a", "public/locales/*/common.json"),
    Project("advplyr/audiobookshelf", "1b46d6802", "client/strings/*.json", "en-us"),
    Project("go-vikunja/vikunja", "762dc4ebe", "frontend/src/i18n/lang/*.json"),
    Project("localsend/localsend", "af0416be", "app/assets/i18n/*.json"),
    Project("umami-software/umami", "c0ea3aefb", "public/intl/messages/*.json", "en-US"),
)
UNSEEN = (
    Project(
        "docmost/docmost", "549cf7c00", "apps/client/public/locales/*/translation.json", "en-US"
    ),
    Project("lukevella/rallly", "c629b3148", "apps/web/public/locales/*/app.json"),
    Project("Sonarr/Sonarr", "49df353fa", "src/NzbDrone.Core/Localization/Core/*.json"),
)
NEWS = Project("MicrosoftTranslator/NTREX", "8561f6a", "NTREX-128/newstest2019-*.txt", "src.eng")
NEWS_LANGUAGES = {
    "arb": "ar", "bul": "bg", "ces": "cs", "deu": "de", "ell": "el", "fas": "fa", "fin": "fi",
    "fra": "fr", "heb": "he", "hin": "hi", "hun": "hu", "ind": "id", "ita": "it", "jpn": "ja",
    "kaz": "kk", "kor": "ko", "mri": "mi", "nld": "nl", "pol": "pl", "por": "pt", "rus": "ru",
    "spa": "es", "swa": "sw", "swe": "sv", "tha": "th", "tur": "tr", "ukr": "uk", "uzb": "uz",
    "vie": "vi", "zho-CN": "zh",
}  # fmt: skip


@dataclass(frozen=True)
class Clone:
    project: Project
    folder: Path

    def git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self.folder / self.project.name), *arguments]
        return subprocess.run(command, check=True, capture_output=True).stdout.decode("utf-8-sig")

    def texts(self, spelling: str) -> Texts:
        """One language's texts by key. `spelling` is the language as the path has it."""
        path = self.project.files.replace("*", spelling)
        content = self.git("show", f"{self.project.commit}:{path}")
        return _READERS[Path(path).suffix](content)

    def languages(self) -> dict[str, str]:
        """The tag of each language other than English, with its spelling in the path."""
        if self.project is NEWS:
            return {tag: f"ref.{code}" for code, tag in NEWS_LANGUAGES.items()}
        pattern = re.escape(self.project.files).replace(r"\*", "([^/]+)")
        listing = self.git("ls-tree", "-r", "--name-only", self.project.commit)
        found = {}
        for spelling in re.findall(f"^{pattern}$", listing, re.MULTILINE):
            try:
                language = parse_language(spelling.removeprefix("-"))
            except ValueError:
                continue  # Such as `percentages.json` or `values-night`.
            if language.code != "en":
                found[language.tag] = spelling
        return found

    def pairs(self) -> Iterator[Pair]:
        is_gettext = self.project.files.endswith(".po")  # Its keys are the English texts.
        english = {} if is_gettext else self.texts(self.project.source)
        for tag, spelling in self.languages().items():
            for key, target in self.texts(spelling).items():
                source = key if is_gettext else english.get(key, "")
                if source.strip() and target.strip():
                    yield {
                        "source": source,
                        "target": target,
                        "source_lang": "en",
                        "target_lang": tag,
                        "project": self.project.name,
                    }


def _flattened(tree: Any, path: str = "") -> Texts:
    if isinstance(tree, str):
        return {path: tree}
    texts: Texts = {}
    if isinstance(tree, dict):
        for key, branch in tree.items():
            texts |= _flattened(branch, f"{path}.{key}" if path else str(key))
    return texts


def _read_gettext(content: str) -> Texts:
    messages = read_po(io.StringIO(content))
    return {m.id: m.string for m in messages if m.id and not m.fuzzy and not m.pluralizable}


def _read_android(content: str) -> Texts:
    texts = {}
    for element in ElementTree.fromstring(content).findall("string"):
        text = "".join(element.itertext()).replace("\n", " ").strip().strip('"')
        texts[element.attrib["name"]] = re.sub(r"\\(.)", r"\1", text.replace("\\n", "\n"))
    return texts


def _read_lines(content: str) -> Texts:
    return {str(number): line.strip() for number, line in enumerate(content.split("\n"))}


_READERS = {
    ".json": lambda content: _flattened(json.loads(content)),
    ".yaml": lambda content: _flattened(yaml.load(content, yaml.CSafeLoader)),
    ".po": _read_gettext,
    ".xml": _read_android,
    ".txt": _read_lines,
}


def catalog(clone: Clone) -> dict[str, Any]:
    strings = {key: {"en": text} for key, text in clone.texts("en").items()}
    for tag in CATALOG_LANGUAGES:
        for key, text in clone.texts(tag.replace("-", "_")).items():
            if key in strings and text.strip():
                strings[key][tag] = text
    return {"project": clone.project.name, "strings": strings}


def sampled_pairs(clone: Clone) -> list[Pair]:
    pairs = [pair for pair in clone.pairs() if len(pair["source"]) <= _LONGEST_SOURCE]
    with_syntax = [pair for pair in pairs if _SYNTAX.search(pair["source"])]
    plain = [pair for pair in pairs if not _SYNTAX.search(pair["source"])]
    rng = random.Random(0)
    return rng.sample(with_syntax, PAIRS_WITH_SYNTAX) + rng.sample(plain, PLAIN_PAIRS)


def write_lines(path: Path, groups: Iterable[Iterable[Pair]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for pairs in groups:
            file.writelines(json.dumps(pair) + "\n" for pair in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build benchmark inputs from public repositories.")
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("data", type=Path, metavar="DATA")
    arguments = parser.parse_args()
    clones, data = arguments.clones, arguments.data
    commands = [
        f"git clone --bare https://github.com/{project.repository} {clones / project.name}"
        for project in (*WITH_SYNTAX, *TUNING, *UNSEEN, NEWS)
        if not (clones / project.name).exists()
    ]
    if commands:
        parser.exit(1, "\n".join(["Some clones are missing. Run:", *commands, ""]))

    data.mkdir(parents=True, exist_ok=True)
    (data / "catalog.json").write_text(json.dumps(catalog(Clone(OVERSEERR, clones))), "utf-8")
    write_lines(data / "pairs.jsonl", (sampled_pairs(Clone(p, clones)) for p in WITH_SYNTAX))
    for name, projects in (("tuning", TUNING), ("unseen", UNSEEN), ("news", [NEWS])):
        write_lines(data / f"{name}.jsonl", (Clone(p, clones).pairs() for p in projects))


if __name__ == "__main__":
    main()
