"""Filling what is missing or outdated in catalogs, and keeping the lock file."""
