"""Reading and editing locale files. `catalog.py` is the interface, and `table.py` the list."""
