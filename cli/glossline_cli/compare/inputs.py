"""Where a comparison's records come from, and how its models are reached from this machine."""

import heapq
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, get_args

import boto3
from botocore.exceptions import BotoCoreError

from glossline.client.requests import encode
from glossline.config.engines import EngineName
from glossline.config.root import Config
from glossline.contracts.events import RecordDeleted
from glossline.contracts.files import id_of
from glossline.contracts.validation import read_instruction, read_json
from glossline.documents import sandbox
from glossline.entry import wiring
from glossline.errors import Invalid, Park
from glossline.local.configuration import load_config
from glossline.local.folder import config_path
from glossline.pipeline.files import files_of
from glossline.pipeline.services import Services
from glossline.records.record import Key
from glossline.text.values import digest
from glossline_cli.api.target import Target, local_target, opened, opened_locally
from glossline_cli.compare.trials import Case, Trial, was_reviewed
from glossline_cli.files import read_saves
from glossline_cli.options import Sheet, Where
from glossline_cli.terminal import console

Body = dict[str, Any]


@dataclass
class Testbed:
    """Where the records are read, and the services that the models run on."""

    source: Target
    services: Services
    session: boto3.Session | None
    """Signs the engines in to AWS, where a profile or a region was given."""
    unusable: int = 0
    """How many lines or records had to be left out."""
    documents: dict[Key, Sequence[Path]] = field(default_factory=dict)
    """The files that each line names by their paths."""

    def trials(self, models: Sequence[str], configs: Sequence[Path]) -> list[Trial]:
        """A trial for each side of the comparison. A lone --model or --config applies to both."""
        count = max(len(models), len(configs), 1)
        trials = []
        for number in range(count):
            config, names = self.services.config, []
            if len(configs) > 1:
                config = load_config(configs[number])
                names.append(str(configs[number]))
            if models:
                model = models[min(number, len(models) - 1)]
                config = _with_model(config, model)
                names.append(model)
            else:
                config = wiring.with_overrides(config, os.environ).on_a_laptop()
                if _uses_mock(config):
                    console.note("No engine is named, so these are the scores of the mock.")
            engines = wiring.registry(config, os.environ, self.session).engine
            name = ", ".join(names) or "as configured"
            trials.append(Trial(name, replace(self.services, engines=engines), config))
        return trials

    def bodies(self, file: Path | None, sheet: Sheet) -> Iterable[Body]:
        return self._from_file(file, sheet) if file else self._stored(sheet.type)

    def sample(
        self, bodies: Iterable[Body], trials: Sequence[Trial], size: int, seed: int
    ) -> list[Case]:
        """Some of the records, drawn by a hash, so that their order does not change the draw.

        Records that people have reviewed are drawn first, since only they can show who is right.
        """

        def rank(body: Body) -> tuple[bool, str]:
            return not was_reviewed(body), digest([seed, body["type"], body["id"]])

        cases = []
        for body in heapq.nsmallest(size, bodies, rank):
            try:
                for_each_trial = [trial.case_of(body) for trial in trials]
                self._hand_out_files(for_each_trial, trials)
            except Invalid as error:
                self._leave_out(f"{body['type']}/{body['id']}", error)
            else:
                cases.append(for_each_trial[0])
        if not cases:
            raise Invalid("no_records", "there are no records to compare on")
        return cases

    def _hand_out_files(self, cases: Sequence[Case], trials: Sequence[Trial]) -> None:
        """Copy a record's files, and their text, into each trial. A missing file raises Invalid.

        The text is read now, since `learn` may use the record as an example before it is filled.
        """
        contents = [path.read_bytes() for path in self.documents.get(cases[0].record.key, ())]
        by_id = {id_of(content): content for content in contents}
        for file in {file for case in cases for file in files_of(case.record)}:
            content = by_id.get(file.id) or self.services.files.get(file.original)
            if content is None:
                advice = 'name it as {"path": ...} in a file of records'
                raise Invalid("file_missing", f"file {file.id} is not on this machine: {advice}")
            parts = {file.original: content}
            with suppress(Park):  # A bad file fails in each trial, with its cause.
                parts[file.reading] = sandbox.read(content).to_bytes()
            for trial, name in product(trials, parts):
                trial.files.put(name, parts[name])

    def _stored(self, type_name: str | None) -> Iterator[Body]:
        if type_name:
            self.services.config.type(type_name)  # Raises for an unknown type.
        type_names = [type_name] if type_name else list(self.services.config.types)
        for name in type_names:
            yield from (record.as_json() for record in self.source.client.list(name))

    def _from_file(self, file: Path, sheet: Sheet) -> Iterable[Body]:
        """A file's valid records; the last line about one wins. Notes their `self.documents`."""
        bodies: dict[Key, Body] = {}
        # Ignore who gave a sheet's values: people have checked them, so all count as references.
        options = replace(self.source.read_options(sheet), reads_provenance=False)
        for line in read_saves(file, options):
            try:
                if line.body is None:
                    raise Invalid("invalid", line.error or "")
                instruction = read_instruction(read_json(encode(line.body)), self.services.config)
            except Invalid as error:
                self._leave_out(f"line {line.number}", error)
                continue
            key = Key(instruction.type, instruction.id)
            if isinstance(instruction, RecordDeleted):
                bodies.pop(key, None)
            else:
                bodies[key] = {**line.body, "id": instruction.id}
                self.documents[key] = line.documents
        return bodies.values()

    def _leave_out(self, what: str, error: Invalid) -> None:
        self.unusable += 1
        console.note(f"{what}: {error.message}")


@contextmanager
def open_testbed(where: Where, *, stored: bool) -> Iterator[Testbed]:
    """Open the stacks for a comparison. `stored`: the records come from the stack, not a file.

    Spending counts in the local stack's ledger, or with `--stack` in a temporary one.
    """
    session = _session(where)
    if where.stack:
        config = load_config(config_path(where.state, where.config))
        with opened(where) as source, local_target(config, state=None) as local:
            yield Testbed(source, replace(local.local.services, config=config), session)
    else:
        with opened_locally(replace(where, profile=None, region=None), needs_state=stored) as local:
            yield Testbed(local, local.local.services, session)


def _session(where: Where) -> boto3.Session | None:
    if not where.profile and not where.region:
        return None
    try:
        return boto3.Session(
            profile_name=where.profile, region_name=where.region or os.getenv("AWS_REGION")
        )
    except BotoCoreError as error:
        raise Invalid("usage", f"--profile: {error}") from None


def _with_model(config: Config, name: str) -> Config:
    """The configuration with the model that `--model` names, as `engine:id` or as a bare id."""
    # Bedrock's and Ollama's ids hold colons too, so only an engine's name is a prefix.
    engine, _, model = name.partition(":")
    names_engine = engine in get_args(EngineName)
    if names_engine:
        chosen = {"GLOSSLINE_ENGINE": engine, "GLOSSLINE_MODEL": model}
    else:
        chosen = {**os.environ, "GLOSSLINE_MODEL": name}
    config = wiring.with_overrides(config, chosen)
    if not names_engine and (not name or _uses_mock(config)):
        raise Invalid(
            "usage", f"--model {name!r} needs an engine: write it as in bedrock:{name or 'ID'}"
        )
    return config


def _uses_mock(config: Config) -> bool:
    return any(config.choice(*use).engine == "mock" for use in config.purposes())
