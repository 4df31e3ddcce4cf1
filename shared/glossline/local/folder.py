"""The folder of a local state, and the configuration that goes with it."""

from pathlib import Path
from uuid import uuid4

from glossline.errors import Invalid

DEFAULT_CONFIG = Path("glossline.yaml")
DEFAULT_STATE = Path(".glossline")
_LAST_CONFIG = "last-config"


def make_folder(folder: Path) -> None:
    """Make a state's folder, private to its owner and ignored by git: it holds record text."""
    if folder.parent.name == DEFAULT_STATE.name:
        make_folder(folder.parent)
    # `--state .` names a folder of the user's, whose other files git must go on seeing.
    is_ours = folder.name == DEFAULT_STATE.name or not folder.exists()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    ignore = folder / ".gitignore"
    if is_ours and not ignore.exists():
        ignore.write_text("*\n", "utf-8")


def companion(folder: Path) -> Path:
    """A project's other state. Records are in `.glossline`, catalogs in `.glossline/catalogs`."""
    return folder.parent if folder.name == "catalogs" else folder / "catalogs"


def config_path(folder: Path, named: Path | None, *, prefer_default: bool = True) -> Path:
    """The configuration to use: the named one, else `glossline.yaml`, else the state's last one.

    Without `prefer_default`, the state's last one comes before `glossline.yaml`.
    """
    if named:
        return named
    last = folder / _LAST_CONFIG
    use_default = prefer_default and DEFAULT_CONFIG.exists()
    if last.exists() and not use_default:
        return Path(last.read_text("utf-8"))
    if not DEFAULT_CONFIG.exists():
        raise Invalid(
            "no_config", f"there is no {DEFAULT_CONFIG} here: use --config, or `glossline init`"
        )
    return DEFAULT_CONFIG


def remember_config(folder: Path, config: Path) -> None:
    """Note the configuration that fills this state. Another command may be reading the note."""
    draft = folder / f"{_LAST_CONFIG}.{uuid4().hex}"
    try:
        draft.write_text(str(config.resolve()), "utf-8")
        draft.replace(folder / _LAST_CONFIG)
    except OSError as error:
        draft.unlink(missing_ok=True)
        cause = f"the state in {folder} cannot be used: {error.strerror}"
        raise Invalid("bad_state", cause) from None
