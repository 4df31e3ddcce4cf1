"""Each record's words and review marks in a narrow table, so that a query need not decode it."""

import json
from collections import Counter

from glossline.local.database import Database
from glossline.ports.lookup import Clues
from glossline.records.record import Key, Record
from glossline.records.review.reviewing import Tally, tally
from glossline.text.search import searchable
from glossline.text.values import to_json

# `marks` counts a record's cells by language and review state, as in {"de:approved":2}.
# `words` comes last, since it may be long.
TABLE = """CREATE TABLE lookup (
    type TEXT, id TEXT, status TEXT NOT NULL, marks TEXT NOT NULL, words TEXT NOT NULL,
    PRIMARY KEY (type, id))"""
_MOST_WORDS = 20


class SqliteLookup:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, record: Record) -> None:
        """Update the record's row in the search table. Call it in the transaction that saves it."""
        if not record.exists:
            self._database.run("DELETE FROM lookup WHERE type = ? AND id = ?", *record.key)
            return
        counts = {f"{group}:{state}": count for (group, state), count in tally(record).items()}
        texts = [record.key.id]
        for cell in record.cells.values():
            if cell.held:
                texts.append(cell.held.data)
            # A translated or extracted cell is also found by the value that the caller saved in it.
            if cell.task and cell.caller:
                texts.append(cell.caller.data)
        row = (*record.key, record.status, to_json(counts), searchable(texts))
        self._database.run("REPLACE INTO lookup VALUES (?, ?, ?, ?, ?)", *row)

    def keys(self, type_name: str, clues: Clues, after: str | None, limit: int) -> list[Key]:
        """The type's first keys after the id `after`, of records that fit the clues."""
        # Each condition has one parameter.
        conditions = [("type = ?", type_name), ("id > ?", after or "")]
        if clues.status:
            conditions.append(("status = ?", clues.status))
        conditions += [("instr(marks, ?)", part) for part in _parts_of_states(clues)]
        conditions += [("instr(words, ?)", word) for word in clues.words[:_MOST_WORDS]]
        where = " AND ".join(condition for condition, _ in conditions)
        parameters = [parameter for _, parameter in conditions]
        query = f"SELECT id FROM lookup WHERE {where} ORDER BY id LIMIT ?"
        rows = self._database.run(query, *parameters, limit)
        return [Key(type_name, record_id) for (record_id,) in rows]

    def tally(self, type_name: str) -> tuple[int, Tally]:
        """How many records the type has, and how many cells by language and review state."""
        query = "SELECT marks, count(*) FROM lookup WHERE type = ? GROUP BY marks"
        rows = self._database.run(query, type_name)
        total: Tally = Counter()
        for marks, records in rows:
            for name, cells in json.loads(marks).items():
                group, _, state = name.partition(":")
                total[group, state] += cells * records
        return sum(records for _, records in rows), total


def _parts_of_states(clues: Clues) -> list[str]:
    """What the JSON in `marks` must contain: `"de:approved"`, or `:approved"` for any language."""
    if clues.group is None:
        return [f':{state}"' for state in clues.states]
    if not clues.states:
        return [f'"{clues.group}:']
    return [f'"{clues.group}:{state}"' for state in clues.states]
