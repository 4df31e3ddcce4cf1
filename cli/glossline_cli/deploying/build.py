"""Writing the whole stack into a folder, ready for `sam deploy` or for nesting."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from glossline.config.root import Config
from glossline.errors import Invalid
from glossline.version import VERSION
from glossline_cli.deploying import Architecture
from glossline_cli.deploying.layer import NO_CACHES, build_layer
from glossline_cli.deploying.template import document
from glossline_cli.project import permissions

TEMPLATE = "template.yaml"
_PACKAGE = Path(__file__).parent.parent
_MACHINES = {Architecture.ARM64: "aarch64", Architecture.X86_64: "x86_64"}
_HEADER = "# Written by `glossline build`"
# A layer's `Metadata` block, with its indented settings, which would make `sam build` run make.
_BUILD_METHOD = re.compile(r" +Metadata:\n +BuildMethod: makefile\n(?: {6}.+\n)*")


def build_stack(out: Path, config: Config, architecture: Architecture) -> Path:
    """Build the template, functions and layers into `out`. Returns the template's path.

    An earlier build there is replaced, but only once the new one has succeeded.
    """
    _refuse_other_files(out)
    with TemporaryDirectory(prefix="glossline-") as temporary:
        staged = Path(temporary)
        (staged / TEMPLATE).write_text(_built_template(architecture), "utf-8")
        permissions.rewrite(staged / TEMPLATE, config)
        shutil.copytree(_PACKAGE / "functions", staged / "functions", ignore=NO_CACHES)
        for layer in _layer_folders():
            build_layer(staged / layer, layer.name, config, _MACHINES[architecture])
        out.mkdir(parents=True, exist_ok=True)
        shutil.move(staged / TEMPLATE, out / TEMPLATE)
        for folder in ("functions", "layers"):
            if (out / folder).exists():
                shutil.rmtree(out / folder)
            shutil.move(staged / folder, out / folder)
    return out / TEMPLATE


def _layer_folders() -> list[Path]:
    """Where the template expects each layer, such as `layers/common`."""
    resources = document()["Resources"].values()
    layers = [each for each in resources if each["Type"] == "AWS::Serverless::LayerVersion"]
    return [Path(layer["Properties"]["ContentUri"]) for layer in layers]


def _refuse_other_files(out: Path) -> None:
    """Refuse to replace what no build wrote. A team's own SAM application has the same names."""
    template = out / TEMPLATE
    if template.is_file() and template.read_bytes().startswith(_HEADER.encode()):
        return
    for name in (TEMPLATE, "functions", "layers"):
        if (out / name).exists():
            raise Invalid("exists", f"{out / name} is not from an earlier build: use another --out")


def _built_template(architecture: Architecture) -> str:
    """The one template, marked so that a parent application's `sam build` leaves it as it is."""
    text = (_PACKAGE / TEMPLATE).read_text("utf-8")
    text = _BUILD_METHOD.sub("", text)
    function = "    Type: AWS::Serverless::Function\n"
    text = text.replace(function, f"{function}    Metadata: {{SkipBuild: true}}\n")
    text = text.replace("Architectures: [arm64]", f"Architectures: [{architecture}]")
    # `deploy` reads this back, to say which release it is about to replace.
    text = text.replace("\nDescription: Glossline ", f"\nDescription: Glossline {VERSION} ")
    return f"{_HEADER}, version {VERSION}. The next build replaces it.\n{text}"
