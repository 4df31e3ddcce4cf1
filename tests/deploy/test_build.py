"""What `sam build` makes, and what it refuses."""

import json
import tomllib

import pytest

from glossline.config.compiled import from_compiled
from glossline.local.configuration import load_config
from glossline_cli.deploying.template import document
from tests.deploy.tools import TOOLS, run, sam_build
from tests.functions.samples import ROOT
from tests.template.reading import LAYERS, layers_of

pytestmark = pytest.mark.deploy

PYTHON_313_MAGIC = (3571).to_bytes(2, "little")
UNCHECKED_HASH = (1).to_bytes(4, "little")
# Lambda allows a function and its layers 250 MiB. Common monitoring layers take 72 of the rest.
MOST_BYTES = 175 * 2**20
TYPES = {"label": {"translate": {"fields": ["text"], "languages": ["de"]}}}
SAM_LOCAL_VARIABLES = """
import json, sys
from samcli.lib.providers.sam_function_provider import SamFunctionProvider
from samcli.lib.providers.sam_stack_provider import SamLocalStackProvider
from samcli.local.lambdafn.env_vars import EnvironmentVariables
function = SamFunctionProvider(SamLocalStackProvider.get_stacks(sys.argv[1])[0]).get("SaveFunction")
variables, overrides = function.environment["Variables"], json.loads(sys.argv[2])
print(json.dumps(EnvironmentVariables(variables=variables, override_values=overrides).resolve()))
"""


@pytest.fixture(params=LAYERS)
def layer(built, request):
    return built / request.param / "python"


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_common_layer_holds_the_configuration(built):
    compiled = from_compiled((built / "CommonLayer/python/glossline.json").read_text("utf-8"))
    assert compiled == load_config(ROOT / "glossline.yaml")


def test_a_layer_holds_only_locked_packages(layer):
    lock = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    locked = {f"{each['name'].replace('-', '_')}-{each.get('version')}" for each in lock}
    installed = {path.stem for path in layer.glob("*.dist-info")}
    assert installed
    assert installed <= locked
    for name in ("glossline_cli/commands", "glossline/local/stack.py", "moto", "yaml"):
        assert not (layer / name).exists()
    assert (layer / "glossline_cli").exists() is (layer.parent.name == "PageLayer")


def test_every_module_has_bytecode_that_packaging_cannot_make_stale(layer):
    for source in layer.rglob("*.py"):
        cached = source.parent / "__pycache__" / f"{source.stem}.cpython-313.pyc"
        header = cached.read_bytes()[:8]
        assert (header[:2], header[4:]) == (PYTHON_313_MAGIC, UNCHECKED_HASH), source


def test_a_layer_names_no_local_path(built, layer):
    local = [str(path).encode() for path in (ROOT, built, (TOOLS / "build/bin/python").resolve())]
    for file in files_in(layer.parent):
        content = file.read_bytes()
        assert not any(path in content for path in local), file


def test_every_function_leaves_room_for_a_teams_own_layers(built):
    for name, resource in document()["Resources"].items():
        if resource["Type"] == "AWS::Serverless::Function":
            files = [file for part in (name, *layers_of(name)) for file in files_in(built / part)]
            assert sum(file.stat().st_size for file in files) <= MOST_BYTES, name


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"types": TYPES, "concurrency": 0}, "bad.json: concurrency: "),
        ({"types": TYPES, "model": "vendor.other"}, "glossline permissions"),
    ],
)
def test_a_configuration_that_could_not_work_fails_the_build(tmp_path, settings, cause):
    (tmp_path / "bad.json").write_text(json.dumps(settings))
    done = sam_build(tmp_path / "build", check=False, GLOSSLINE_CONFIG=str(tmp_path / "bad.json"))
    assert done.returncode
    assert cause in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_sam_local_would_set_the_engine_and_the_endpoint(built):
    wanted = {"GLOSSLINE_ENGINE": "mock", "AWS_ENDPOINT_URL": "http://127.0.0.1:5000"}
    script = (TOOLS / "sam/bin/python", "-c", SAM_LOCAL_VARIABLES)
    done = run(*script, built / "template.yaml", json.dumps(wanted))
    assert wanted.items() <= json.loads(done.stdout).items()


def test_sam_validates_the_template():
    assert "is a valid SAM Template" in run(TOOLS / "sam/bin/sam", "validate", "--lint").stdout
