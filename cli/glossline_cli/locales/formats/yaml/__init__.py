"""YAML catalogs."""
