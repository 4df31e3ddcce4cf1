"""What the use cases need from the outside world. `aws/` and the local stack provide it."""
