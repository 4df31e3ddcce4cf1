"""Reading dates and times of day in running text."""
