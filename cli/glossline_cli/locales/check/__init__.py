"""Judging the translations that catalogs hold."""
