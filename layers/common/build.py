"""Builds the layer: the locked dependencies, the package, the configuration, and their bytecode."""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path
from py_compile import PycInvalidationMode

from glossline.config.compiled import to_compiled
from glossline.errors import GlosslineError
from glossline.wiring import COMPILED_CONFIG
from glossline_cli.project import permissions
from glossline_cli.project.configuration import load_config


def build(artifacts: Path, uv: str, machine: str) -> None:
    config = load_config(Path(os.getenv("GLOSSLINE_CONFIG") or "glossline.yaml"))
    permissions.check(Path("template.yaml"), config)
    python = artifacts / "python"
    install_dependencies(python, uv, machine)
    shutil.copytree(
        "shared/glossline", python / "glossline", ignore=shutil.ignore_patterns("__pycache__")
    )
    (python / COMPILED_CONFIG).write_text(to_compiled(config), "utf-8")
    # /opt is read-only, so missing bytecode is compiled again at every cold start. Packaging
    # resets file times, which would make ordinary bytecode look stale.
    if not compileall.compile_dir(
        python,
        quiet=1,
        workers=0,
        stripdir=str(artifacts),
        prependdir="/opt",
        invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
    ):
        sys.exit("glossline: the layer holds a file that does not compile")


def install_dependencies(target: Path, uv: str, machine: str) -> None:
    export = [uv, "export", "--quiet", "--frozen", "--only-group", "layer"]
    locked = subprocess.run(export, check=True, stdout=subprocess.PIPE).stdout
    install = [uv, "pip", "install", "--quiet", "--require-hashes", "--only-binary=:all:", "-r-"]
    place = [f"--target={target}", f"--python={sys.executable}", "--link-mode=copy"]
    platform = f"--python-platform={machine}-manylinux_2_34"
    subprocess.run([*install, *place, platform], input=locked, check=True)
    # Scripts name this machine's interpreter, and installers' records hold those scripts' hashes.
    shutil.rmtree(target / "bin", ignore_errors=True)
    for leftover in (*target.glob(".lock"), *target.glob("*.dist-info/RECORD")):
        leftover.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("artifacts", type=Path)
    parser.add_argument("--uv", required=True)
    parser.add_argument("--machine", required=True)
    try:
        build(**vars(parser.parse_args()))
    except GlosslineError as error:
        sys.exit(f"glossline: {error.message}")
