"""Saving and deleting records, by request, by event or from a file."""
