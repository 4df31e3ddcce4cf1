"""A project's own files: its configuration, IAM statements and published contracts."""
