"""The options that many commands share. Nothing heavy is imported, so `--help` answers at once."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from typer import Argument, Option

from glossline.local.folder import DEFAULT_STATE

TypeName = Annotated[str, Argument(metavar="TYPE", help="A type of the configuration.")]
RecordId = Annotated[str, Argument(metavar="ID", help="The record's id.")]
OfType = Annotated[str | None, Option("--type", help="Only records of this type.")]
RecordsFile = Annotated[
    Path,
    Argument(help="JSONL, JSON, CSV, TSV, XLSX, a document or a folder; - is JSONL on stdin."),
]
ConfigPath = Annotated[
    Path | None,
    Option("--config", "-c", help="The configuration. Default: glossline.yaml, or the last run's."),
]
StatePath = Annotated[Path, Option("--state", help="Where the local stack remembers its work.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the estimate, and change nothing.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]

_where = partial(Option, rich_help_panel="Where")
_file = partial(Option, rich_help_panel="File")
_only = partial(Option, rich_help_panel="Filters")


@dataclass(frozen=True)
class Where:
    """Which stack a command works on."""

    stack: Annotated[str | None, _where(help="A deployed stack. Default: the local one.")] = None
    profile: Annotated[str | None, _where(help="The AWS profile, for --stack.")] = None
    region: Annotated[str | None, _where(help="The AWS region, for --stack.")] = None
    config: ConfigPath = None
    state: StatePath = DEFAULT_STATE


@dataclass(frozen=True)
class Sheet:
    """How to read a file of records."""

    type: Annotated[str | None, _file("--type", help="The type of records that name none.")] = None
    type_column: Annotated[str, _file(help="A sheet's column of types.")] = "type"
    id_column: Annotated[str, _file(help="A sheet's column of ids.")] = "id"
    encoding: Annotated[str, _file(help="The file's encoding.")] = "utf-8-sig"
    sheet_name: Annotated[str | None, _file("--sheet", help="Which sheet of a workbook.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, _file(help="How a sheet means 03/04/2027.")
    ] = None


@dataclass(frozen=True)
class FilterOptions:
    """Which records, and which of their cells, a command works on."""

    ids: Annotated[list[str] | None, _only("--id", help="Only this record. Repeat for more.")] = (
        None
    )
    service: Annotated[str | None, _only(help="Only this service's records.")] = None
    status: Annotated[
        Literal["pending", "done", "skipped", "failed"] | None,
        _only(help="Only records with this status."),
    ] = None
    language: Annotated[str | None, _only("--language", "-l", help="Values in this language.")] = (
        None
    )
    unreviewed: Annotated[bool, _only("--unreviewed", help="Values that await an approval.")] = (
        False
    )
    stale: Annotated[bool, _only("--stale", help="Values whose source has changed since.")] = False
    doubted: Annotated[bool, _only("--doubted", help="Values stored with a doubt.")] = False
    invalid: Annotated[bool, _only("--invalid", help="Values that do not fit the schema.")] = False
    outdated: Annotated[bool, _only("--outdated", help="Values of an older configuration.")] = False
    search: Annotated[str | None, _only(help="Words of a source or a value, or part of an id.")] = (
        None
    )
    limit: Annotated[int | None, _only(min=1, help="Stop after so many records.")] = None

    def conditions(self) -> dict[str, Any]:
        """The filter options that were given, except `limit`, under the API's parameter names."""
        given = asdict(self).items()
        return {
            name: value for name, value in given if name != "limit" and value not in (None, False)
        }


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command for typer, with an option for each field of the option groups that it takes.

    For `where: Where`, typer sees `--stack`, `--profile` and so on, and the command gets a `Where`.
    If the command declares one of those options itself, the group's field keeps its default.
    """
    hints = get_type_hints(command, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if hint in (Where, Sheet, FilterOptions)}
    declared = inspect.signature(command).parameters
    members: dict[str, dict[str, inspect.Parameter]] = {}
    for name, group in groups.items():
        fields = inspect.signature(group).parameters
        members[name] = {member: fields[member] for member in fields if member not in declared}
    parameters = [parameter for name, parameter in declared.items() if name not in groups]
    for of_group in members.values():
        parameters += of_group.values()
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]

    @wraps(command)
    def wrapper(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{member: given.pop(member) for member in members[name]})
        command(**given)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
