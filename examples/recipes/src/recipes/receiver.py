"""An endpoint outside AWS that keeps its own rows up to date from Glossline's events."""

import hmac
import json
import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from flask import Flask, request

from glossline import apply_patch
from glossline.errors import Invalid

app = Flask(__name__)


@app.post("/glossline")
def receive() -> tuple[str, int]:
    key = request.headers.get("X-Api-Key", "")
    if not hmac.compare_digest(key.encode(), os.environ["WEBHOOK_KEY"].encode()):
        return "wrong key", 401
    try:
        store(request.get_json())
    except Invalid as error:
        return error.code, 422
    return "", 204


def store(event: Mapping[str, Any]) -> None:
    """Events for one record can arrive at once, so the row is locked before it is read."""
    key = (event["detail"]["type"], event["detail"]["id"])
    with closing(sqlite3.connect(os.environ["DATABASE"])) as database, database:
        database.execute("BEGIN IMMEDIATE")
        database.execute("CREATE TABLE IF NOT EXISTS copies (type, id, row, UNIQUE (type, id))")
        found = database.execute("SELECT row FROM copies WHERE type = ? AND id = ?", key).fetchone()
        row = apply_patch(json.loads(found[0]) if found else None, event)
        database.execute("REPLACE INTO copies VALUES (?, ?, ?)", (*key, json.dumps(row)))
