"""Reaching a local or deployed stack through its REST API."""
