"""The tables of a local state. `PRAGMA user_version` names their layout."""

from glossline.local import lookup
from glossline.local.database import LAYOUT, NEWER_STATE, Database, StateFailure
from glossline.local.records import SqliteRecords

_LAYOUT_1 = (
    # `body` is the whole record. The other columns serve queries; `status` is null once deleted.
    """CREATE TABLE records (
        type TEXT NOT NULL, id TEXT NOT NULL, version INTEGER NOT NULL, repeats INTEGER NOT NULL,
        status TEXT, lane TEXT NOT NULL, due_at REAL, due_tasks TEXT, open_since REAL,
        cleanup_at REAL, quiet INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (type, id))""",
    "CREATE INDEX by_status ON records (type, status, id)",
    "CREATE INDEX by_due ON records (lane, due_at) WHERE due_at IS NOT NULL",
    "CREATE INDEX by_cleanup ON records (cleanup_at) WHERE cleanup_at IS NOT NULL",
    # What is not announced yet. Triggers fill it, so a write and its change are one commit.
    "CREATE TABLE changes (position INTEGER PRIMARY KEY, old TEXT, new TEXT NOT NULL)",
    """CREATE TRIGGER created AFTER INSERT ON records WHEN NOT new.quiet
        BEGIN INSERT INTO changes (new) VALUES (new.body); END""",
    """CREATE TRIGGER changed AFTER UPDATE ON records WHEN NOT new.quiet
        BEGIN INSERT INTO changes (old, new) VALUES (old.body, new.body); END""",
    # A row for each delete whose text may still be in the file's free space or its log.
    "CREATE TABLE erasures (position INTEGER PRIMARY KEY AUTOINCREMENT)",
    """CREATE TABLE failures (
        record TEXT, cause TEXT, body TEXT NOT NULL, PRIMARY KEY (record, cause))""",
    """CREATE TABLE memory (
        key TEXT PRIMARY KEY, text TEXT NOT NULL, model TEXT, at REAL NOT NULL,
        origin TEXT NOT NULL, doubts TEXT) WITHOUT ROWID""",
    "CREATE INDEX by_origin ON memory (origin)",
    """CREATE TABLE usage (
        day TEXT, account TEXT, counter TEXT, amount NUMERIC NOT NULL,
        PRIMARY KEY (day, account, counter)) WITHOUT ROWID""",
    """CREATE TABLE usage_senders (
        account TEXT, sender TEXT, number INTEGER, PRIMARY KEY (account, sender)) WITHOUT ROWID""",
    "CREATE TABLE unfinished_runs (content TEXT PRIMARY KEY, import_id TEXT NOT NULL)",
)
_AUDITS = """CREATE TABLE audits (
    type TEXT, place TEXT, is_judged INTEGER NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (type, is_judged, place)) WITHOUT ROWID"""
# Glossline 0.1 indexes a table of this name as it starts. A view makes it stop with an error,
# where it would otherwise see an empty state and pay for everything again.
_BAR_TO_OLDER_VERSIONS = "CREATE VIEW items AS SELECT 'This state needs a newer Glossline.'"


def prepare(database: Database) -> None:
    """Create the tables, or migrate an older state to them, in one transaction."""
    if _layout(database) == LAYOUT:
        return
    with database.transaction():
        # Another command may have done it meanwhile.
        layout = _layout(database)
        if layout < 1:
            for statement in _LAYOUT_1:
                database.run(statement)
        if layout < 4:
            database.run("ALTER TABLE memory ADD COLUMN setup TEXT")
            database.run(_AUDITS)
        if layout < 1:
            # Only now, since it writes to the column that layout 4 adds.
            _take_over_from_0_1(database)
        if layout < 2:
            database.run("CREATE TABLE backfills (id TEXT PRIMARY KEY, body TEXT NOT NULL)")
            database.run(lookup.TABLE)
        if layout < 3:
            # Layout 3 stores the words for searches without accents or the shapes of quotes.
            SqliteRecords(database).rebuild_lookup()
        database.run(f"PRAGMA user_version = {LAYOUT}")


def _take_over_from_0_1(database: Database) -> None:
    """Migrate the data of a Glossline 0.1 state, if any, and bar 0.1 from opening this one."""
    if database.value("SELECT 1 FROM sqlite_master WHERE name = 'items'"):
        from glossline.local.migration import migrate

        migrate(database)
    database.run(_BAR_TO_OLDER_VERSIONS)


def _layout(database: Database) -> int:
    layout: int = database.value("PRAGMA user_version")
    if layout > LAYOUT:
        raise StateFailure(NEWER_STATE)
    return layout
