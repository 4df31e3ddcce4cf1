"""Opening what earlier releases wrote."""

import gzip
import shutil
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


def unpack_project(name):
    """Copy a fixture's project, with its state, into the working directory."""
    shutil.copytree(FIXTURES / name, ".", dirs_exist_ok=True)
    for packed in list(Path("state").rename(".glossline").rglob("*.gz")):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()


def holds(now, then):
    """Whether a reply says all that an older one did. It may say more."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then
