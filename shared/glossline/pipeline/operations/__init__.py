"""What editors and operators do: read, correct, retry, reprocess, preview and check."""
