"""Check one value against the text, with a module for each kind of value."""
