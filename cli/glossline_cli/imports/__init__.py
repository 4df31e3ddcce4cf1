"""Sending a file's records to a stack."""
