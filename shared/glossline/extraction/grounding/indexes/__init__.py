"""What a text states: its words, numbers, days and tables, each read once."""
