"""Each function carries the layers that it loads, and no others. tests/deploy weighs them."""

import json
import re
import subprocess
import sys
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from glossline_cli.deploying.layer import copy_the_page, requirements_of
from glossline_cli.deploying.template import document
from tests.functions.samples import ROOT
from tests.template.reading import FUNCTIONS, LAYERS, ROLES, layers_of

RESOURCES = document()["Resources"]
# The tour's model is the mock. A real one needs an engine, and its answers need the detector.
FOR_REAL_MODELS = [
    ("glossline.engines", ("claude", "converse", "openai")),
    ("py3langid", ("langid",)),
]
# These import the readers in a child process, where the tour cannot see it.
READ_FILES = ("ExtractFilesFunction", "PreviewFunction")
# Runs a handler's imports as if only the allowed packages were installed. Prints what it loaded.
IMPORTING = """
import json, runpy, sys
handler, late_imports, missing = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(missing))
runpy.run_path(handler)
for name, members in late_imports:
    __import__(name, fromlist=members)
print(json.dumps([name for name, module in sys.modules.items() if module]))
"""


@cache
def modules_in(layer):
    """The top-level modules that a layer installs, such as `dateutil`."""
    requirements = requirements_of(Path(RESOURCES[layer]["Properties"]["ContentUri"]).name)
    packages = set(re.findall(r"(?m)^([\w.-]+)==", requirements))
    return {
        module
        for module, distributions in installed().items()
        if {name.lower().replace("_", "-") for name in distributions} & packages
    }


@cache
def installed():
    return packages_distributions()


@pytest.mark.parametrize("role", ROLES)
def test_a_function_imports_all_it_uses_from_its_own_layers_and_needs_each(role, tour):
    functions = ROLES[role]
    late_imports = {each for function in functions for each in tour.late_imports[function]}
    if tour.model_callers & set(functions):
        late_imports.update(FOR_REAL_MODELS)
    if role in READ_FILES:
        late_imports.add(("glossline.documents", ("pdf",)))
    assert all(layers_of(function) == layers_of(role) for function in functions)
    carried = set().union(*map(modules_in, layers_of(role)))
    missing = (
        installed().keys() - carried - sys.stdlib_module_names - {"glossline", "glossline_cli"}
    )
    handler = ROOT / FUNCTIONS[role]["CodeUri"] / "app.py"
    done = subprocess.run(
        [sys.executable, "-c", IMPORTING],
        input=json.dumps([str(handler), list(late_imports), list(missing)]),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    loaded = set(json.loads(done.stdout))
    assert [layer for layer in layers_of(role) if not modules_in(layer) & loaded] == []


def test_the_hosted_page_imports_only_what_its_layers_hold(tmp_path):
    carried = set().union(*map(modules_in, layers_of("PageFunction")))
    missing = (
        installed().keys() - carried - sys.stdlib_module_names - {"glossline", "glossline_cli"}
    )
    # Its handler would read the stack's secrets, so this runs what the handler imports.
    wiring = ROOT / "cli/glossline_cli/review/hosting/wiring.py"
    late_imports = [("apig_wsgi", ()), ("glossline_cli.files", ("dates", "workbook_reader"))]
    done = subprocess.run(
        [sys.executable, "-c", IMPORTING],
        input=json.dumps([str(wiring), late_imports, list(missing)]),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    copy_the_page(tmp_path)
    for module in json.loads(done.stdout):
        path = tmp_path / module.replace(".", "/")
        if module.startswith("glossline_cli"):
            assert path.is_dir() or path.with_suffix(".py").exists(), module
        if module.startswith("glossline.local."):
            assert module.startswith("glossline.local.sheets"), module


@pytest.mark.parametrize("layer", LAYERS)
def test_sam_can_build_a_layer_and_deletes_its_old_versions(layer):
    properties = RESOURCES[layer]["Properties"]
    assert f"build-{layer}:" in (ROOT / properties["ContentUri"] / "Makefile").read_text()
    assert properties["RetentionPolicy"] == "Delete"
