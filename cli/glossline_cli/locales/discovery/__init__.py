"""Finding a project's source catalogs, and the settings for each."""
