"""The locale tool: `glossline translate` and `glossline check`.

Each package imports only those below it:

    check/      judges the translations that catalogs hold
    sync/       fills what is missing or outdated, and keeps the lock file
    discovery/  finds a project's source catalogs, and the settings for each
    formats/    reads and edits one file
"""
