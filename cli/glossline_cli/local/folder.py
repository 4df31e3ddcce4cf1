"""The folder of a local state."""

from pathlib import Path

from glossline_cli.options import DEFAULT_STATE


def make_folder(folder: Path) -> None:
    """It holds record text, so only its owner may read it, and git leaves it alone."""
    if folder.parent.name == DEFAULT_STATE.name:
        make_folder(folder.parent)
    # `--state .` names a folder of the user's, whose other files git must go on seeing.
    is_ours = folder.name == DEFAULT_STATE.name or not folder.exists()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if is_ours and not (ignore := folder / ".gitignore").exists():
        ignore.write_text("*\n", "utf-8")


def companion(folder: Path) -> Path:
    """A project's other state: that of its catalogs for that of its records, and the reverse."""
    return folder.parent if folder.name == "catalogs" else folder / "catalogs"
