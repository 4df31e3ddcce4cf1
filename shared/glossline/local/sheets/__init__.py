"""Reading spreadsheets, for a taxonomy and for the files of the command line."""
