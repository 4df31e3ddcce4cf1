"""The command line, the review page and the locale tool."""
