"""What a save, a restore or a delete does to a record."""
