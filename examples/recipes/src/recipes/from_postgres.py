"""Sends the rows of a Postgres outbox to Glossline. outbox.sql creates and fills the table."""

import logging
from typing import Any

from .bus import NotSent, send

# Rows that were refused go to the back, so that they never hold up the others.
NEXT_ROWS = """
    SELECT id, record_id, fields FROM glossline_outbox
    ORDER BY tries, id LIMIT 100 FOR UPDATE SKIP LOCKED
"""


def relay(connection: Any) -> int:
    """Send up to 100 rows over a psycopg 3 connection. Returns how many were sent."""
    sent = 0
    with connection.transaction():
        for row_id, record_id, fields in connection.execute(NEXT_ROWS).fetchall():
            try:
                send(record_id, row_id, fields)
            except NotSent as error:
                logging.error("outbox row %s was not sent: %s", row_id, error)
                connection.execute(
                    "UPDATE glossline_outbox SET tries = tries + 1 WHERE id = %s", [row_id]
                )
            else:
                connection.execute("DELETE FROM glossline_outbox WHERE id = %s", [row_id])
                sent += 1
    return sent
