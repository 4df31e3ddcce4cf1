"""JSON catalogs, and Flutter's ARB."""
