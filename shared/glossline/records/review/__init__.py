"""What editors do to a record's cells."""
