"""The functions' layers: locked dependencies, Glossline, the configuration, and bytecode."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

import glossline
import glossline_cli
from glossline.config.compiled import to_compiled
from glossline.config.root import Config
from glossline.entry.wiring import COMPILED_CONFIG
from glossline.errors import Alert
from glossline.local.configuration import check_extraction
from glossline.translation.meaning.detector_model import repack_in_place
from glossline_cli.terminal import console

RUNTIME = "3.13"
COMMON = "common"
"""The layer that every function has. It holds Glossline itself."""
NO_CACHES = shutil.ignore_patterns("__pycache__")
_LOCKED = Path(__file__).parent / "locked"
# The name at the start of a requirement, such as `babel` in `babel==2.19.0`.
_PACKAGE_NAME = re.compile(r"^[\w.-]+(?===)", re.MULTILINE)
_PARTS_OF_THE_PAGE = ("review", "api", "files", "locales/formats", "terminal")
# botocore calls these by itself, for credentials.
_FOR_SIGNING_IN = ("signin", "sso", "sso-oidc", "sts")
# numpy imports these only on request, and the language detector makes none.
_NUMPY_EXTRAS = [
    f"numpy/{name}"
    for name in ("_core/include", "_core/lib", "f2py", "fft", "ma", "polynomial", "random")
]


def build_layer(folder: Path, name: str, config: Config, machine: str) -> None:
    """Fill `folder` with one layer. `machine` is as wheels name it: `aarch64` or `x86_64`."""
    packages = folder / "python"
    if name == COMMON:
        for type_config in config.types.values():
            check_extraction(type_config)
    _install(requirements_of(name), packages, machine)
    if name == COMMON:
        shutil.copytree(Path(glossline.__file__).parent, packages / "glossline", ignore=NO_CACHES)
        # Drop the SQLite stack, which is for laptops. `local/sheets/` stays, for the review page.
        for module in packages.glob("glossline/local/[!_]*.py"):
            module.unlink()
        (packages / COMPILED_CONFIG).write_text(to_compiled(config), "utf-8")
    if name == "page":
        copy_the_page(packages)
    if name == "detector":
        repack_in_place(packages)
    _remove_unused(packages)
    _compile(folder)


def copy_the_page(packages: Path) -> None:
    """Add the review page to a layer, with the parts of the command line that it imports."""
    command_line = Path(glossline_cli.__file__).parent
    for part in _PARTS_OF_THE_PAGE:
        shutil.copytree(command_line / part, packages / "glossline_cli" / part, ignore=NO_CACHES)


def requirements_of(name: str) -> str:
    """The locked packages of the group `layer-NAME`, less those that the common layer has."""
    in_common = [] if name == COMMON else _PACKAGE_NAME.findall(requirements_of(COMMON))
    left_out = [f"--no-emit-package={package}" for package in in_common]
    group = f"--only-group=layer-{name}"
    return _uv("export", f"--project={_LOCKED}", "--frozen", "--no-header", group, *left_out)


def _install(requirements: str, target: Path, machine: str) -> None:
    """Install the locked wheels for Lambda's platform into `target`, the same on every machine."""
    _uv(
        "pip",
        "install",
        "--require-hashes",
        "--only-binary=:all:",
        "--no-deps",
        "-r-",  # The requirements come on standard input.
        f"--target={target}",
        "--link-mode=copy",
        "--no-compile-bytecode",
        f"--python-version={RUNTIME}",
        f"--python-platform={machine}-manylinux_2_34",
        f"--python={sys.executable}",
        stdin=requirements,
    )
    # Remove what differs by machine: scripts name its Python, and RECORD files hash those scripts.
    shutil.rmtree(target / "bin", ignore_errors=True)
    for leftover in (*target.glob(".lock"), *target.glob("*.dist-info/RECORD")):
        leftover.unlink()


def _remove_unused(packages: Path) -> None:
    """Remove tests, type stubs, parts of numpy, and the AWS services that Glossline never names."""
    source = "".join(path.read_text("utf-8") for path in packages.glob("glossline/**/*.py"))
    unused = [*packages.glob("**/tests"), *map(packages.joinpath, _NUMPY_EXTRAS)]
    for service in packages.glob("botocore/data/*"):
        is_needed = f'"{service.name}"' in source or service.name in _FOR_SIGNING_IN
        if service.is_dir() and not is_needed:
            unused.append(service)
    for folder in unused:
        shutil.rmtree(folder, ignore_errors=True)
    for stub in list(packages.glob("**/*.pyi")):
        stub.unlink()


def _compile(folder: Path) -> None:
    """Add bytecode. The layer is read-only in Lambda, which would compile at every cold start."""
    print_path = "import sys; print(sys.executable)"
    try:
        # uv downloads this Python if the machine has none.
        python = _uv("run", "--no-project", f"--python={RUNTIME}", "python", "-c", print_path)
    except Alert:
        console.note(
            f"No Python {RUNTIME} could be found or downloaded, so the layer has no bytecode. "
            "It works, but cold starts take about twice as long."
        )
        return
    # Packaging resets file times, which would make ordinary bytecode look stale.
    # `-qj0` is quiet, on all cores. `-s` and `-p` make tracebacks show the paths of Lambda.
    options = ["-qj0", "--invalidation-mode=unchecked-hash", "-s", str(folder), "-p", "/opt"]
    command = [python.strip(), "-I", "-m", "compileall", *options, str(folder)]
    if subprocess.run(command, check=False).returncode:
        raise Alert("build_failed", "the layer holds a file that does not compile")


def _uv(*arguments: str, stdin: str = "") -> str:
    """Run uv, and return its output. Raises Alert if it fails."""
    done = subprocess.run(
        [find_uv_bin(), "--quiet", *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
        # pyenv hides a version until it is named.
        env={**os.environ, "PYENV_VERSION": RUNTIME},
    )
    if done.returncode:
        cause = " ".join(done.stderr.split())
        raise Alert(
            "build_failed",
            f"the layer's dependencies cannot be installed: {cause}. "
            "UV_DEFAULT_INDEX names another package index.",
        )
    return done.stdout
