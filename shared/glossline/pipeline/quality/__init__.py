"""How good the machine's values are: audits, their counts, and metrics."""
