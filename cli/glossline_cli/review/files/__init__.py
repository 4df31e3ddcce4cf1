"""The review queue as a file for a reviewer with no AWS account, and that file read back."""
