"""Run the examples through the local stack, and show each record before and after."""

import json
import runpy
from pathlib import Path

from glossline.local.configuration import load_config
from glossline_cli.api.target import local_target
from glossline_cli.files import read_saves
from glossline_cli.imports.local_run import Run, reply_for
from glossline_cli.options import Sheet
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import show_record

EXAMPLES = Path(__file__).parent
SHOWN = 3


def show(example: Path) -> None:
    with local_target(load_config(example / "glossline.yaml"), None) as target:
        saves = list(read_saves(example / "records.jsonl", target.read_options(Sheet())))[:SHOWN]
        run = Run(target)
        for save, record in zip(saves, run.records(saves, lambda done: None), strict=True):
            console.show("Before:")
            for name, value in (save.body or {})["fields"].items():
                console.show(f"  {name}: {json.dumps(value, ensure_ascii=False)[:110]}")
            console.show("After:")
            show_record(reply_for(record), as_json=False)
            console.show("")
        console.note(run.summary())
        target.mention_mock()
        console.show("")


runpy.run_path(str(EXAMPLES / "invoices/make_pdf.py"), run_name="__main__")
for name in ("jobs", "labels", "products", "shop", "invoices"):
    show(EXAMPLES / name)
