"""Texts inside nested fields, and which list item is which from one save to the next."""
