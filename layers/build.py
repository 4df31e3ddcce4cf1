"""`sam build` runs this to make a layer as `glossline build` does: build.py FOLDER NAME MACHINE."""

import os
import sys
from pathlib import Path

from glossline.errors import GlosslineError
from glossline.local.configuration import load_config
from glossline.local.folder import DEFAULT_CONFIG
from glossline_cli.deploying.layer import build_layer
from glossline_cli.project import permissions

if __name__ == "__main__":
    folder, name, machine = sys.argv[1:]
    try:
        config = load_config(Path(os.getenv("GLOSSLINE_CONFIG") or DEFAULT_CONFIG))
        permissions.check(Path("template.yaml"), config)
        build_layer(Path(folder), name, config, machine)
    except GlosslineError as error:
        sys.exit(f"glossline: {error.message}")
