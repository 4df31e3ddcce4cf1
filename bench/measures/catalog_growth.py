"""Ten times the keys, in every format: what each key then costs in CPU.

A new language is filled with no model, the source gains a tenth, and the language is filled again
and checked. Pages hold 50 sections each. Run it alone with `python -m
bench.measures.catalog_growth`.
"""

import gc
import json
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from glossline_cli.locales.check.checking import check_jobs
from glossline_cli.locales.discovery.project import Project
from glossline_cli.locales.sync.planning import Redo, plan_jobs
from glossline_cli.locales.sync.writing import FilledText

KEYS = 20_000
SECTIONS = 50

Texts = Mapping[str, str]
Files = Callable[[Texts], dict[str, str]]


def _lines(name: str, line: str, around: str = "{}") -> Files:
    return lambda texts: {name: around.format("".join(line.format(*t) for t in texts.items()))}


def _xcstrings(texts: Texts) -> dict[str, str]:
    catalog = {"sourceLanguage": "en", "strings": {text: {} for text in texts.values()}}
    return {"Localizable.xcstrings": json.dumps(catalog, indent=2)}


def _pages(suffix: str, section: str) -> Files:
    def files(texts: Texts) -> dict[str, str]:
        sections = [section.format(*text) for text in texts.items()]
        starts = range(0, len(sections), SECTIONS)
        return {f"en/page{n}{suffix}": "".join(sections[n : n + SECTIONS]) for n in starts}

    return files


FORMATS: dict[str, Files] = {
    "JSON": lambda texts: {"en.json": json.dumps(texts, indent=2)},
    "JSON keyed by source": lambda texts: {"en.json": json.dumps({t: t for t in texts.values()})},
    "ARB": lambda texts: {"app_en.arb": json.dumps(texts, indent=2)},
    "gettext": _lines("messages.pot", 'msgid "{1}"\nmsgstr ""\n\n'),
    "YAML": _lines("en.yml", "  {}: {}\n", "en:\n{}"),
    "Android": _lines(
        "values/strings.xml", '<string name="{}">{}</string>\n', "<resources>\n{}</resources>"
    ),
    "Apple strings": _lines("en.lproj/Localizable.strings", '"{}" = "{}";\n'),
    "Apple stringsdict": _lines(
        "en.lproj/Localizable.stringsdict",
        "<key>{}</key><dict><key>NSStringLocalizedFormatKey</key><string>{}</string></dict>\n",
        "<plist><dict>\n{}</dict></plist>",
    ),
    "String catalog": _xcstrings,
    "XLIFF 1.2": _lines(
        "messages.xlf",
        '<trans-unit id="{}"><source>{}</source></trans-unit>\n',
        '<xliff version="1.2"><file source-language="en"><body>\n{}</body></file></xliff>',
    ),
    "XLIFF 2.0": _lines(
        "messages.xlf",
        '<unit id="{}"><segment><source>{}</source></segment></unit>\n',
        '<xliff version="2.0" srcLang="en"><file id="app">\n{}</file></xliff>',
    ),
    "Java properties": _lines("messages.properties", "{}={}\n"),
    "Markdown": _pages(".md", "## {}\n\n{}\n\n"),
    "MDX": _pages(".mdx", '<Note id="{}">\n\n{}\n\n</Note>\n\n'),
}


def _cpu_for_a_key(files: Files, keys: int) -> float:
    cpu = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        project = Project(None, folder)
        for size in (keys * 9 // 10, keys):
            written = files({f"key{n}": f"Open box {n} of {keys}" for n in range(size)})
            for name, content in written.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(content)
            source = folder / min(written) if len(written) == 1 else folder / "en"
            gc.collect()
            began = time.process_time()
            jobs = [job.only(["de"]) for job in project.jobs(source, None, is_source=True)]
            plan = plan_jobs(jobs, Redo())
            answers = {
                (e.id, "de"): FilledText(e.text.replace("Open box", "Öffne Kiste"), "mock")
                for e in plan.requests
            }
            plan.apply(answers)
            cpu += time.process_time() - began
        began = time.process_time()
        checked = list(check_jobs(project, jobs, None, strict=False))
        cpu += time.process_time() - began
    # In Markdown, each key is a heading, which is checked too.
    if project.errors or len(checked) not in (keys, 2 * keys):
        raise RuntimeError(f"{len(checked)} of {keys} texts were filled: {project.errors}")
    return cpu / keys


def measure_growth() -> dict[str, dict[str, float]]:
    results, thresholds = {}, gc.get_threshold()
    gc.set_threshold(200_000)  # as the command line does
    for name, files in FORMATS.items():
        _cpu_for_a_key(files, 10 * SECTIONS)  # imports the format's module
        small, large = (_cpu_for_a_key(files, keys) for keys in (KEYS // 10, KEYS))
        results[name] = {"cpu": large * KEYS, "cpu_ratio": large / small}
    gc.set_threshold(*thresholds)
    return results


if __name__ == "__main__":
    for name, result in measure_growth().items():
        print(
            f"{name}: {result['cpu']:.1f} s, {result['cpu_ratio']:.2f} times the CPU for each key"
        )
