"""The stack on one machine: the same use cases and routes, on SQLite and in-process queues."""
